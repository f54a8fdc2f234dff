// A reused process serves several scripts in turn. Its input stays open, so a turn ends as a daemon's run does.
import { setImmediate as afterPendingReads } from 'node:timers/promises';
import { profileOf } from './ending/daemon-profile.ts';
import { EndDetector, type Waiting } from './ending/end-detector.ts';
import { renewed } from './ending/fence-token.ts';
import type { RigParts } from './run.ts';

export function watchNewTurn({ running }: RigParts): void {
  for (const live of running) {
    const profile = profileOf(live.stage);
    profile.fence &&= renewed(profile.fence, 1);
    live.endDetector = new EndDetector(live);
  }
}

/** Waits for each stage, upstream first, to answer what it was sent and then its fence. */
export async function awaitEndOfTurn({ running, relay }: RigParts, waiting: Waiting): Promise<void> {
  for (const index of relay.shape.order) {
    await running[index]?.endDetector?.await(waiting);
    // What a stage wrote to another pipe before the fence may be next in line to be read.
    await afterPendingReads();
  }
}
