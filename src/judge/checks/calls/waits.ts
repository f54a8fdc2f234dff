import type { Fact } from '../../../core/finding.ts';
import type { History, Requested, Timed } from '../../../core/script/history.ts';

/** Timers that count in whole milliseconds may fire this much too soon. */
const TIMER_SLACK_MS = 2;

export interface Haste {
  /** How many tries had failed before the wait. */
  failures: number;
  waitedMs: number;
  leastMs: number;
  facts: Fact[];
}

/**
 * The first wait between the tries of one request that was too short. A call is timed after it came and before it is
 * answered, so the time between two holds all of the stage's wait: lateness, ours or the machine's, only adds to it.
 */
export function firstHaste(
  tries: (Requested & Timed)[],
  leastMsAfter: (failures: number) => number,
): Haste | undefined {
  const waits = tries.slice(1).map(({ at = Infinity }, index) => ({
    failures: index + 1,
    waitedMs: at - (tries[index]?.at ?? 0),
    leastMs: tries[index]?.failed ? leastMsAfter(index + 1) : 0,
  }));
  const haste = waits.find(({ waitedMs, leastMs }) => waitedMs < leastMs - TIMER_SLACK_MS);
  const listed = (key: 'waitedMs' | 'leastMs'): string => waits.map((wait) => inMs(wait[key])).join(', ');
  const facts: Fact[] = [
    ['request', tries[0]?.key ?? ''],
    ['waits', listed('waitedMs')],
    ['at least', listed('leastMs')],
  ];
  return haste && { ...haste, facts };
}

/**
 * How long the stage waited for a call that got no answer: until it hung up, tried again, or was done with the message.
 * A new try may have come after a back-off of up to `backoffMs`.
 */
export function patienceWith({ events }: History, hung: Requested & Timed, backoffMs: number): number {
  const later = events.slice(events.indexOf(hung) + 1);
  const signs = later.flatMap(({ at = 0, ...event }) => {
    if (event.type === 'requested') return event.key === hung.key ? [at - backoffMs] : [];
    if (event.type === 'answered') return event.call === hung.call ? [at] : [];
    return ['received', 'stored', 'exited', 'halted'].includes(event.type) ? [at] : [];
  });
  return signs.length === 0 ? 0 : Math.min(...signs) - (hung.at ?? 0);
}

export function inMs(ms: number): string {
  return `${Math.round(ms).toLocaleString('en')} ms`;
}
