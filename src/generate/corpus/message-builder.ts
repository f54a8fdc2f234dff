import { isControl } from '../../contract/contract.ts';
import { isStorable } from '../../contract/databases/as-stored.ts';
import { idAt } from '../../contract/id.ts';
import { asCarried } from '../../contract/ports/encodings.ts';
import type { HazardName } from '../../contract/promises/names.ts';
import { isValidInput } from '../../contract/validity.ts';
import { memoByPair } from '../../core/json/memo.ts';
import { covers, coversAll, outside, type Places } from '../../core/json/places.ts';
import { type Path, startsWith, valueAt, withValueAt } from '../../core/json/pointer.ts';
import { canonical, stringifyJson } from '../../core/json/stringify.ts';
import { isObject, type Json } from '../../core/json/value.ts';
import type { JsonMessage } from '../../core/message.ts';
import { fits } from '../values/fits.ts';
import { payloadsFit } from '../values/payload.ts';
import { type Random, randomOf } from '../values/random.ts';
import type { Style } from '../values/search.ts';
import { misfit, narrowed, shapeOf } from '../values/shape.ts';
import { solve } from '../values/solve.ts';
import { type Context, isGuarded } from './context.ts';
import { applyEdits, demandOf, describeEdits, type Edit, type Holder, pathOf } from './edits/edit.ts';
import { baseOf } from './edits/edit-groups.ts';
import { fateOf } from './edits/example-edits.ts';
import { mayAdd } from './edits/unknown-edits.ts';
import { withLaterItems } from './edits/unknown-fields.ts';
import type { MANY_HAZARDS } from './forks.ts';
import { waivedWithin } from './hazards.ts';
import type { Outline } from './outline.ts';
import type { Spelling } from './spelling.ts';

/** A value on its way to becoming a message. */
export interface MessageDraft {
  value: Json | undefined;
  origin: string;
  hazard?: HazardName | typeof MANY_HAZARDS;
  spelling?: Spelling;
  /** The places under test, which must not be changed to make the message unique. `[[]]` is the whole message. */
  fixed?: Places;
}

/** Turns drafts and edits into messages. It gives each an id of its own, and lets no invalid one through. */
export interface MessageBuilder {
  random: Random;
  /** An ordinary message of this form. Its id may not be unique yet. */
  base(top: Holder, style?: Style): Json;
  /** Changes one of these parts of the id, by default of all. The value itself if no new id is to be had. */
  withNewId(value: Json, parts?: Places): Json;
  print(draft: MessageDraft): JsonMessage[];
  printEdits(edits: Edit[]): JsonMessage[];
}

const SERIAL_KEY = 'serial_no';
const NEW_ID_TRIES = 6;
const MOST_SEARCHES = 300;
/** Below this much room, messages are large, and making each base anew would take too long. */
const ROOM_FOR_FRESH_BASES = 700;
/** Each new value may cost a call to a service, so bases are reused. That also exercises the stage's cache. */
const BASES_WITH_SERVICES = 23;

/** New messages differ from the `earlier` ones too. */
export function builderFor(
  context: Context,
  outline: Outline,
  seed: number,
  earlier: JsonMessage[] = [],
): MessageBuilder {
  const { contract, id, changeable, styles } = context;
  const random = randomOf(seed);
  const serials = randomOf(seed % 1000);
  const anyTop = outline.tops[0] ?? outline.examples[0];
  const forced = new Set(
    outline.tops[0] ? waivedWithin(contract, outline.tops[0].sample) : anyTop && forcedByExamples(),
  );
  const [usedIds, contents] = [new Set<string>(), new Set<string>()];
  const pools = memoByPair((_style: Style, _top: Holder) => ({ values: [] as Json[], turn: 0 }));
  const poolSize =
    outline.room < ROOM_FOR_FRESH_BASES ? 1 : contract.services.length > 0 ? BASES_WITH_SERVICES : Infinity;
  const distinctive: Style = { ...styles.lean, isVaried: true, span: 100_000 };
  const fieldsAt = (path: Path): Outline['fields'] =>
    outline.fields.filter((field) => String(pathOf(field)) === String(path));
  const idFields = new Map(id.map((part) => [part, fieldsAt(part)]));
  const hasIdFields = [...idFields.values()].some((fields) => fields.length > 0);
  const isListed = (part: Path): boolean => fieldsAt(part).some(({ shape }) => shape.values);
  // The last part is usually the serial one, and a part with listed values soon runs out of them.
  const easiestFirst = id.toReversed().sort((a, b) => Number(isListed(a)) - Number(isListed(b)));
  const markableFields = outline.fields
    .filter(
      ({ place, shape, holder }) =>
        holder &&
        !shape.values &&
        !covers(changeable, place) &&
        ['string', 'integer'].includes(shape.likelyTypes[0] ?? ''),
    )
    .sort((a, b) => Number(isGuarded(context, a.place)) - Number(isGuarded(context, b.place)))
    .slice(0, 12);
  const takesSerial = anyTop !== undefined && mayAdd(context, anyTop, SERIAL_KEY);
  let searches = 0;

  function forcedByExamples(): HazardName[] {
    const each = outline.examples.map(({ sample }) => waivedWithin(contract, sample));
    return each.reduce((fewest, next) => (next.length < fewest.length ? next : fewest));
  }

  function base(top: Holder, style = styles.base): Json {
    if (top.example) return top.sample;
    const pool = pools(style, top);
    const value = pool.values[pool.turn % poolSize] ?? solve(top.shape, random, style).value ?? top.sample;
    pool.values[pool.turn++ % poolSize] = value;
    return value;
  }

  /** A new value for a field, from the same branch of its schema as `current`. */
  function another(fields: Outline['fields'], current: Json): Json | undefined {
    const variant = fields.flatMap(({ variants }) => variants).find(({ shape }) => !misfit(shape, current));
    return variant && solve(variant.shape, serials, distinctive).value;
  }

  function withNewId(value: Json, parts = id): Json {
    if (idAt(value, id) === undefined) return value;
    for (const part of easiestFirst.filter((each) => parts.includes(each))) {
      const fields = idFields.get(part) ?? [];
      const listed = (id.length > 1 && fields[0]?.shape.values) || [];
      for (let tries = 0; tries < NEW_ID_TRIES; tries++) {
        const next = listed[tries] ?? another(fields, valueAt(value, part) as Json);
        if (next === undefined) break;
        const renamed = withValueAt(value, part, next);
        if (!usedIds.has(canonical(idAt(renamed, id) as Json))) return renamed;
      }
    }
    return value;
  }

  function contentOf(value: Json): string {
    return canonical(coversAll(changeable) ? value : (outside(value, changeable) ?? null));
  }

  /** Variants of the value that differ from every earlier message, best first, and last the value itself. */
  function* distinctForms(value: Json, fixed: Places): Generator<Json> {
    const isFixed = (path: Path): boolean =>
      fixed.some((place) => startsWith(path, place) || startsWith(place, path));
    const renamed = withNewId(
      value,
      id.filter((part) => !isFixed(part)),
    );
    if (renamed !== value) yield renamed;
    if (!coversAll(fixed) && contents.has(contentOf(value))) {
      for (const field of markableFields) {
        const path = pathOf(field);
        const current = isFixed(path) ? undefined : valueAt(value, path);
        const next = current === undefined ? undefined : another([field], current);
        const marked = next === undefined ? value : withValueAt(value, path, next);
        if (marked !== value && !contents.has(contentOf(marked))) yield marked;
      }
      if (takesSerial && isObject(value)) yield { ...value, [SERIAL_KEY]: contents.size };
    }
    yield value;
  }

  function remember(value: Json): void {
    const ownId = idAt(value, id);
    const isNew = ownId !== undefined && !usedIds.has(canonical(ownId));
    if (isNew) usedIds.add(canonical(ownId));
    if (!isNew || !hasIdFields) contents.add(contentOf(value));
  }

  function print({ value: drafted, origin, hazard, spelling, fixed = [] }: MessageDraft): JsonMessage[] {
    for (const form of drafted === undefined ? [] : distinctForms(asCarried(contract, drafted), fixed)) {
      const value = asCarried(contract, form);
      const text = stringifyJson(value);
      const message = {
        bytes: Buffer.from(spelling ? spelling(text) : text),
        value,
        origin,
        generated: true,
        hazard,
      };
      if (!isValidInput(contract, message) || isControl(contract, value)) continue;
      if (!isStorable(contract, value)) continue;
      if (!context.pinned.every((schema) => fits(schema, value))) continue;
      if (waivedWithin(contract, value).some((name) => !forced.has(name))) continue;
      if (
        context.hasPayloads &&
        contract.generate === 'schema' &&
        !payloadsFit(shapeOf(contract.input), value)
      )
        continue;
      remember(value);
      return [message];
    }
    return [];
  }

  function printEdits(edits: Edit[]): JsonMessage[] {
    const [first] = edits as [Edit];
    const top = baseOf(first);
    const draft = {
      origin: describeEdits(edits),
      hazard: first.hazard,
      spelling: first.spelling,
      fixed: edits.map(pathOf),
    };
    const value = applyEdits(top ? base(top, styles[first.style ?? 'base']) : null, edits);
    // Edits that were packed to save room may together take a message across `when` or `keeps`.
    const hasChangedFate =
      edits.length > 1 &&
      (first.isInert || first.isShared) &&
      context.fates.length > 1 &&
      fateOf(context, value) !== top?.fate;
    // A stage may treat the first item of an array, or the output made of it, better than the rest.
    const isLengthened =
      first.hazard && first.rank === 0 && top && !top.example && outline.room >= ROOM_FOR_FRESH_BASES;
    const printed = hasChangedFate
      ? []
      : print({ ...draft, value: isLengthened ? withLaterItems(context, value, draft.fixed) : value });
    if (printed.length > 0) return printed;
    if (edits.length > 1)
      return [edits.slice(0, edits.length >> 1), edits.slice(edits.length >> 1)].flatMap(printEdits);
    if (!top || top.example || first.base || searches++ >= MOST_SEARCHES) return [];
    // The edit breaks a rule that ties it to other fields, so those must be made to suit it.
    const fate = context.fates.find(({ name }) => name === top.fate)?.shape ?? top.shape;
    return print({ ...draft, value: solve(narrowed(fate, demandOf(first)), random, styles.lean).value });
  }

  for (const { value, hazard } of earlier) if (hazard !== 'long-line') remember(value);
  return { random, base, withNewId, print, printEdits };
}
