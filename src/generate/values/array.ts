import { not } from '../../contract/schema/compose.ts';
import { countLimits } from '../../contract/schema/members.ts';
import { memo } from '../../core/json/memo.ts';
import { canonical } from '../../core/json/stringify.ts';
import type { Json } from '../../core/json/value.ts';
import { giveUp, hasRoom, type Search } from './search.ts';
import { memberShape, narrowed, type Shape, tupleLength } from './shape.ts';

const MOST_ITEMS = 10_000;
const UNIQUE_TRIES = 12;

const rulesOf = memo((shape: Shape) => ({
  counts: countLimits(shape.nodes, 'Items'),
  tuple: tupleLength(shape),
  isUnique: shape.nodes.some((node) => node.uniqueItems),
  mustRepeat: shape.nodes.some(({ not }) => typeof not === 'object' && not.uniqueItems),
  searches: shape.nodes.flatMap(({ contains, minContains = 1, maxContains = Infinity }) =>
    contains === undefined ? [] : [{ contains, minContains, maxContains }],
  ),
}));

export function makeArray(shape: Shape, search: Search): Json[] | undefined {
  const { random, style } = search;
  const { counts, tuple, isUnique, mustRepeat, searches } = rulesOf(shape);
  const [least, most] = counts;
  if (least > Math.min(most, MOST_ITEMS)) return giveUp(search, 'minItems');
  const usual = style.isVaried ? random.below(4) : 0;
  const liked = hasRoom(search) ? Math.max(usual, tuple, style.shuns([]) ? 1 : 0) : 0;
  const found = searches.map(() => 0);
  const isOwed = (index: number): boolean => (found[index] ?? 0) < (searches[index]?.minContains ?? 0);
  const items: Json[] = [];
  let seen: Set<string> | undefined;

  function makeItem(itemShape: Shape): Json | undefined {
    const key = String(items.length);
    if (!isUnique) return search.member(itemShape, key);
    const taken = (seen ??= new Set());
    const listed = itemShape.values?.filter((value) => !taken.has(canonical(value)));
    for (let tries = 0; tries < UNIQUE_TRIES; tries++) {
      search.style =
        tries === 0
          ? style
          : { ...style, isVaried: true, optional: 0.5, shuns: tries < 6 ? style.shuns : () => false };
      const item = listed && tries > 0 ? listed[0] : search.member(itemShape, key);
      search.style = style;
      if (item === undefined && tries === 0) return undefined;
      if (item !== undefined && taken.size < taken.add(canonical(item)).size) return item;
    }
    return giveUp(search, 'uniqueItems');
  }

  /** An item that matches the `contains` at index `owed`, and no bounded `contains` that already has enough matches. */
  function makeSought(free: Shape, owed: number): Json | undefined {
    let itemShape = free;
    for (const [index, { contains, maxContains }] of searches.entries())
      if (!isOwed(index) && maxContains < Infinity) itemShape = narrowed(itemShape, not(contains));
    // Where the array is too short for an item each, one item must serve every `contains`.
    const isTight = most - items.length < searches.length;
    const served = [...searches.keys()].filter((index) => (isTight ? isOwed(index) : index === owed));
    const item = makeItem(
      served.reduce((all, index) => narrowed(all, searches[index]?.contains ?? true), itemShape),
    );
    if (item === undefined) return owed >= 0 && items.length < tuple ? makeItem(itemShape) : undefined;
    for (const index of served) found[index] = (found[index] ?? 0) + 1;
    return item;
  }

  while (items.length < most) {
    const owed = searches.length > 0 ? searches.findIndex((_, index) => isOwed(index)) : -1;
    const isNeeded = items.length < least || owed >= 0;
    if (!isNeeded && items.length >= liked) break;
    const itemShape = memberShape(shape, Math.min(items.length, tuple));
    const item = searches.length > 0 ? makeSought(itemShape, owed) : makeItem(itemShape);
    if (item === undefined) return isNeeded ? undefined : items;
    if (!isNeeded && style.shuns(item)) break;
    items.push(mustRepeat && items.length === 1 ? (items[0] as Json) : item);
  }
  return items;
}
