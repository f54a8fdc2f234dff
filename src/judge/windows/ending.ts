import { FOREVER } from '../../contract/aggregates/aggregation.ts';
import { type Contract, waiverOf } from '../../contract/contract.ts';
import type { Windowed } from './arrival.ts';

/**
 * Whether the end of the input closes the stage's windows. A daemon's input has no end, and a contract may waive this.
 */
export function flushesAtEnd(contract: Contract): boolean {
  return !contract.inapplicable?.['batch-equals-stream'] && !waiverOf(contract, 'batch-equals-stream');
}

/** Whether a run ends with every window closed: by the end of the input, or by a last watermark in its place. */
export function endsClosed(contract: Windowed): boolean {
  const { watermark, lateness } = contract.aggregation;
  return flushesAtEnd(contract) || (watermark !== undefined && lateness < FOREVER);
}
