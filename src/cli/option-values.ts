import { InvalidArgumentError } from 'commander';
import type { Shard } from '../core/shard.ts';

/** For an option that may be repeated. */
export const each = (value: string, earlier: string[] = []): string[] => [...earlier, value];

function numberLike(pattern: RegExp, what: string): (text: string) => number {
  return (text) => {
    if (pattern.test(text)) return Number(text);
    throw new InvalidArgumentError(`It must be ${what}.`);
  };
}

export function shard(text: string): Shard {
  const [index = 0, total = 0] = /^(\d{1,9})\/(\d{1,9})$/.exec(text)?.slice(1).map(Number) ?? [];
  if (index >= 1 && index <= total) return { index, total };
  throw new InvalidArgumentError(
    'It must be INDEX/TOTAL, counted from 1: three shards are 1/3, 2/3 and 3/3.',
  );
}

export const positive = numberLike(/^(?=.*[1-9])\d{1,12}(\.\d{1,6})?$/, 'a number above 0');
export const count = numberLike(/^[1-9]\d{0,11}$/, 'a whole number above 0');
export const wholeNumber = numberLike(/^\d{1,15}$/, 'a whole number');
