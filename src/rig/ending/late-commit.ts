// Kafka Streams keeps outputs in a cache, and flushes it when it commits: by default every 30 s. Under a shorter
// timeout such a stage looks stuck, or as if it lost messages. So before a stage is blamed for silence while its broker
// shows uncommitted work, the commit is waited for.

import { SetupError } from '../../contract/files/setup-error.ts';
import { traitsOf } from '../../contract/ports/wiring.ts';
import type { Stage } from '../../contract/stage.ts';
import type { Inlet } from '../wires/inlet.ts';
import { profileOf } from './daemon-profile.ts';
import type { Waiter } from './waiter.ts';

interface Consumer {
  stage: Stage;
  inlet?: Inlet;
  hasEnded: boolean;
}

/** Whether a longer wait than the stage's timeout may bring a commit. One wait in vain settles that for good. */
export function mayCommitLate(stage: Stage): boolean {
  const { flushesWithinMs = 0, acknowledgesWithinMs = 0 } = traitsOf(stage.wiring.input) ?? {};
  return (
    stage.timeoutMs < flushesWithinMs + acknowledgesWithinMs &&
    flushesWithinMs > 0 &&
    profileOf(stage).commits !== 'never'
  );
}

/**
 * Waits for the commit of a stage that has been silent for `silentMs`. Gives whether `isMet` then holds, and throws if
 * that took longer than the timeout allows for.
 */
export async function awaitLateCommit(
  consumer: Consumer,
  waiter: Waiter,
  silentMs: number,
  isMet: () => boolean = () => true,
): Promise<boolean> {
  const { stage, inlet } = consumer;
  if (!inlet?.backlog || inlet.consumers === 0 || consumer.hasEnded || !mayCommitLate(stage)) return false;
  const { flushesWithinMs = 0, acknowledgesWithinMs = 0 } = inlet.port.traits;
  const profile = profileOf(stage);
  if (profile.commits === 'late') throw cutShort(stage, flushesWithinMs);
  const since = performance.now() - silentMs;
  const isOver = (): boolean => consumer.hasEnded || inlet.backlog === 0;
  if (!(await waiter.until(isOver, flushesWithinMs + acknowledgesWithinMs - silentMs, 'no excuses'))) {
    profile.commits = 'never';
    return false;
  }
  const waitedMs = performance.now() - since;
  // What the commit flushed may reach us after the news of the commit.
  if (consumer.hasEnded || !(await waiter.until(isMet, silentMs, 'no excuses'))) return false;
  if (waitedMs <= stage.timeoutMs + acknowledgesWithinMs) return true;
  profile.commits = 'late';
  throw cutShort(stage, flushesWithinMs);
}

function cutShort({ name, timeoutMs, file }: Stage, flushesWithinMs: number): SetupError {
  const seconds = flushesWithinMs / 1000;
  return new SetupError(
    `the "timeout" of "${name}", ${timeoutMs / 1000} s, is shorter than its commit interval`,
    `Kafka Streams commits, and flushes its cache, every ${seconds} s by default. Lower commit.interval.ms (say to 100) in the stage under test, or set "timeout: ${seconds + 10}s".`,
    file ? { file } : undefined,
  );
}
