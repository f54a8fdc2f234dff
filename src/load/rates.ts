import type { Sample } from './figures.ts';

type Progress = Pick<Sample, 'seconds' | 'done' | 'doneAtSeconds'>;

/** The share of a run in which pipes fill and the window opens. */
const RAMP = 0.2;
const RISING = 1.5;

/**
 * The rate from the end of the ramp to the end of sending, or nothing if too little was finished in that time.
 * Both ends are moments at which a message was finished, so that slow and bursty stages are not miscounted.
 */
export function steadyRate(timeline: readonly Progress[], sendingSeconds: number): number | undefined {
  return rateBetween(timeline, RAMP * sendingSeconds, sendingSeconds, 0.4);
}

export function wasRising(timeline: readonly Progress[], sendingSeconds: number): boolean {
  const [middle, late] = [1, 2].map((third) =>
    rateBetween(timeline, (third * sendingSeconds) / 3, ((third + 1) * sendingSeconds) / 3, 0),
  );
  return middle !== undefined && late !== undefined && late > RISING * middle;
}

function rateBetween(
  timeline: readonly Progress[],
  from: number,
  to: number,
  leastShare: number,
): number | undefined {
  const start = timeline.find(({ seconds, done }) => seconds >= from && done > 0);
  const end = timeline.find(({ doneAtSeconds }) => doneAtSeconds >= to);
  if (!start || !end) return undefined;
  const [count, seconds] = [end.done - start.done, end.doneAtSeconds - start.doneAtSeconds];
  const isEnough = count > leastShare * (timeline.at(-1)?.done ?? 0) && seconds > (to - from) / 2;
  return isEnough ? count / seconds : undefined;
}

/** Whether the backlog's low point rose in each quarter of the schedule. One stall does not do that. */
export function isBacklogGrowing(
  timeline: readonly Pick<Sample, 'seconds' | 'backlog'>[],
  scheduleSeconds: number,
): boolean {
  const lows = [0, 1, 2, 3].map((quarter) =>
    Math.min(
      ...timeline
        .filter(({ seconds }) => Math.floor((4 * seconds) / scheduleSeconds) === quarter)
        .map(({ backlog }) => backlog),
    ),
  );
  return lows.every((low, at) => Number.isFinite(low) && low > (lows[at - 1] ?? -1));
}
