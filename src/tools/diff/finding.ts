import type { Inclusion } from './schemas/inclusion.ts';

/**
 * `breaking` can harm a neighbour, and `unknown` might. `assumed` is safe if its assumption holds. `added` promises
 * or accepts more than before, and `noted` makes no difference to a neighbour.
 */
export type Weight = 'breaking' | 'unknown' | 'assumed' | 'added' | 'noted';

/** One difference between two schemas or contracts. */
export interface ContractChange {
  weight: Weight;
  /** The contract key that changed. Absent when two bare schemas are compared. */
  part?: string;
  pointer?: string;
  keyword?: string;
  words: string;
  /** An example message, as JSON text. Every breaking schema change has one; a withdrawn promise has none. */
  witness?: string;
}

export function findingsOf({ breaks, obstacle, assumptions }: Inclusion, part?: string): ContractChange[] {
  return [
    ...breaks.map((each): ContractChange => ({ weight: 'breaking', part, ...each })),
    ...(obstacle ? [{ weight: 'unknown' as const, part, ...obstacle }] : []),
    ...assumptions.map((each): ContractChange => ({ weight: 'assumed', part, ...each })),
  ];
}
