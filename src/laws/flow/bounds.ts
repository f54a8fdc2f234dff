// The burst trial that `back-pressure` and `pulls` share: a blocked stage may take only so many messages.

import { allowanceOf } from '../../contract/promises/intake.ts';
import type { Stage } from '../../contract/stage.ts';
import { counted } from '../../core/finding.ts';
import type { Action } from '../../core/script/script.ts';
import { checkBound, inHand } from '../../judge/checks/flow/intake.ts';
import type { BurstModel } from './burst-model.ts';
import { type BurstTrial, LARGE_BYTES } from './burst-trial.ts';

/** The total size of a burst: much more than pipes hold, and still quick to send. */
const BURST_BYTES = 32 * 2 ** 20;
/** How far a burst exceeds what the stage may take, since the count of messages taken can be too low. */
const EXCESS = { atLeast: 10, share: 0.25 };

/** A reader with no bound may rest now and then: for a poll, a flush or its garbage collector. */
const LONGER_THAN_A_PAUSE_MS = 1500;

export function bounded(
  law: 'back-pressure' | 'pulls',
  model: BurstModel,
  most: number,
  slack: number,
  holdUp: Action[],
): BurstTrial {
  const allowed = most + slack;
  const quietMs = Math.max(model.quietMs, LONGER_THAN_A_PAUSE_MS);
  return {
    count: allowed + Math.max(EXCESS.atLeast, Math.ceil(EXCESS.share * allowed)),
    script: (messages) => [...holdUp, { do: 'send', messages }, { do: 'gauge', quietMs }],
    check: (gauged, history) => checkBound(law, inHand(gauged, history), most, slack),
    note: ({ taken, sent }) =>
      `It took ${taken} of ${counted(sent, 'message')}${slack > 0 ? `, and its transports may hold ${slack}` : ''}. ` +
      `A quiet period of ${(quietMs / 1000).toFixed(1)} s was the evidence that it had stopped.`,
  };
}

/** The size of each message: as large as the burst allows, so that few fit in the buffers of the transports. */
export function bytesFor({ wiring }: Stage, most: number): number {
  const count = most + allowanceOf(wiring.input).messages + allowanceOf(wiring.output).messages;
  return Math.min(LARGE_BYTES, Math.floor(BURST_BYTES / count));
}
