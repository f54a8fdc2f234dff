// Silence from a stage counts only if the stage could have spoken: on a busy machine it may be waiting for a core.

import { isStarved, isWorking, usageMeter } from '../platform/usage.ts';
import type { Waiter } from './waiter.ts';

/** On a busy machine, a stage may get too little CPU even to start within one timeout. */
const MOST_WAITS_FOR_A_CORE = 5;

/** The process groups of the stages that are waited for. */
type Groups = () => readonly number[];

/** As `waiter.until`, but a stage that has hardly had a core is waited for again. */
export async function untilTimeout(
  waiter: Waiter,
  groups: Groups,
  isMet: () => boolean,
  timeoutMs: number,
): Promise<boolean> {
  for (let waits = 1; ; waits++) {
    if (await waiter.until(isMet, timeoutMs)) return true;
    if (waits === MOST_WAITS_FOR_A_CORE || !isStarved(groups(), timeoutMs)) return false;
  }
}

/** Gives false after a silence of `quietMs` that ends with the stage idle, or after `atMostMs` if it stays busy. */
export async function untilIdle(
  waiter: Waiter,
  groups: Groups,
  isMet: () => boolean,
  { quietMs, atMostMs }: { quietMs: number; atMostMs: number },
): Promise<boolean> {
  const meter = usageMeter();
  for (let leftMs = atMostMs; ; ) {
    if (await waiter.until(isMet, Math.min(quietMs, leftMs))) return true;
    leftMs -= quietMs;
    if (leftMs <= 0 || ![...meter(groups()).values()].some(isWorking)) return false;
  }
}
