import type { Path } from '../../core/json/pointer.ts';
import type { Json } from '../../core/json/value.ts';

/** An instant since 1970, or a length of event time, in nanoseconds. */
export type Nanos = bigint;

export type TimeUnit = 's' | 'ms' | 'us' | 'ns' | 'date-time';

export const NANOS_IN: Record<string, Nanos> & Record<Exclude<TimeUnit, 'date-time'>, Nanos> = {
  ns: 1n,
  us: 1_000n,
  ms: 1_000_000n,
  s: 1_000_000_000n,
  m: 60_000_000_000n,
  h: 3_600_000_000_000n,
  d: 86_400_000_000_000n,
};

/** Later than any event. */
export const FOREVER: Nanos = 10n ** 40n;

/** A tumbling window is one that hops by its own size. */
export type Windowing =
  | { shape: 'global' }
  | { shape: 'fixed'; size: Nanos; every: Nanos; offset: Nanos }
  | { shape: 'session'; gap: Nanos };

/** A `top` ranks by `value`: single events, or with `totals` each item's sum. With no `value`, it ranks items by count. */
export type Combine =
  | { op: 'count' }
  | { op: 'sum' | 'mean' | 'min' | 'max' | 'list'; value: Path; within: number }
  | { op: 'top'; size: number; item?: Path; value?: Path; totals: boolean; within: number };

export interface Triggers {
  /** A pane may fire ahead of the watermark once so many events have come since the last. */
  early?: number;
  onTime: boolean;
  /** The same, after the watermark has passed. If absent, late events wait for the window to close. */
  late?: number;
}

/** Where each part of a pane is in an output. */
export interface PaneShape {
  key: Path[];
  start?: Path;
  end?: Path;
  /** The time of the last event of a session. */
  last?: Path;
  unit?: TimeUnit;
  result?: Path;
  /** `item` and `score` are relative to one entry of a `top`. */
  item?: Path;
  score?: Path;
  timing?: Path;
}

/** How an aggregate groups its events. `schemas/contract.schema.json` describes each key. */
export interface Aggregation {
  key: Path[];
  time?: { at: Path; unit: TimeUnit };
  window: Windowing;
  lateness: Nanos;
  /** If absent, only the end of the input advances the watermark. */
  watermark?: { message: Json; at: Path } | { delay: Nanos };
  triggers: Triggers;
  discards: boolean;
  tooLate: 'drop' | 'store';
  combine?: Combine;
  pane: PaneShape;
}

/** Parses `90s`, `1.5h` or `0s`. `undefined` if the text is malformed or finer than a nanosecond. */
export function parseSpan(text: string): Nanos | undefined {
  const [, whole, fraction = '', unit = ''] = /^(\d{1,20})(?:\.(\d{1,20}))? ?([a-z]+)$/.exec(text) ?? [];
  if (whole === undefined || !Object.hasOwn(NANOS_IN, unit)) return text === '0' ? 0n : undefined;
  const [scaled, scale] = [
    BigInt(whole + fraction) * (NANOS_IN[unit] as Nanos),
    10n ** BigInt(fraction.length),
  ];
  return scaled % scale === 0n ? scaled / scale : undefined;
}

export function describeSpan(span: Nanos): string {
  if (span >= FOREVER) return 'forever';
  const [unit, nanos] = Object.entries(NANOS_IN).findLast(([, each]) => span % each === 0n) as [
    string,
    Nanos,
  ];
  return span === 0n ? '0s' : `${span / nanos}${unit}`;
}

/** How many windows hold each event, at most. */
export function overlapOf(window: Windowing): number {
  return window.shape === 'fixed' ? Number((window.size + window.every - 1n) / window.every) : 1;
}

/** The fields of an event that the contract points to. */
export function fieldsOf({ key, time, combine }: Aggregation): Path[] {
  const value = combine && 'value' in combine ? combine.value : undefined;
  const item = combine?.op === 'top' ? combine.item : undefined;
  return [...key, time?.at, value, item].filter((path) => path !== undefined);
}

/** A top with no `result` has an output for each entry. */
export function hasRows({ combine, pane }: Aggregation): boolean {
  return combine?.op === 'top' && !pane.result;
}

export function hasOnePane({ triggers, lateness }: Aggregation): boolean {
  return (
    triggers.early === undefined && (lateness === 0n || (!triggers.onTime && triggers.late === undefined))
  );
}
