// New messages made by changing promising ones a little, as a fuzzer does.
import type { Contract } from '../../contract/contract.ts';
import { declares } from '../../contract/schema/places.ts';
import { touches } from '../../core/json/places.ts';
import {
  formatPointer,
  generalise,
  type Path,
  walk,
  withoutValueAt,
  withValueAt,
} from '../../core/json/pointer.ts';
import { stringifyJson } from '../../core/json/stringify.ts';
import type { Json } from '../../core/json/value.ts';
import type { JsonMessage } from '../../core/message.ts';
import type { Random } from '../values/random.ts';
import { misfit } from '../values/shape.ts';
import { contextOf } from './context.ts';
import { corpusOf } from './corpus.ts';
import { foundMessages } from './found.ts';
import { hazardsWithin } from './hazards.ts';
import { builderFor } from './message-builder.ts';
import { outlineOf } from './outline.ts';

const MUTANTS = { wanted: 600, tries: 3000, mostChanges: 3 };
/** A mutant may grow past its parent only up to this size. */
const MODEST_BYTES = 4000;

/** Valid messages that each differ from one of `parents` in a few fields, with ids that the seed's corpus does not use. */
export function mutantsOf(contract: Contract, seed: number, parents: JsonMessage[]): JsonMessage[] {
  if (parents.length === 0) return [];
  const context = contextOf(contract);
  const corpus = [...corpusOf(contract, seed).messages, ...foundMessages(contract)];
  const builder = builderFor(context, outlineOf(context), seed, corpus);
  const { random } = builder;
  // Under `generate: examples` the schema is not the whole truth, so only values that were sent before are fair.
  const mayInvent = contract.generate === 'schema';
  const donors = valuesByPlace([...parents, ...corpus.filter(({ bytes }) => bytes.length < MODEST_BYTES)]);
  const places = [...donors.values()].filter(
    ({ place }) => place.length > 0 && declares(contract.input, place) && !touches(contract.redact, place),
  );
  const mutable = new Set(places.map(({ place }) => formatPointer(place)));

  function mutate(value: Json): Json {
    const fields = [...walk(value)].filter(([path]) => mutable.has(placeOf(value, path)));
    if (random.chance(0.15) && places.length > 0) {
      const { place, values } = random.pick(places);
      return place.includes('*') ? value : withValueAt(value, place, random.pick(values));
    }
    if (fields.length === 0) return value;
    const [path, own] = random.pick(fields);
    const donor = random.pick(donors.get(placeOf(value, path))?.values ?? [own]);
    if (!mayInvent || random.chance(0.4)) return withValueAt(value, path, donor);
    return random.chance(0.1)
      ? withoutValueAt(value, path)
      : withValueAt(value, path, varied(own, donor, random));
  }

  const mutants: JsonMessage[] = [];
  for (let tries = 0; tries < MUTANTS.tries && mutants.length < MUTANTS.wanted; tries++) {
    const parent = random.pick(parents);
    let { value } = parent;
    for (let left = random.below(MUTANTS.mostChanges); left >= 0; left--) value = mutate(value);
    if (value === parent.value || stringifyJson(value).length > Math.max(MODEST_BYTES, parent.bytes.length))
      continue;
    if (context.fates.every(({ shape }) => misfit(shape, value))) continue;
    mutants.push(...builder.print({ value, origin: 'a mutation', hazard: hazardsWithin(value)[0] }));
  }
  return mutants;
}

function placeOf(root: Json, path: Path): string {
  return formatPointer(generalise(root, path));
}

function valuesByPlace(messages: JsonMessage[]): Map<string, { place: Path; values: Json[] }> {
  const byPlace = new Map<string, { place: Path; values: Json[] }>();
  for (const { value } of messages) {
    for (const [path, part] of walk(value)) {
      const key = placeOf(value, path);
      const entry = byPlace.get(key) ?? { place: generalise(value, path), values: [] };
      byPlace.set(key, entry);
      entry.values.push(part);
    }
  }
  return byPlace;
}

/** A value near `own`, or mixed with `donor`, which another message had in the same place. */
function varied(own: Json, donor: Json, random: Random): Json {
  if (typeof own === 'boolean') return !own;
  if (typeof own === 'number') return variedNumber(own, random);
  if (typeof own === 'string' && typeof donor === 'string') return variedText(own, donor, random);
  return Array.isArray(own) && Array.isArray(donor) ? spliced(own, donor, random) : donor;
}

function variedNumber(own: number, random: Random): number {
  const step = 1 + random.below(10 ** random.below(5));
  const next = random.pick([own + step, own - step, -own, own * 2, own * 10, Math.trunc(own / 2)]);
  // Adding 0 turns -0, which is never sent, into 0.
  return Math.abs(next) <= Number.MAX_SAFE_INTEGER ? next + 0 : own;
}

/** Works on whole characters, so that no surrogate pair is cut. */
function variedText(own: string, donor: string, random: Random): string {
  const characters = [...own];
  const at = random.below(characters.length + 1);
  const isDigit = /\d/.test(characters[at] ?? '');
  const fresh = isDigit ? String(random.below(10)) : String.fromCharCode(0x20 + random.below(95));
  if (random.chance(0.5)) return characters.toSpliced(at, isDigit ? 1 : random.below(2), fresh).join('');
  return spliced(characters, [...donor], random).join('');
}

/** `own`, with a stretch of it replaced by a stretch of `donor`. Either stretch may be empty. */
function spliced<T>(own: T[], donor: T[], random: Random): T[] {
  const [at, from] = [random.below(own.length + 1), random.below(donor.length + 1)];
  const inserted = donor.slice(from, from + random.below(donor.length + 1));
  return own.toSpliced(at, random.below(own.length - at + 1), ...inserted);
}
