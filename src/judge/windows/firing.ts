import type { Aggregation } from '../../contract/aggregates/aggregation.ts';
import { Combiner } from './combiner.ts';
import { type Counted, inheritedBy, type Window } from './ledger.ts';
import type { Pane, Timing } from './pane.ts';

/**
 * One way to read the panes of a window so far. A count trigger may fire after more than its count, so there may be
 * several, and a stage is right if any of them holds.
 */
export interface Reading {
  /** How many of the window's own events the panes have covered. */
  cut: number;
  /** The events of the window's parent sessions that no pane has covered. */
  carried: Counted[];
  /** An on-time or late pane has come. */
  isPastTime: boolean;
}

/** Whether the stage could know of what happened at this position, when it gave this pane. */
export type CouldKnow = (at: number, pane: Pane) => boolean;

/** Each way to take one of the lists that each merged session may have left, and join them. */
export function joinings(leftByParents: Counted[][][]): Counted[][] {
  return leftByParents.reduce<Counted[][]>(
    (all, left) => all.flatMap((some) => left.map((more) => [...some, ...more])),
    [[]],
  );
}

export function firstReadings(leftByParents: Counted[][][]): Reading[] {
  return joinings(leftByParents).map((carried) => ({
    cut: 0,
    carried: carried.sort((a, b) => a.at - b.at),
    isPastTime: false,
  }));
}

export function uncovered(window: Window, { cut, carried }: Reading): Counted[] {
  return [...carried, ...window.events.slice(cut)];
}

/** The events in the next pane, if it covers the window's own events up to `upTo`. */
export function contentOf(
  window: Window,
  reading: Reading,
  upTo: number,
  { discards }: Aggregation,
): Counted[] {
  return discards
    ? [...reading.carried, ...window.events.slice(reading.cut, upTo)]
    : [...inheritedBy(window), ...window.events.slice(0, upTo)];
}

export function onTimeCut({ events, dueAt }: Window): number {
  return events.findLastIndex(({ at }) => at < dueAt) + 1;
}

/** The readings in which this pane is one that the triggers allow, with the right result. */
export function afterPane(
  window: Window,
  readings: Reading[],
  pane: Pane,
  aggregation: Aggregation,
  sees: CouldKnow,
): Reading[] {
  const next = new Map<string, Reading>();
  const timely = onTimeCut(window);
  for (const reading of readings) {
    const combiner = new Combiner(aggregation, contentOf(window, reading, reading.cut, aggregation));
    for (let cut = reading.cut; cut <= window.events.length; cut++) {
      const last = window.events[cut - 1];
      if (last && !sees(last.at, pane)) break;
      if (last && cut > reading.cut) combiner.add(last);
      const timings = last
        ? timingsAt(window, reading, cut, timely, aggregation, (at) => sees(at, pane))
        : [];
      const allowed = timings.filter((timing) => isLabelled(timing, pane, window, aggregation));
      for (const timing of allowed.length > 0 && combiner.fits(pane.result) ? allowed : []) {
        const isPastTime = timing !== 'early';
        next.set(`${cut} ${isPastTime}`, { cut, carried: [], isPastTime });
      }
    }
  }
  return fewest(
    [...next.values()],
    aggregation,
    ({ cut }) => cut,
    ({ isPastTime }) => isPastTime,
  );
}

/**
 * Keeps only the smallest and largest candidates, as those between allow nothing more. All are kept where a pane's
 * result depends on where the last pane stopped.
 */
export function fewest<T>(
  all: T[],
  { discards, combine }: Aggregation,
  sizeOf: (each: T) => number,
  sideOf: (each: T) => boolean = () => true,
): T[] {
  if (discards && combine) return all;
  return [true, false].flatMap((side) => {
    const sorted = all.filter((each) => sideOf(each) === side).sort((a, b) => sizeOf(a) - sizeOf(b));
    return sorted.length > 2 ? [sorted[0] as T, sorted.at(-1) as T] : sorted;
  });
}

function timingsAt(
  window: Window,
  reading: Reading,
  cut: number,
  timely: number,
  { triggers }: Aggregation,
  sees: (at: number) => boolean,
): Timing[] {
  const { dueAt, closedAt, mergedAt, events } = window;
  const { early = Infinity, onTime, late = Infinity } = triggers;
  const fresh = reading.carried.length + cut - reading.cut;
  const isClosing = cut === events.length && closedAt < mergedAt && sees(closedAt) && fresh > 0;
  const owesOnTime = onTime && !reading.isPastTime && reading.cut < timely;
  const timings: Timing[] = [];
  if (cut <= timely && !reading.isPastTime && fresh >= early) timings.push('early');
  // In Beam, a window whose first event is late fires for it at once, whatever the late trigger.
  const hasOnTime = onTime && (timely > 0 || window.parents.length === 0);
  // An on-time pane may take in late events that came before it was fired.
  if (hasOnTime && cut >= timely && !reading.isPastTime && dueAt < mergedAt && sees(dueAt))
    timings.push('on-time');
  if (!owesOnTime && ((cut > timely && fresh >= late) || isClosing)) timings.push('late');
  return timings;
}

/**
 * Whether the pane's timing label is acceptable. Engines disagree on "on-time" and "late" for a merged window, or one
 * with no on-time pane.
 */
function isLabelled(
  timing: Timing,
  { timing: label }: Pane,
  window: Window,
  { triggers }: Aggregation,
): boolean {
  if (label === undefined || label === timing) return true;
  const isPlain = triggers.onTime && window.parents.length === 0 && window.bornAt < window.dueAt;
  return !isPlain && label !== 'early' && timing !== 'early';
}

/** The position since which a pane has been due. With `byCount`, so is one whose count trigger has been reached. */
export function dueSince(
  window: Window,
  reading: Reading,
  { triggers }: Aggregation,
  byCount: boolean,
): number {
  const left = uncovered(window, reading);
  if (left.length === 0) return Infinity;
  const { dueAt, closedAt, mergedAt, bornAt } = window;
  const reached = (count = Infinity): number => Math.max(bornAt, left[count - 1]?.at ?? Infinity);
  const counts = byCount && mergedAt === Infinity;
  const lastAt = Math.max(bornAt, (left.at(-1) as Counted).at);
  const since = Math.min(
    closedAt,
    triggers.onTime && reading.cut < onTimeCut(window) ? dueAt : Infinity,
    counts && reached(triggers.early) < dueAt ? reached(triggers.early) : Infinity,
    counts && lastAt > dueAt
      ? Math.max(reached(triggers.late), window.events.find(({ at }) => at > dueAt)?.at ?? 0)
      : Infinity,
  );
  return since < mergedAt ? since : Infinity;
}
