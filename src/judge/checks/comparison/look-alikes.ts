import { mapKey } from '../../../core/json/map-key.ts';
import { formatPointer, walk } from '../../../core/json/pointer.ts';
import { canonical } from '../../../core/json/stringify.ts';
import { isObject, type Json } from '../../../core/json/value.ts';

/** How many candidates are compared with one item, so that the cost stays linear. */
const MOST_WEIGHED = 48;

/**
 * Gives items of `left` the item of `right` that has most of their values, each at most once. Among equals the earlier
 * wins. That two look alike is no proof that they belong together.
 */
export function lookAlikes<T>(
  left: T[],
  right: T[],
  contentOf: (item: T) => Json | undefined,
  mayMatch: (left: T, right: T) => boolean = () => true,
): Map<T, T> {
  const leaves = new Map(right.map((item) => [item, leavesOf(contentOf(item))]));
  const holders = new Map<string, Set<T>>();
  for (const [item, own] of leaves)
    for (const leaf of own) holders.set(leaf, (holders.get(leaf) ?? new Set<T>()).add(item));

  const matches = new Map<T, T>();
  for (const item of left) {
    const own = [...leavesOf(contentOf(item))];
    const rarestFirst = own.flatMap((leaf) => holders.get(leaf) ?? []).sort((a, b) => a.size - b.size);
    let best: { match: T; distance: number } | undefined;
    for (const match of firstOf([...rarestFirst, leaves.keys()], MOST_WEIGHED)) {
      const theirs = leaves.get(match) as Set<string>;
      const distance = own.length + theirs.size - 2 * own.filter((leaf) => theirs.has(leaf)).length;
      if (distance < (best?.distance ?? Infinity) && mayMatch(item, match)) best = { match, distance };
    }
    if (!best) continue;
    matches.set(item, best.match);
    for (const leaf of leaves.get(best.match) ?? []) holders.get(leaf)?.delete(best.match);
    leaves.delete(best.match);
  }
  return matches;
}

/** Each plain value with its pointer, as text. */
function leavesOf(root: Json | undefined): Set<string> {
  const plain = [...walk(root ?? null)].filter(([, value]) => !isObject(value) && !Array.isArray(value));
  return new Set(plain.map(([path, value]) => mapKey(`${formatPointer(path)} ${canonical(value)}`)));
}

function firstOf<T>(lists: Iterable<T>[], count: number): Set<T> {
  const items = new Set<T>();
  for (const list of lists) for (const item of list) if (items.add(item).size >= count) return items;
  return items;
}
