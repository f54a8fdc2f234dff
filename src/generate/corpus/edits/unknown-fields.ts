import { memo } from '../../../core/json/memo.ts';
import { covers, type Places } from '../../../core/json/places.ts';
import { valueAt, withValueAt } from '../../../core/json/pointer.ts';
import { stringifyJson } from '../../../core/json/stringify.ts';
import { isContainer, isObject, type Json, members } from '../../../core/json/value.ts';
import { itemsOf } from '../../values/boundaries.ts';
import { fits, staysFit } from '../../values/fits.ts';
import { memberShape, misfit, type Shape, settledBy } from '../../values/shape.ts';
import type { Context } from '../context.ts';
import { waivedHazards, waivedWithin } from '../hazards.ts';
import { applyEdits, type Edit, type Holder, holderIn } from './edit.ts';
import { fateOf } from './example-edits.ts';
import { EXACT_PROBES, KEY_PROBES, VALUE_PROBES } from './probe-values.ts';
import { comesOut, mayAdd } from './unknown-edits.ts';

/** Unknown fields, as keys and values. */
export type Fields = [string, Json][];

const MOST = { holders: 60, objects: 12, lists: 6, items: 3 };
/** Some readers damage characters past 4,096 bytes into a line, hence `short`. `spare` leaves room for a new id. */
const BYTES = { short: 3900, usual: 16_000, spare: 20 };

export const ONE_FIELD: Fields = [['trace_ref', 'text']];
export const PLAIN_FIELDS: Fields = [
  ...ONE_FIELD,
  ['extra', { kind: 'plain', parts: [{ kind: 'a' }, { kind: 'b' }] }],
];

/** One case of each hazard that is not waived and can share a line with the others. */
export const hazardFields = memo(({ contract }: Context): Fields => {
  const exact = contract.numbers === 'exact' ? EXACT_PROBES.slice(0, 1) : [];
  const apart = [...waivedHazards(contract), 'deep-nesting', 'escapes'];
  return [...[...VALUE_PROBES, ...KEY_PROBES].filter(({ rank }) => rank === 0), ...exact]
    .filter(({ hazard }) => hazard && !apart.includes(hazard))
    .map(({ key, value }, index): Fields[number] => [key ?? `extra_${index + 1}`, value])
    .filter(([key, value]) => waivedWithin(contract, value, key).length === 0);
});

/**
 * The containers in a message that its schema describes, shallowest first. Empty if the message is too large to grow.
 */
function holdersIn(context: Context, value: Json): Holder[] {
  const fate = context.fates.find(({ name }) => name === fateOf(context, value));
  if (!fate || !isContainer(value) || !isModest(context, value)) return [];
  const form = (shape: Shape, sample: Json): Pick<Holder, 'fate' | 'shape' | 'sample' | 'isOnly'> => ({
    fate: fate.name,
    shape: settledBy(shape, sample),
    sample,
    isOnly: true,
  });
  const holders = [holderIn(undefined, '', form(fate.shape, value))];
  for (const holder of holders) {
    const isList = Array.isArray(holder.sample);
    for (const [key, child] of members(holder.sample).slice(0, isList ? MOST.items : undefined)) {
      if (!isContainer(child) || holders.length >= MOST.holders) continue;
      const shape = memberShape(holder.shape, isList ? Number(key) : key);
      if (shape.nodes.length > 0) holders.push(holderIn(holder, key, form(shape, child)));
    }
  }
  return holders;
}

function isModest({ contract }: Context, value: Json): boolean {
  const { maxBytes = Infinity } = contract;
  const modest = waivedHazards(contract).includes('long-line') ? BYTES.short : BYTES.usual;
  return Buffer.byteLength(stringifyJson(value)) <= Math.min(modest, maxBytes - BYTES.spare);
}

/** Whether a changed message is still valid and small, has the same fate, and fits `output` if it did before. */
function isAsFair(context: Context, before: Json, after: Json): boolean {
  const { contract } = context;
  const { input, output } = contract;
  const waived = waivedWithin(contract, before);
  return (
    isModest(context, after) &&
    fits(input, after) &&
    fateOf(context, after) === fateOf(context, before) &&
    waivedWithin(contract, after).every((name) => waived.includes(name)) &&
    (output === input || staysFit(output, before, after))
  );
}

/** The message with the fields in each open object, or with as many of them as it can take. */
export function withUnknown(context: Context, value: Json, fields: Fields): Json {
  const editsIn = (holder: Holder): Edit[] =>
    fields
      .map(([key, each]): Edit => ({ what: key, rank: 0, weight: 0, holder, key, value: each }))
      .filter((edit) => mayAdd(context, holder, edit.key) && comesOut(context, edit));
  const add = (before: Json, edits: Edit[]): Json => {
    if (edits.length === 0) return before;
    const after = applyEdits(before, edits);
    if (isAsFair(context, before, after)) return after;
    const half = edits.length >> 1;
    if (half === 0) return before;
    const partly = add(before, edits.slice(0, half));
    // Where nothing of the first half fits, the message is most likely full.
    return partly === before && half > fields.length ? before : add(partly, edits.slice(half));
  };
  const objects = holdersIn(context, value).filter(({ sample }) => isObject(sample));
  return add(value, objects.slice(0, MOST.objects).flatMap(editsIn));
}

/**
 * The message with more items in each array that has just one, outside the `fixed` places. The first item comes again
 * last where it may, so that what is tried in it is tried in a later item too.
 */
export function withLaterItems(context: Context, value: Json, fixed: Places = []): Json {
  const lists = holdersIn(context, value).filter(
    ({ sample, path }) => Array.isArray(sample) && sample.length === 1 && !covers(fixed, path),
  );
  // Inner arrays go first, so that the copy of an item holds them at their new length.
  return lists.slice(0, MOST.lists).reduceRight((before, { shape, path }) => {
    const first = valueAt(before, [...path, '0']) ?? null;
    const text = stringifyJson(first);
    const other =
      itemsOf(shape, 2, context.styles.lean).findLast((item) => stringifyJson(item) !== text) ?? first;
    for (const items of [
      [first, other, first],
      [other, first],
      [first, other],
    ]) {
      const after = misfit(shape, items) ? undefined : withValueAt(before, path, items);
      if (after !== undefined && isAsFair(context, before, after)) return after;
    }
    return before;
  }, value);
}
