import { isIdPart } from '../../contract/id.ts';
import { countLimits } from '../../contract/schema/members.ts';
import { covers } from '../../core/json/places.ts';
import { stringifyJson } from '../../core/json/stringify.ts';
import type { JsonMessage } from '../../core/message.ts';
import { payloadOf } from '../values/payload.ts';
import { misfit } from '../values/shape.ts';
import { type Context, isRead } from './context.ts';
import { applyEdits, describeEdits, type Edit, type Holder, pathOf, topOf } from './edits/edit.ts';
import { exampleHolders, isOpenToUnknown } from './edits/example-edits.ts';
import { unknownNames } from './edits/unknown-edits.ts';
import { LONG_LINE_BYTES, waivedHazards } from './hazards.ts';
import type { MessageBuilder } from './message-builder.ts';
import type { Outline } from './outline.ts';

/** A place for long text. The text begins with `start`, repeats `unit`, and has at most `most` characters. */
interface Slot {
  holder: Holder;
  key: string;
  start: string;
  most: number;
  unit: string;
}

/** A little over 1 MiB, the limit that many readers are given when 64 KB proves too small. */
const LONG = 1_100_000;
const LONGEST_REACHED = 16_000_000;
/** Eleven bytes, so that every buffer of a round size ends inside a character sooner or later. */
const MULTI_BYTE = 'żó漢字x';

/** The few very long messages: with long text in an unknown field, in a known field, and of exactly `maxBytes`. */
export function longLines(context: Context, outline: Outline, builder: MessageBuilder): JsonMessage[] {
  const { maxBytes = Infinity, longestLine = Infinity } = context.contract;
  const [long, reached] = [Math.min(LONG, longestLine), Math.min(LONGEST_REACHED, longestLine)];
  const slots = [
    unknownSlot(context, outline, 'kept'),
    knownSlot(context, outline),
    unknownSlot(context, outline, 'outside when'),
  ].filter((slot) => slot !== undefined);
  const isWaived = waivedHazards(context.contract).includes('long-line');
  const filled = (slot: Slot, bytes: number, what: string): JsonMessage[] => {
    const isLong = bytes > LONG_LINE_BYTES;
    const edit: Edit = { holder: slot.holder, key: slot.key, what, rank: 0, weight: 0, value: slot.start };
    const base = builder.withNewId(builder.base(topOf(slot.holder)));
    const sizeWith = (text: string): number =>
      Buffer.byteLength(stringifyJson(applyEdits(base, [{ ...edit, value: text }])));
    // A payload grows faster than the text inside it.
    const growth = (sizeWith(slot.start + 'x'.repeat(300)) - sizeWith(slot.start)) / 300;
    const spare = Math.floor((bytes - sizeWith(slot.start)) / Math.max(1, growth)) - (growth === 1 ? 0 : 4);
    if (spare < 0 || (isLong && isWaived)) return [];
    const unitBytes = Buffer.byteLength(slot.unit);
    const text = slot.start + slot.unit.repeat(Math.floor(spare / unitBytes)) + 'x'.repeat(spare % unitBytes);
    const value = applyEdits(base, [{ ...edit, value: text.slice(0, slot.most) }]);
    return builder.print({
      value,
      origin: describeEdits([edit]),
      hazard: isLong ? 'long-line' : undefined,
      fixed: [[]],
    });
  };
  const roomiest = slots.toSorted((a, b) => Math.sign(b.most - a.most) || 0)[0];
  const atLimit = roomiest && maxBytes <= reached ? filled(roomiest, maxBytes, 'maxBytes') : [];
  const count = maxBytes <= long ? 0 : maxBytes <= reached ? 1 : 2;
  const longSlots = slots.filter(({ most }) => 2 * most > LONG_LINE_BYTES).slice(0, count);
  return [...longSlots.flatMap((slot) => filled(slot, long, 'long-line')), ...atLimit];
}

function unknownSlot(context: Context, outline: Outline, fate: Holder['fate']): Slot | undefined {
  const holders = [...outline.fields.flatMap((field) => field.holders), ...exampleHolders(context).flat()];
  for (const holder of holders.filter((each) => each.fate === fate && isOpenToUnknown(context, each))) {
    const [key] = unknownNames(context, holder);
    if (key !== undefined) return { holder, key, start: '', most: Infinity, unit: MULTI_BYTE };
  }
  return undefined;
}

/**
 * The known field that allows the longest text. Fields that may be sent to a service are skipped, since servers refuse
 * long requests.
 */
function knownSlot(context: Context, outline: Outline): Slot | undefined {
  const { contract, id, changeable } = context;
  const slots = outline.fields.flatMap((field): Slot[] => {
    const { holder, key, shape, variants } = field;
    const start = variants[0]?.sample;
    if (
      !holder ||
      typeof start !== 'string' ||
      shape.values ||
      variants.some((each) => payloadOf(each.shape))
    )
      return [];
    if (isIdPart(pathOf(field), id) || (contract.services.length > 0 && isRead(context, field.place)))
      return [];
    const [, most] = countLimits(shape.nodes, 'Length');
    const unit = [MULTI_BYTE, 'x'].find((each) => !misfit(shape, (start + each.repeat(300)).slice(0, most)));
    return unit ? [{ holder, key, start, most, unit }] : [];
  });
  const merit = ({ holder, key, most, unit }: Slot): number =>
    Math.min(most, LONG) + Number(unit === MULTI_BYTE) + Number(!covers(changeable, [...holder.path, key]));
  return slots.sort((a, b) => merit(b) - merit(a))[0];
}
