import { type Aggregation, FOREVER, hasRows, type Nanos } from '../../contract/aggregates/aggregation.ts';
import { hasWorkFor } from '../../contract/contract.ts';
import { isValidInput } from '../../contract/validity.ts';
import { formatPointer, type Path, valueAt } from '../../core/json/pointer.ts';
import { canonical, stringifyJson } from '../../core/json/stringify.ts';
import type { Json } from '../../core/json/value.ts';
import type { Message } from '../../core/message.ts';
import type { Event, History } from '../../core/script/history.ts';
import { isBystander, type Windowed } from './arrival.ts';
import { readTime, writeTime } from './event-time.ts';
import { type Bounds, nameOf, type Window } from './ledger.ts';

export type Timing = 'early' | 'on-time' | 'late';

/** One result for one window, as the stage gave it. */
export interface Pane extends Bounds {
  key: Json[];
  /** The whole output, where the contract names no result. */
  result: Json | undefined;
  timing?: Timing;
  message: Message;
  /** How many messages had been sent when it came. */
  after: number;
}

export interface Panes {
  /** By `nameOf` their window, in the order that they came. */
  byWindow: Map<string, Pane[]>;
  unreadable: { message: Message; problem: string }[];
}

const TIMINGS: Record<string, Timing> = { early: 'early', ontime: 'on-time', late: 'late' };

export function readTiming(value: Json | undefined): Timing | undefined {
  const word = String(value).toLowerCase().replace(/[-_ ]/g, '');
  return Object.hasOwn(TIMINGS, word) ? TIMINGS[word] : undefined;
}

/** All that upstream sent, with the watermarks. */
export function streamOf({ events }: History): Message[] {
  return events.flatMap((event) => (event.type === 'sent' ? [event.message] : []));
}

export function panesOf(history: History, contract: Windowed): Panes {
  const reader = new PaneReader(contract, streamOf(history));
  for (const event of history.events) reader.read(event);
  return reader.panes;
}

/** Sorts the outputs of a run by window, one event after another. */
export class PaneReader {
  readonly panes: Panes = { byWindow: new Map(), unreadable: [] };
  /** The messages outside `when`. One that is passed through may look like a pane. */
  private readonly bystanders: Set<string>;
  private after = 0;

  constructor(
    private readonly contract: Windowed,
    stream: readonly Message[],
  ) {
    this.bystanders = new Set(
      stream.flatMap(({ value }) => (isBystander(contract, value) ? [canonical(value)] : [])),
    );
  }

  /** Gives the name of the window, if this is a pane. */
  read(event: Event): string | undefined {
    const { contract, panes, bystanders } = this;
    if (event.type === 'sent') this.after++;
    if (event.type !== 'received' || event.aside === 'control') return undefined;
    const { message } = event;
    if (message.value !== undefined && bystanders.size > 0 && bystanders.has(canonical(message.value)))
      return undefined;
    const pane = readPane(message, contract.aggregation, this.after);
    if (typeof pane === 'string') {
      const hasPassedThrough =
        isValidInput(contract, message) && !hasWorkFor(contract, message.value ?? null);
      if (!hasPassedThrough) panes.unreadable.push({ message, problem: pane });
      return undefined;
    }
    const isInRows = hasRows(contract.aggregation);
    const name = nameOf(pane.key, pane);
    const earlier = panes.byWindow.get(name);
    if (!earlier) panes.byWindow.set(name, [isInRows ? { ...pane, result: [pane.result as Json] } : pane]);
    else if (isInRows) (earlier[0]?.result as Json[] | undefined)?.push(pane.result as Json);
    else earlier.push(pane);
    return name;
  }
}

/** Reads an output as a pane, or returns the reason why it is not one. */
export function readPane(message: Message, { pane, window }: Aggregation, after: number): Pane | string {
  const { value } = message;
  if (value === undefined) return 'it is not JSON';
  let problem: string | undefined;
  const part = <T>(
    what: string,
    path: Path | undefined,
    read: (value?: Json) => T | undefined,
  ): T | undefined => {
    const found = path && read(valueAt(value, path));
    if (path && found === undefined) problem ??= `it has no ${what} at ${formatPointer(path)}`;
    return found;
  };
  const time = (path: Path | undefined): Nanos | undefined =>
    window.shape === 'global' ? undefined : part('time', path, (each) => readTime(each, pane.unit));
  const key = pane.key.map((path) => part('key', path, (each) => each) as Json);
  const timing = part('timing (early, on-time or late)', pane.timing, readTiming);
  const [start, end, last] = [time(pane.start), time(pane.end), time(pane.last)];
  if (problem) return problem;
  const bounds: Bounds =
    window.shape === 'global'
      ? { start: -FOREVER, end: FOREVER }
      : window.shape === 'session'
        ? { start: start as Nanos, end: end ?? (last as Nanos) + window.gap }
        : { start: start ?? (end as Nanos) - window.size, end: end ?? (start as Nanos) + window.size };
  return { ...bounds, key, timing, result: valueAt(value, pane.result ?? []), message, after };
}

export function describeTime(time: Nanos, { time: field }: Aggregation): string {
  return stringifyJson(writeTime(time, field?.unit ?? 'ms')).replaceAll('"', '');
}

export function describeWindow(window: Bounds & { key: Json[] }, aggregation: Aggregation): string {
  const [start, end] = [window.start, window.end].map((time) =>
    describeTime(window.end === FOREVER ? 0n : time, aggregation),
  );
  const whose = window.key.length > 0 ? ` of ${window.key.map(stringifyJson).join(', ')}` : '';
  return (window.end === FOREVER ? 'the global window' : `[${start}, ${end})`) + whose;
}

/** How many panes a window has had, with those of the sessions that it merged. */
export function paneCount(window: Window, byWindow: Panes['byWindow']): number {
  const own = byWindow.get(nameOf(window.key, window))?.length ?? 0;
  return window.parents.reduce((count, parent) => count + paneCount(parent, byWindow), own);
}
