import { childrenOf } from '../../../contract/schema/node.ts';
import { memo } from '../../../core/json/memo.ts';
import { isNumber, type Json } from '../../../core/json/value.ts';
import { withCount } from '../../values/boundaries.ts';
import { describes } from '../../values/declared.ts';
import { hasType } from '../../values/fits.ts';
import { isInRange } from '../../values/numbers.ts';
import { payloadOf, payloadsFit } from '../../values/payload.ts';
import { randomOf } from '../../values/random.ts';
import { misfit, type Shape } from '../../values/shape.ts';
import { makeText, textMisfit, textRulesOf } from '../../values/text.ts';
import { type Context, isGuarded, isRead } from '../context.ts';
import type { Field } from '../fields.ts';
import { hazardsOf, waivedWithin } from '../hazards.ts';
import type { Edit } from './edit.ts';
import type { ProbeValue } from './probe-values.ts';

/** A value that a stage reads may end up in the URL of a request, and servers refuse long URLs. */
export const LONGEST_IN_URL = 6000;
const LONGEST = { text: 10_001, list: 1001 };

export function sampleOf({ variants }: Field): Json | undefined {
  return variants.find(({ sample }) => sample !== undefined)?.sample;
}

/** Where the stage reads or writes and no schema says what may stand there, no value is fair. */
export function takesValues(context: Context, { holder, place, shape }: Field): boolean {
  return (
    !holder ||
    shape.nodes.length > 0 ||
    !isGuarded(context, place) ||
    describes(context.contract.input, place)
  );
}

/** Whether a value fits the field, and is one that a sound stage has to cope with there. */
export function fairnessTestOf(context: Context, field: Field): (value: Json) => boolean {
  const { place, shape, variants } = field;
  const isTyped = variants.some((variant) => variant.shape.nodes.some((node) => node.type));
  const takesAnyType = isTyped || !isGuarded(context, place);
  const hasPayload = context.hasPayloads && variants.some((variant) => payloadOf(variant.shape));
  const isAsked = context.contract.services.length > 0 && isRead(context, place);
  const takes = cachedFitTest(context, shape);
  return (value) =>
    takes(value) &&
    (takesAnyType || shape.likelyTypes.some((type) => hasType(value, type))) &&
    (typeof value !== 'string' || (!hasPayload && !(isAsked && value.length > LONGEST_IN_URL))) &&
    (!context.hasPayloads || payloadsFit(shape, value));
}

/** An edit for each different value that is fair in the field and holds no waived hazard. */
export function editsTo(context: Context, field: Field, what: string, values: Json[]): Edit[] {
  if (!takesValues(context, field)) return [];
  const { holder, key } = field;
  const isFair = fairnessTestOf(context, field);
  return [...new Set(values)]
    .filter((value) => isFair(value) && waivedWithin(context.contract, value, key).length === 0)
    .map((value) => ({ ...labelled(what, 1, value), holder, key, value, weight: 1 }));
}

/** The values of an enum or a boolean. */
export function listedValues({ shape }: Field): Json[] {
  return shape.values ?? (String(shape.likelyTypes) === 'boolean' ? [true, false] : []);
}

/** A text or a list of this length, if the field holds one. */
export function ofLength({ styles }: Context, field: Field, length: Json): Json[] {
  const sample = sampleOf(field);
  if (typeof length !== 'number' || !Number.isInteger(length) || length < 0) return [];
  if (Array.isArray(sample) && length <= LONGEST.list) {
    const list = withCount(field.shape, 'Items', length, styles.lean);
    return list === undefined ? [] : [list];
  }
  const mayBeText = typeof sample === 'string' && !field.shape.values && length <= LONGEST.text;
  const text = mayBeText && makeText(field.shape, randomOf(length), 0, length);
  return typeof text === 'string' ? [text] : [];
}

/** A value that is tried for another reason may happen to be a hazard. */
export function labelled(what: string, rank: number, value: Json): Omit<ProbeValue, 'value'> {
  return { what, rank, hazard: hazardsOf(value).find((name) => name !== 'date-time') };
}

const fitTestsOf = memo((_: Context) => new Map<Shape | string, (value: Json) => boolean>());

/**
 * A cached test of whether a value fits. Every field is offered the same values, so fields with equal schemas share a
 * cache.
 */
function cachedFitTest(context: Context, shape: Shape): (value: Json) => boolean {
  const isLeaf = !shape.conflict && shape.nodes.every((node) => childrenOf(node).length === 0);
  const [judges, name] = [fitTestsOf(context), isLeaf ? JSON.stringify(shape.nodes) : shape];
  const verdicts = new Map<Json, boolean>();
  const judge =
    judges.get(name) ??
    ((value: Json): boolean => {
      let verdict = verdicts.get(value);
      if (verdict === undefined)
        verdicts.set(value, (verdict = !misfit(shape, value) && keepsFormat(shape, value)));
      return verdict;
    });
  judges.set(name, judge);
  return judge;
}

/** Stricter than the validator, which ignores formats such as `uint8`. */
function keepsFormat(shape: Shape, value: Json): boolean {
  if (isNumber(value)) return isInRange(shape, value);
  return typeof value !== 'string' || textRulesOf(shape).format === undefined || !textMisfit(shape, value);
}
