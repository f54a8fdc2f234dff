import { setTimeout as sleep } from 'node:timers/promises';
import { isWorking, usageMeter } from '../platform/usage.ts';
import type { LiveStage } from '../process/live-stage.ts';
import type { RigParts } from '../run.ts';
import type { Services } from '../services/services.ts';

const POLL_MS = 10;

/**
 * Waits for `ms` of silence that begins and ends with every stage idle: its input read, and none of its processes
 * on a CPU. The run's timeout bounds the wait for idleness. Gives false if a stage was still on a CPU by then.
 */
export async function awaitQuiet(ms: number, run: RigParts, services: Services): Promise<boolean> {
  const { running, liveness, options } = run;
  const deadline = performance.now() + options.patienceMs;
  const meter = usageMeter();
  const isOver = (): boolean => running.every(({ hasEnded }) => hasEnded);
  let isOnCpu = false;
  async function isBusy(): Promise<boolean> {
    isOnCpu = [...meter(running.flatMap(({ replicas }) => replicas.groups)).values()].some(isWorking);
    if (isOver() || performance.now() > deadline) return false;
    if (isOnCpu) return true;
    return !isBlockedByUs(run, services) && (await Promise.all(running.map(hasInputToTake))).includes(true);
  }
  do {
    while (await isBusy()) await sleep(POLL_MS);
    await liveness.waiter.until(isOver, ms, 'no excuses');
  } while (await isBusy());
  return !isOnCpu;
}

/** A stage need not take more input while the script holds or fails its calls, stalls it, or keeps it down. */
export function isBlockedByUs({ running, recorder: { history } }: RigParts, services: Services): boolean {
  const restart = history.events.findLastIndex(({ type }) => type === 'started');
  return (
    services.flights.requests.length > 0 ||
    history.events.slice(restart + 1).some((event) => event.type === 'requested' && event.failed) ||
    history.events.findLast(({ type }) => type === 'cut' || type === 'reconnected')?.type === 'cut' ||
    running.some(
      ({ isBackedUp, database, replicas }) => isBackedUp || database?.isHeld || replicas.frozen.length > 0,
    )
  );
}

async function hasInputToTake({
  inlet,
  inputs,
  replicas,
  isBatch,
  queuedBytes,
}: LiveStage): Promise<boolean> {
  if (isBatch || replicas.running.length === 0) return false;
  if ([...inputs.values()].some((named) => !(named.isPipe ? named.inlet.isFlushed : named.inlet.isDelivered)))
    return true;
  if (inlet) return !inlet.isDelivered;
  return queuedBytes > 0 || replicas.hasUnreadInput();
}
