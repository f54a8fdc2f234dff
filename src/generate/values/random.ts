/** A seeded random number generator. The same seed gives the same numbers on every machine. */
export interface Random {
  /** A whole number from 0 up to, but not including, `count`. */
  below(count: number): number;
  chance(probability: number): boolean;
  pick<T>(items: readonly T[]): T;
  /** A number that this source has not given before. At the same turn, other seeds give other numbers. */
  serial(): number;
}

/** A prime, so that serial numbers visit every value of a range before they repeat one. */
const STRIDE = 7919;

export function randomOf(seed: number): Random {
  let serial = Math.abs(Math.trunc(seed)) % 2 ** 48;
  let state = (serial ^ Math.floor(serial / 2 ** 32)) | 0;
  // A Weyl sequence through an integer hash: small, and needs no warm-up.
  const fraction = (): number => {
    state = (state + 0x9e3779b9) | 0;
    let bits = Math.imul(state ^ (state >>> 16), 0x85ebca6b);
    bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
    return ((bits ^ (bits >>> 16)) >>> 0) / 2 ** 32;
  };
  const below = (count: number): number => Math.floor(fraction() * count);
  return {
    below,
    chance: (probability) => probability >= 1 || (probability > 0 && fraction() < probability),
    pick: <T>(items: readonly T[]) => items[below(items.length)] as T,
    serial: () => (serial += STRIDE),
  };
}

export function rotated<T>(items: readonly T[], by: number): readonly T[] {
  const start = by % (items.length || 1);
  return start === 0 ? items : [...items.slice(start), ...items.slice(0, start)];
}
