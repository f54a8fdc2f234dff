import { distance } from 'fastest-levenshtein';

/** Whether two words differ only by case, by swapped letters, or in at most a third of their letters. */
export function isNearSpelling(left: string, right: string): boolean {
  const [one, other] = [left.toLowerCase(), right.toLowerCase()];
  const letters = (word: string): string => [...word].sort().join('');
  return letters(one) === letters(other) || distance(one, other) <= Math.max(one.length, other.length) / 3;
}
