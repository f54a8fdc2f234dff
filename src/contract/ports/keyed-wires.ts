// What follows from a subject's wires having keys: tombstones, and an order that holds only within each key.
import { memo } from '../../core/json/memo.ts';
import type { Traits } from '../../io/transports/transport.ts';
import type { Contract } from '../contract.ts';
import type { Stage } from '../stage.ts';
import { traitsOf } from './wiring.ts';

/** A subject's input and its main output. */
export interface Ends {
  input: boolean;
  output: boolean;
}

export function isPartitioned(traits: Traits | undefined): boolean {
  return Boolean(traits?.keys) && (traits?.partitions ?? 1) > 1;
}

/** `chain` is one stage, or the stages of a pipeline from the first to the last. */
export function keyedWiresOf(chain: readonly Stage[]): Pick<Contract, 'tombstones' | 'orderedByKey'> {
  const wires = chain.flatMap(({ wiring }) => [traitsOf(wiring.input), traitsOf(wiring.output)]);
  const [input, output] = [wires[0], wires.at(-1)];
  // Between two stages, messages may be partitioned by the key of either end.
  const isMixedWithin = wires.slice(1, -1).some(isPartitioned);
  const counts = (end: Traits | undefined): boolean =>
    isPartitioned(end) || (isMixedWithin && Boolean(end?.keys));
  return {
    tombstones: { input: Boolean(input?.tombstones), output: Boolean(output?.tombstones) },
    orderedByKey: wires.some(isPartitioned) ? { input: counts(input), output: counts(output) } : undefined,
  };
}

/** The contract as it is written, and where the stage's wires have tombstones. */
export const withTombstonesOf = memo((stage: Stage): Contract => {
  const { tombstones } = keyedWiresOf([stage]);
  return tombstones?.input || tombstones?.output ? { ...stage.contract, tombstones } : stage.contract;
});

/** Whether all outputs must come in the order of their inputs, and not only those of each key. */
export function keepsOneOrder({ promises, orderedByKey }: Contract): boolean {
  return promises.includes('ordered') && !orderedByKey;
}
