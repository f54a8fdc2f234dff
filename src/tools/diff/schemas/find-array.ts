import { not } from '../../../contract/schema/compose.ts';
import { countLimits, prefixLength, schemasOfItem } from '../../../contract/schema/members.ts';
import type { SchemaNode } from '../../../contract/schema/node.ts';
import type { Json } from '../../../core/json/value.ts';
import { type Answer, type Ask, firstValue, found, NONE, stuckOn, under } from './answer.ts';
import type { Demand } from './breaches.ts';

/** Between `least` and `most` of the items from index `from` onwards must fit `value`. */
interface Quota {
  from: number;
  value: SchemaNode;
  least: number;
  most: number;
}

interface ArrayConstraints {
  /** From this index on, all items have the same schema. */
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
  const constraints: ArrayConstraints = {
    tail: Math.max(prefixLength(demands), ...quotas.map(({ from }) => from)),
    least: Math.max(least, ...quotas.map((quota) => quota.from + quota.least)),
    most,
    quotas,
    isUnique: demands.some((node) => node.uniqueItems),
    mustRepeat: demands.some((node) => node.breaks?.uniqueItems),
    item: (index, ...more) => under(String(index), ask([...schemasOfItem(demands, index), ...more])),
  };
  for (let index = 0; index <= constraints.tail && index < constraints.most && constraints.least > 0; index++)
    if (constraints.item(index).kind === 'none') constraints.most = index;
  if (constraints.least > constraints.most || (constraints.isUnique && constraints.mustRepeat)) return NONE;
  if (quotas.some((quota) => isImpossible(quota, constraints, ask))) return NONE;
  return constraints.least > MOST_ITEMS ? stuckOn('maxItems') : build(constraints);
}

function indexes(from: number, below: number): number[] {
  return Array.from({ length: Math.max(0, below - from) }, (_, offset) => from + offset);
}

function isImpossible(
  quota: Quota,
  { tail, least, most, quotas, item }: ArrayConstraints,
  ask: Ask,
): boolean {
  /** How many of the first `length` items could fit `value`, at most. */
  const room = (value: SchemaNode, length: number): number =>
    indexes(quota.from, Math.min(tail + 1, length))
      .filter((index) => item(index, value).kind !== 'none')
      .reduce((sum, index) => sum + (index === tail ? length - tail : 1), 0);
  if (quota.least > quota.most || room(quota.value, most) < quota.least) return true;
  if (quota.most < least && least - room(not(quota.value), least) > quota.most) return true;
  return quotas.some((cap) => cap.most < quota.least && ask([quota.value, not(cap.value)]).kind === 'none');
}

function build(constraints: ArrayConstraints): Answer {
  const { tail, quotas, item } = constraints;
  const plan = new Map<number, SchemaNode[]>();
  let length = constraints.least;
  for (const quota of quotas) {
    const used = new Set<number>();
    while (used.size < quota.least) {
      const free = indexes(quota.from, Math.min(constraints.most, Math.max(length, tail) + 1)).filter(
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
    if (constraints.isUnique && index > MOST_DISTINCT) return stuckOn('uniqueItems');
    const must = [
      ...(plan.get(index) ?? []),
      constraints.isUnique && index > 0 ? not({ enum: [...items] }) : true,
    ];
    const answer = firstValue([avoided, []], (preferred) => item(index, ...must, ...preferred));
    if (answer.kind === 'unknown') return answer;
    // If all items share one schema, no other choice of items would have given more distinct values, so this is a
    // proof.
    if (answer.kind === 'none') return tail === 0 && plan.size === 0 ? NONE : stuckOn('uniqueItems');
    items.push(answer.value);
  }
  return constraints.mustRepeat ? withRepeat(items, constraints, plan) : found(items);
}

function withRepeat(
  items: Json[],
  { item, most }: ArrayConstraints,
  plan: Map<number, SchemaNode[]>,
): Answer {
  for (const to of indexes(1, Math.min(items.length + 1, most))) {
    for (const value of items.slice(0, to)) {
      if (item(to, { const: value }, ...(plan.get(to) ?? [])).kind === 'value')
        return found(items.toSpliced(to, 1, value));
    }
  }
  return stuckOn('uniqueItems');
}
