/** One of the equal parts that some work is split into, counted from 1. */
export interface Shard {
  index: number;
  total: number;
}

export const WHOLE: Shard = { index: 1, total: 1 };

/**
 * The items that a shard works on, each with its part of that item. Items stay whole while there are enough to go
 * round, since each shard that touches one pays to set it up. Otherwise the shards are dealt among the items.
 */
export function itemsOfShard<T>(items: T[], { index, total }: Shard): [item: T, part: Shard][] {
  const { length } = items;
  if (length >= total || length === 0)
    return items.filter((_, at) => at % total === index - 1).map((item) => [item, WHOLE]);
  const at = (index - 1) % length;
  return [[items[at] as T, { index: Math.ceil(index / length), total: Math.ceil((total - at) / length) }]];
}
