import type { Message } from '../core/message.ts';
import { awaitLateCommit } from './ending/late-commit.ts';
import type { RigParts } from './run.ts';
import type { Upstream } from './wires/upstream.ts';

/** Waits for `isMet` while sending a steady stream of messages. Reading them does not extend the wait. */
export async function awaitInTraffic(
  isMet: () => boolean,
  awaited: string,
  traffic: readonly Message[],
  upstream: Upstream,
  { liveness, options, running }: RigParts,
): Promise<void> {
  const gapMs = options.patienceMs / traffic.length;
  for (const message of traffic) {
    if (await liveness.waiter.until(isMet, gapMs, 'no excuses')) return;
    upstream.send([message]);
  }
  // A stage that has committed none of the traffic may be keeping the pane for its next commit.
  for (const live of running.filter(({ inlet }) => inlet && inlet.backlog >= traffic.length))
    await awaitLateCommit(live, liveness.waiter, options.patienceMs, isMet);
  await liveness.halt(`was sent ${traffic.length} more messages while we waited for ${awaited}`);
}
