import { setTimeout as sleep } from 'node:timers/promises';
import type { LiveStage } from './live-stage.ts';
import type { Run } from './run.ts';
import type { Services } from './services.ts';
import { isWorking, usageMeter } from './usage.ts';

const POLL_MS = 10;

/**
 * Waits for a silence of `ms` that counts as evidence: one that begins and ends with every stage up, its input
 * taken, and no process of it on a core. The run's patience bounds the wait for that.
 */
export async function awaitQuiet(ms: number, run: Run, services: Services): Promise<void> {
  const { running, pulse, options } = run;
  const deadline = performance.now() + options.patienceMs;
  const meter = usageMeter();
  const isOver = (): boolean => running.every(({ hasEnded }) => hasEnded);
  async function isBusy(): Promise<boolean> {
    if (isOver() || performance.now() > deadline) return false;
    if ([...meter(running.flatMap(({ crew }) => crew.groups)).values()].some(isWorking)) return true;
    return !isBlockedByUs(run, services) && (await Promise.all(running.map(hasInputToTake))).includes(true);
  }
  do {
    while (await isBusy()) await sleep(POLL_MS);
    await pulse.watch.until(isOver, ms, 'no excuses');
  } while (await isBusy());
}

/** A stage need not take more input while the script holds or fails its calls, stalls it, or keeps it down. */
function isBlockedByUs({ running, recorder: { history } }: Run, services: Services): boolean {
  const restart = history.events.findLastIndex(({ type }) => type === 'started');
  return (
    services.flights.requests.length > 0 ||
    history.events.slice(restart + 1).some((event) => event.type === 'requested' && event.failed) ||
    history.events.findLast(({ type }) => type === 'cut' || type === 'reconnected')?.type === 'cut' ||
    running.some(({ isBackedUp, crew }) => isBackedUp || crew.frozen.length > 0)
  );
}

async function hasInputToTake({ inlet, crew, isBatch, queuedBytes }: LiveStage): Promise<boolean> {
  if (isBatch || crew.running.length === 0) return false;
  if (inlet) return !inlet.isDelivered;
  return queuedBytes > 0 || crew.hasUnreadInput();
}
