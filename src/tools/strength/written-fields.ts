import { type Contract, placesWaived, waiverOf } from '../../contract/contract.ts';
import { childrenOf } from '../../contract/schema/node.ts';
import { memo } from '../../core/json/memo.ts';
import { covers, type Places, touches } from '../../core/json/places.ts';
import { type Path, walk } from '../../core/json/pointer.ts';
import { type Json, members } from '../../core/json/value.ts';
import type { JsonMessage } from '../../core/message.ts';
import { changeable } from '../../judge/pairing/identity.ts';
import type { Answer } from './answers.ts';

/** One value in one output. */
export interface Occurrence {
  answer: Answer;
  output: JsonMessage;
  path: Path;
  value: Json;
}

export interface WrittenField {
  /** With `*` for an index, or for a key that is data. */
  place: Path;
  occurrences: Occurrence[];
}

/** The first items of a list stand for the rest. */
const MOST_ITEMS = 4;
/** Anything deeper is measured as one value. */
const MOST_DEPTH = 8;
/** An object with more rare keys than this is a map, whose keys are data. */
const MOST_RARE_KEYS = 12;
const RARE_SHARE = 0.2;

/** The fields that the stage may write and did, without the volatile ones. `passthrough` guards all the others. */
export function writtenFields(contract: Contract, answers: Answer[]): WrittenField[] {
  const isAllWritten = contract.kind === 'aggregate' || waiverOf(contract, 'passthrough');
  const writable: Places = isAllWritten
    ? [[]]
    : [...changeable(contract), ...placesWaived(contract, 'passthrough')];
  const declared = declaredKeys(contract);
  const keysIn = memo((input: JsonMessage) => new Set([...walk(input.value)].map(([path]) => path.at(-1))));
  const ownKeys = new Set(declared);

  /** The generator makes up unknown fields, which vary with the seed. A stage that copies them does not write them. */
  function isMadeUp(key: string, { input }: Answer): boolean {
    if (ownKeys.has(key) || !input?.generated) return false;
    if (!keysIn(input).has(key)) ownKeys.add(key);
    return !ownKeys.has(key);
  }

  function childrenByKey(parents: Occurrence[]): Map<string, Occurrence[]> {
    const children = new Map<string, Occurrence[]>();
    for (const parent of parents) {
      const isList = Array.isArray(parent.value);
      for (const [key, value] of members(parent.value).slice(0, isList ? MOST_ITEMS : undefined)) {
        const path = [...parent.path, key];
        if (!touches(writable, path) || covers(contract.volatile, path)) continue;
        if (!isList && isMadeUp(key, parent.answer)) continue;
        const [name, child] = [isList ? '*' : key, { ...parent, path, value }];
        if (!children.get(name)?.push(child)) children.set(name, [child]);
      }
    }
    const rare = [...children].filter(
      ([key, { length }]) => !declared.has(key) && length < parents.length * RARE_SHARE,
    );
    if (rare.length <= MOST_RARE_KEYS) return children;
    for (const [key] of rare) children.delete(key);
    return children.set('*', [...(children.get('*') ?? []), ...rare.flatMap(([, each]) => each)]);
  }

  function fieldsAt(place: Path, all: Occurrence[]): WrittenField[] {
    // The keys beneath a redacted field may be personal data too.
    const isOpaque = place.length >= MOST_DEPTH || covers(contract.redact, place);
    const children = isOpaque ? [] : [...childrenByKey(all)];
    if (children.length > 0) return children.flatMap(([key, each]) => fieldsAt([...place, key], each));
    const occurrences = all.filter(
      ({ path, value }) => covers(writable, path) && (isOpaque || members(value).length === 0),
    );
    return occurrences.length > 0 ? [{ place, occurrences }] : [];
  }

  const wholes = answers.flatMap((answer) =>
    answer.outputs.map((output): Occurrence => ({ answer, output, path: [], value: output.value })),
  );
  const fields = covers(contract.volatile, []) ? [] : fieldsAt([], wholes);
  // A filter or an expand also decides whether there is an output at all.
  const decides = contract.kind === 'filter' || contract.kind === 'expand';
  const hasWhole = fields.some(({ place }) => place.length === 0);
  return decides && !hasWhole && wholes.length > 0 ? [{ place: [], occurrences: wholes }, ...fields] : fields;
}

/** Every key that the schemas or `writes` name, at any depth. */
const declaredKeys = memo((contract: Contract): Set<string> => {
  const keys = new Set(changeable(contract).flat());
  const nodes = new Set([contract.input, contract.output]);
  for (const node of nodes) {
    if (typeof node === 'boolean') continue;
    for (const key of [...Object.keys(node.properties ?? {}), ...(node.required ?? [])]) keys.add(key);
    for (const child of childrenOf(node)) nodes.add(child);
  }
  return keys;
});
