import type { Sample } from './figures.ts';

type Progress = Pick<Sample, 'seconds' | 'done' | 'doneAtSeconds'>;

/** The share of a run in which pipes fill and the window opens. */
const RAMP = 0.2;
const RISING = 1.5;
const KEEPING_UP = 0.97;

/**
 * The rate from the end of the ramp to the end of sending, or nothing if too little was finished in that time.
 * Both ends are moments at which a message was finished, so that slow and bursty stages are not miscounted.
 */
export function steadyRate(timeline: readonly Progress[], sendingSeconds: number): number | undefined {
  return rateBetween(timeline, sendingSeconds, [RAMP, 1], 0.4);
}

export function wasRising(timeline: readonly Progress[], sendingSeconds: number): boolean {
  const [middle, late] = [1, 2].map((third) =>
    rateBetween(timeline, sendingSeconds, [third / 3, (third + 1) / 3], 0),
  );
  return middle !== undefined && late !== undefined && late > RISING * middle;
}

/** `shares` are of the time from the first answer to the end of sending. */
function rateBetween(
  timeline: readonly Progress[],
  sendingSeconds: number,
  shares: [number, number],
  leastShare: number,
): number | undefined {
  const first = timeline.find(({ done }) => done > 0)?.doneAtSeconds ?? Infinity;
  if (first >= sendingSeconds) return undefined;
  const [from, to] = shares.map((share) => first + share * (sendingSeconds - first)) as typeof shares;
  const start = timeline.find(({ seconds }) => seconds >= from);
  const end = timeline.find(({ doneAtSeconds }) => doneAtSeconds >= to);
  if (!start || !end) return undefined;
  const [count, seconds] = [end.done - start.done, end.doneAtSeconds - start.doneAtSeconds];
  const isEnough = count > leastShare * (timeline.at(-1)?.done ?? 0) && seconds > (to - from) / 2;
  return isEnough ? count / seconds : undefined;
}

/**
 * Whether the subject could not keep up. The backlog's minimum must rise in every quarter of the schedule, which
 * rules out a single stall. Messages must also finish slower than they were due, which rules out mere high
 * latency.
 */
export function hasFallenBehind(
  timeline: readonly (Progress & Pick<Sample, 'backlog'>)[],
  rate: number,
  scheduleSeconds: number,
): boolean {
  const lows = [0, 1, 2, 3].map((quarter) =>
    Math.min(
      ...timeline
        .filter(({ seconds }) => Math.floor((4 * seconds) / scheduleSeconds) === quarter)
        .map(({ backlog }) => backlog),
    ),
  );
  const [first, last] = [timeline.find(({ done }) => done > 0), timeline.at(-1)];
  if (!first || !last || !lows.every((low, at) => Number.isFinite(low) && low > (lows[at - 1] ?? -1)))
    return false;
  return last.done - first.done < KEEPING_UP * rate * (last.doneAtSeconds - first.doneAtSeconds);
}
