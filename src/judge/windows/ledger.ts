import {
  type Aggregation,
  FOREVER,
  type Nanos,
  type Windowing,
} from '../../contract/aggregates/aggregation.ts';
import { repeatSpotter } from '../../contract/promises/repeats.ts';
import { canonical } from '../../core/json/stringify.ts';
import type { Json } from '../../core/json/value.ts';
import type { Message } from '../../core/message.ts';
import { arrivalOf, type TimedEvent, type Windowed } from './arrival.ts';
import { earlier, floorTo, later } from './event-time.ts';

/**
 * An event, with how the windows count it. `at` is its position among the messages sent; the end of the input is one
 * past the last.
 */
export interface Counted extends TimedEvent {
  at: number;
  /**
   * `isBehind`: on arrival, the watermark had passed the event's time. `isLate`: it had reached the end of one of the
   * event's windows.
   */
  isBehind: boolean;
  isLate: boolean;
  droppedFrom: Bounds[];
  countedIn: number;
}

/** From `start`, up to but not including `end`. */
export interface Bounds {
  start: Nanos;
  end: Nanos;
}

/** A session that grows is a new window, whose parents are those that it takes in. */
export interface Window extends Bounds {
  key: Json[];
  /** The window's own events, without those of its parents. */
  events: Counted[];
  parents: Window[];
  bornAt: number;
  mergedAt: number;
  /**
   * The positions at which the watermark reaches the window's end (possibly before `bornAt`), and its end plus the
   * lateness.
   */
  dueAt: number;
  closedAt: number;
}

/** The reference model: the windows that a stream of messages should make under the contract. */
export interface Ledger {
  /** By `nameOf`, with parents first. */
  windows: Map<string, Window>;
  events: Counted[];
  watermark: Nanos;
  endAt: number;
  /** Set when the right answer cannot be known, with the reason. */
  doubt?: string;
}

export function nameOf(key: Json[], { start, end }: Bounds): string {
  return `${start} ${end} ${canonical(key)}`;
}

export function boundsOf(window: Windowing, time: Nanos): Bounds[] {
  if (window.shape === 'global') return [{ start: -FOREVER, end: FOREVER }];
  if (window.shape === 'session') return [{ start: time, end: time + window.gap }];
  const { size, every, offset } = window;
  const all: Bounds[] = [];
  for (let start = floorTo(time - offset, every) + offset; start + size > time; start -= every)
    all.push({ start, end: start + size });
  return all.reverse();
}

export function ledgerOf(contract: Windowed, messages: readonly Message[]): Ledger {
  const { window: windowing, lateness, watermark: source } = contract.aggregation;
  const ledger: Ledger = { windows: new Map(), events: [], watermark: -FOREVER, endAt: messages.length };
  const steps: { at: number; watermark: Nanos }[] = [];
  const sessions = new Map<string, Window[]>();
  const isRepeat = repeatSpotter(contract);
  const isOpen = ({ end }: Bounds): boolean => ledger.watermark < end + lateness;

  const windowAt = (bounds: Bounds, { key, at }: Counted, parents: Window[] = []): Window => {
    const name = nameOf(key, bounds);
    const known = ledger.windows.get(name);
    if (known) return known;
    const window = {
      start: bounds.start,
      end: bounds.end,
      key,
      events: [],
      parents,
      bornAt: at,
      mergedAt: Infinity,
      dueAt: 0,
      closedAt: 0,
    };
    for (const parent of parents) parent.mergedAt = at;
    ledger.windows.set(name, window);
    return window;
  };
  const sessionAt = (own: Bounds, event: Counted): Window => {
    const key = canonical(event.key);
    const open = (sessions.get(key) ?? []).filter(isOpen);
    const met = open.filter(({ start, end }) => start < own.end && own.start < end);
    const start = met.reduce((least, each) => earlier(least, each.start), own.start);
    const end = met.reduce((most, each) => later(most, each.end), own.end);
    const session = windowAt({ start, end }, event, met);
    sessions.set(key, [...open.filter((each) => !met.includes(each)), session]);
    return session;
  };
  const advance = (watermark: Nanos, at: number): void => {
    if (watermark <= ledger.watermark) return;
    ledger.watermark = watermark;
    steps.push({ at, watermark });
  };

  for (const [at, message] of messages.entries()) {
    const arrival = arrivalOf(contract, message);
    if (arrival.is === 'doubt') ledger.doubt ??= arrival.why;
    if (arrival.is === 'watermark') advance(arrival.time, at);
    if (arrival.is !== 'event' || isRepeat(message)) continue;
    const all = boundsOf(windowing, arrival.time);
    const open = all.filter(isOpen);
    const event: Counted = {
      is: 'event',
      message: arrival.message,
      key: arrival.key,
      time: arrival.time,
      at,
      isBehind: arrival.time < ledger.watermark,
      isLate: all.some(({ end }) => end <= ledger.watermark),
      droppedFrom: all.filter((bounds) => !isOpen(bounds)),
      countedIn: open.length,
    };
    ledger.events.push(event);
    for (const bounds of open)
      (windowing.shape === 'session' ? sessionAt : windowAt)(bounds, event).events.push(event);
    if (source && 'delay' in source) advance(arrival.time - source.delay, at);
  }

  const reaching = (time: Nanos): number => {
    let [low, high] = [0, steps.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((steps[middle]?.watermark as Nanos) >= time) high = middle;
      else low = middle + 1;
    }
    return steps[low]?.at ?? ledger.endAt;
  };
  for (const window of ledger.windows.values())
    [window.dueAt, window.closedAt] = [reaching(window.end), reaching(window.end + lateness)];
  return ledger;
}

/** The events that a window took over from the sessions that it merged. */
export function inheritedBy(window: Window): Counted[] {
  const ancestors = [...window.parents];
  for (const { parents } of ancestors) ancestors.push(...parents);
  return ancestors.flatMap(({ events }) => events).sort((a, b) => a.at - b.at);
}

export function membersOf(window: Window): Counted[] {
  return [...inheritedBy(window), ...window.events];
}

/** The windows that were not merged into another. */
export function finalWindows({ windows }: Ledger): Window[] {
  return [...windows.values()].filter(({ mergedAt }) => mergedAt === Infinity);
}

/** Whether only the delay of the watermark kept a window open for this event, since one past its end had come. */
export function isOvertaken(event: Counted, { events }: Ledger, { window, watermark }: Aggregation): boolean {
  const [first] = boundsOf(window, event.time);
  if (!first || event.isLate || !watermark || !('delay' in watermark)) return false;
  return events.some(({ at, time }) => at < event.at && time >= first.end);
}
