import { type Path, parsePointer, valueAt } from '../../core/json/pointer.ts';
import type { Json } from '../../core/json/value.ts';
import type { DataFile } from '../files/data-file.ts';
import { SetupError } from '../files/setup-error.ts';
import {
  type Aggregation,
  type Combine,
  describeSpan,
  FOREVER,
  NANOS_IN,
  type Nanos,
  parseSpan,
  type TimeUnit,
  type Windowing,
} from './aggregation.ts';
import { type KeyRequirement, requireCoherent } from './coherent-aggregation.ts';

type Span = string | 0;
type Pointers<Name extends string> = Partial<Record<Name, string>>;

interface AsWritten {
  key?: string | string[];
  time?: string;
  unit?: TimeUnit;
  window?: 'global' | Partial<Record<'tumbling' | 'hopping' | 'every' | 'offset' | 'session', Span>>;
  lateness?: Span;
  watermark?: { message?: Json; time?: string; delay?: Span };
  triggers?: { early?: number; onTime?: boolean; late?: number | false };
  panes?: 'accumulating' | 'discarding';
  tooLate?: 'drop' | 'store';
  combine?: 'count' | (Pointers<(typeof OPS)[number] | 'of' | 'by'> & { top?: number; within?: number });
  pane?: Pointers<(typeof PANE_PARTS)[number]> & { key?: string | string[]; unit?: TimeUnit };
}

const OPS = ['sum', 'mean', 'min', 'max', 'list'] as const;
const PANE_PARTS = ['start', 'end', 'last', 'result', 'item', 'score', 'timing'] as const;

const pointer = (text: string | undefined): Path | undefined =>
  text === undefined ? undefined : parsePointer(text);
const pointers = (texts: string | string[] = []): Path[] => [texts].flat().map(parsePointer);

export function readAggregation(source: DataFile): Aggregation | undefined {
  const written = valueAt(source.value, ['aggregate']) as AsWritten | undefined;
  if (!written) return undefined;
  const demand: KeyRequirement = (holds, at, problem, remedy) => {
    if (!holds)
      throw new SetupError(problem, remedy, source.locate(['aggregate', ...(at ? at.split('.') : [])]));
  };
  const { time, unit, triggers = {}, pane = {} } = written;
  const tick = NANOS_IN[unit === 'date-time' ? 'ms' : (unit ?? 'ns')];
  const span = (at: string): Nanos => {
    const text = String(valueAt(written as Json, at.split('.')) ?? 0);
    const nanos = at === 'lateness' && text === 'forever' ? FOREVER : parseSpan(text);
    demand(
      nanos !== undefined,
      at,
      `"${text}" is not a length of time`,
      'Write it as 500ms, 30s, 5m, 1h or 1d.',
    );
    demand(
      (nanos as Nanos) % tick === 0n,
      at,
      `${text} is finer than the unit of "time"`,
      `Use a multiple of ${describeSpan(tick)}.`,
    );
    return nanos as Nanos;
  };
  demand(
    valueAt(source.value, ['kind']) === 'aggregate',
    '',
    '"aggregate" is for aggregates',
    'Add "kind: aggregate".',
  );
  demand(
    time === undefined || unit,
    'time',
    '"time" needs its unit',
    'Add "unit": s, ms, us, ns or date-time.',
  );
  const { early, onTime = true, late = onTime ? 1 : false } = triggers;
  const aggregation: Aggregation = {
    key: pointers(written.key),
    time: time === undefined ? undefined : { at: parsePointer(time), unit: unit as TimeUnit },
    window: windowing(written, span, demand),
    lateness: span('lateness'),
    watermark: watermarkOf(written, span, demand),
    triggers: { early, onTime, late: late || undefined },
    discards: written.panes === 'discarding',
    tooLate: written.tooLate ?? 'drop',
    combine: combineOf(written, demand),
    pane: {
      ...Object.fromEntries(PANE_PARTS.map((part) => [part, pointer(pane[part])])),
      key: pointers(pane.key ?? written.key),
      unit: pane.unit ?? unit,
    },
  };
  requireCoherent(aggregation, demand);
  demand(
    written.tooLate !== 'store' || valueAt(source.value, ['errors', 'original']) !== undefined,
    'tooLate',
    'there is no error store to put late events in',
    'Add "errors: { original: /message }".',
  );
  return aggregation;
}

function windowing(
  { window = 'global' }: AsWritten,
  span: (at: string) => Nanos,
  demand: KeyRequirement,
): Windowing {
  if (window === 'global') return { shape: 'global' };
  const keys = Object.keys(window).sort().join(' ');
  demand(
    /^(session|(offset )?tumbling|every hopping( offset)?)$/.test(keys),
    'window',
    'this is no window',
    'Write global, { tumbling: 1m }, { hopping: 5m, every: 1m } or { session: 30m }. The middle two may have an "offset".',
  );
  const length = (key: string): Nanos => {
    demand(
      span(`window.${key}`) > 0n,
      `window.${key}`,
      `"${key}" cannot be 0`,
      'Give it a length, such as 1m.',
    );
    return span(`window.${key}`);
  };
  if (keys === 'session') return { shape: 'session', gap: length('session') };
  const size = length('tumbling' in window ? 'tumbling' : 'hopping');
  return {
    shape: 'fixed',
    size,
    every: 'every' in window ? length('every') : size,
    offset: span('window.offset'),
  };
}

function watermarkOf(
  { watermark }: AsWritten,
  span: (at: string) => Nanos,
  demand: KeyRequirement,
): Aggregation['watermark'] {
  if (!watermark) return undefined;
  const keys = Object.keys(watermark).sort().join(' ');
  if (keys === 'delay') return { delay: span('watermark.delay') };
  const [message, at] = [watermark.message as Json, pointer(watermark.time) as Path];
  demand(
    keys === 'message time' && at.length > 0 && valueAt(message, at) !== undefined,
    'watermark',
    'a watermark has either "delay", or a "message" that holds its "time"',
    'Write { delay: 5s }, or { message: { watermark: 0 }, time: /watermark }.',
  );
  return { message, at };
}

function combineOf({ combine }: AsWritten, demand: KeyRequirement): Combine | undefined {
  if (combine === undefined || combine === 'count') return combine && { op: 'count' };
  const { within = 0, ...rest } = combine;
  const keys = Object.keys(rest).sort().join(' ');
  const op = OPS.find((each) => each === keys);
  if (op) return { op, value: pointer(rest[op]) as Path, within };
  demand(
    /^(by (of )?|of (sum )?)top$/.test(keys),
    'combine',
    'this is no combine',
    'Write count, { sum: /value } (or mean, min, max, list), { top: 5, of: /url }, { top: 5, of: /product, sum: /price } or { top: 3, by: /score }.',
  );
  const [item, value] = [pointer(rest.of), pointer(rest.by ?? rest.sum)];
  return { op: 'top', size: rest.top as number, item, value, totals: rest.by === undefined, within };
}
