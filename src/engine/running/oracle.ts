// Answers the questions of the rig that need pairing or the rules of windows, which the rig may not import.

import type { Subject } from '../../contract/subject.ts';
import { isWindowed } from '../../judge/windows/arrival.ts';
import { flushesAtEnd } from '../../judge/windows/ending.ts';
import { overdueCounter } from '../../judge/windows/overdue.ts';
import { streamOf } from '../../judge/windows/pane.ts';
import type { Oracle } from '../../rig/run.ts';
import { Repeats } from './repeats.ts';
import { Resending } from './resending.ts';

export function oracleFor({ contract }: Subject, seed: number): Oracle {
  const usual: Oracle = {
    repeatsIn: (history) => new Repeats(history, contract),
    resendingFor: (stage) => new Resending(stage.contract),
    overduePanesIn: (history, sent, byCount) =>
      isWindowed(contract) ? overdueCounter(history, contract, sent, byCount) : () => 0,
  };
  if (!isWindowed(contract) || !contract.aggregation.watermark || flushesAtEnd(contract)) return usual;
  return {
    ...usual,
    windowFenceAfter: async (history, stream = streamOf(history)) =>
      new (await import('./window-fence.ts')).LastWindow(contract, seed, stream, history),
  };
}
