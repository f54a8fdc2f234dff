import type { Message } from '../core/message.ts';
import type { RigParts } from './run.ts';
import type { Upstream } from './wires/upstream.ts';

/** Waits for `isMet` while sending a steady stream of messages. Reading them does not extend the wait. */
export async function awaitInTraffic(
  isMet: () => boolean,
  awaited: string,
  traffic: readonly Message[],
  upstream: Upstream,
  { liveness, options }: RigParts,
): Promise<void> {
  const gapMs = options.patienceMs / traffic.length;
  for (const message of traffic) {
    if (await liveness.waiter.until(isMet, gapMs, 'no excuses')) return;
    upstream.send([message]);
  }
  await liveness.halt(`was sent ${traffic.length} more messages while we waited for ${awaited}`);
}
