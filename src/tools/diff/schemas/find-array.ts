import { not } from '../../../contract/schema/compose.ts';
import { countLimits, prefixLength, schemasOfItem } from '../../../contract/schema/members.ts';
import type { SchemaNode } from '../../../contract/schema/node.ts';
import type { Json } from '../../../core/json/value.ts';
import { type Answer, type Ask, firstValue, found, NONE, stuckOn, under } from './answer.ts';
import type { Demand } from './breaches.ts';

/** From `least` to `most` of the items, from an index on, fit `value`. */
interface Quota {
  from: number;
  value: SchemaNode;
  least: number;
  most: number;
}

interface Frame {
  /** From this index on, all items are alike. */
  tail: number;
  least: number;
  most: number;
  quotas: Quota[];
  isUnique: boolean;
  mustRepeat: boolean;
  item(index: number, ...more: SchemaNode[]): Answer;
}

const MOST_ITEMS = 100_000;
const MOST_DISTINCT = 1100;

/** The shortest array that meets the demands. */
export function findArray(demands: readonly Demand[], ask: Ask): Answer {
  const [least, most] = countLimits(demands, 'Items');
  const quotas = demands.flatMap(({ someItem, contains, minContains = 1, maxContains = Infinity }) => [
    ...(someItem ? [{ ...someItem, least: 1, most: Infinity }] : []),
    ...(contains === undefined ? [] : [{ from: 0, value: contains, least: minContains, most: maxContains }]),
  ]);
  const frame: Frame = {
    tail: Math.max(prefixLength(demands), ...quotas.map(({ from }) => from)),
    least: Math.max(least, ...quotas.map((quota) => quota.from + quota.least)),
    most,
    quotas,
    isUnique: demands.some((node) => node.uniqueItems),
    mustRepeat: demands.some((node) => node.breaks?.uniqueItems),
    item: (index, ...more) => under(String(index), ask([...schemasOfItem(demands, index), ...more])),
  };
  for (let index = 0; index <= frame.tail && index < frame.most && frame.least > 0; index++)
    if (frame.item(index).kind === 'none') frame.most = index;
  if (frame.least > frame.most || (frame.isUnique && frame.mustRepeat)) return NONE;
  if (quotas.some((quota) => isImpossible(quota, frame, ask))) return NONE;
  return frame.least > MOST_ITEMS ? stuckOn('maxItems') : build(frame);
}

function indexes(from: number, below: number): number[] {
  return Array.from({ length: Math.max(0, below - from) }, (_, offset) => from + offset);
}

function isImpossible(quota: Quota, { tail, least, most, quotas, item }: Frame, ask: Ask): boolean {
  /** How many of the first `length` items could fit `value`, at most. */
  const room = (value: SchemaNode, length: number): number =>
    indexes(quota.from, Math.min(tail + 1, length))
      .filter((index) => item(index, value).kind !== 'none')
      .reduce((sum, index) => sum + (index === tail ? length - tail : 1), 0);
  if (quota.least > quota.most || room(quota.value, most) < quota.least) return true;
  if (quota.most < least && least - room(not(quota.value), least) > quota.most) return true;
  return quotas.some((cap) => cap.most < quota.least && ask([quota.value, not(cap.value)]).kind === 'none');
}

function build(frame: Frame): Answer {
  const { tail, quotas, item } = frame;
  const plan = new Map<number, SchemaNode[]>();
  let length = frame.least;
  for (const quota of quotas) {
    const used = new Set<number>();
    while (used.size < quota.least) {
      const free = indexes(quota.from, Math.min(frame.most, Math.max(length, tail) + 1)).filter(
        (index) => !used.has(index),
      );
      const place = firstValue(free, (index) => {
        const answer = item(index, quota.value, ...(plan.get(index) ?? []));
        return answer.kind === 'value' ? found(index) : answer;
      });
      if (place.kind !== 'value' || used.size > MOST_DISTINCT)
        return place.kind === 'unknown' ? place : stuckOn('contains');
      const index = place.value as number;
      plan.set(index, [...(plan.get(index) ?? []), quota.value]);
      used.add(index);
      length = Math.max(length, index + 1);
    }
  }

  const avoided = quotas.filter(({ most }) => most < Infinity).map(({ value }) => not(value));
  const items: Json[] = [];
  for (let index = 0; index < length; index++) {
    if (frame.isUnique && index > MOST_DISTINCT) return stuckOn('uniqueItems');
    const must = [...(plan.get(index) ?? []), frame.isUnique && index > 0 ? not({ enum: [...items] }) : true];
    const answer = firstValue([avoided, []], (liked) => item(index, ...must, ...liked));
    if (answer.kind === 'unknown') return answer;
    // Where all items are alike, running out of different ones does not depend on which were taken.
    if (answer.kind === 'none') return tail === 0 && plan.size === 0 ? NONE : stuckOn('uniqueItems');
    items.push(answer.value);
  }
  return frame.mustRepeat ? withRepeat(items, frame, plan) : found(items);
}

function withRepeat(items: Json[], { item, most }: Frame, plan: Map<number, SchemaNode[]>): Answer {
  for (const to of indexes(1, Math.min(items.length + 1, most))) {
    for (const value of items.slice(0, to)) {
      if (item(to, { const: value }, ...(plan.get(to) ?? [])).kind === 'value')
        return found(items.toSpliced(to, 1, value));
    }
  }
  return stuckOn('uniqueItems');
}
