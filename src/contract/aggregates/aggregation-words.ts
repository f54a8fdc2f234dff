import { formatPointer, type Path } from '../../core/json/pointer.ts';
import { stringifyJson } from '../../core/json/stringify.ts';
import { type Aggregation, type Combine, describeSpan, FOREVER, type Windowing } from './aggregation.ts';

/** A description of each key under `aggregate`. Two contracts get the same text only if they mean the same. */
export type AggregationWords = Record<
  | 'key'
  | 'time'
  | 'window'
  | 'watermark'
  | 'lateness'
  | 'tooLate'
  | 'triggers'
  | 'panes'
  | 'combine'
  | 'pane',
  string | undefined
>;

const at = (path: Path): string => formatPointer(path) || 'the top';
const events = (count: number): string => (count === 1 ? 'each event' : `${count} events or more`);

/** A setting with no effect, such as lateness without a watermark, gets no description. */
export function aggregationWords(aggregation: Aggregation): AggregationWords {
  const { key, time, window, watermark, lateness, tooLate, triggers, discards, combine, pane } = aggregation;
  const mayBeLate = watermark !== undefined && lateness > 0n;
  const firings = [
    triggers.early && `early after ${events(triggers.early)}`,
    watermark && triggers.onTime ? "when the watermark reaches the window's end" : 'when the window closes',
    mayBeLate && triggers.late && `late after ${events(triggers.late)}`,
  ];
  const { key: keys, unit, ...parts } = pane;
  const placed = Object.entries(parts).flatMap(([part, path]) => (path ? `${part} at ${at(path)}` : []));
  return {
    key: key.length > 0 ? `one group for each ${key.map(at).join(' and ')}` : 'one group of all events',
    time:
      time && `${at(time.at)}, ${time.unit === 'date-time' ? 'a date-time' : `in ${time.unit} since 1970`}`,
    window: windowWords(window),
    watermark: !watermark
      ? 'moved only by the end of the input'
      : 'delay' in watermark
        ? `the latest event time, less ${describeSpan(watermark.delay)}`
        : `${at(watermark.at)} of a message like ${stringifyJson(watermark.message)}`,
    lateness:
      watermark && (lateness >= FOREVER ? 'without limit' : `${describeSpan(lateness)} after a window's end`),
    tooLate: watermark && lateness < FOREVER ? (tooLate === 'store' ? 'stored' : 'dropped') : undefined,
    triggers: firings.filter(Boolean).join('; '),
    panes:
      triggers.early || (mayBeLate && (triggers.onTime || triggers.late))
        ? discards
          ? 'the events since the last pane'
          : 'all the events so far'
        : undefined,
    combine: combine && combineWords(combine),
    pane:
      [
        ...keys.map((path) => `key at ${at(path)}`),
        ...placed,
        ...(unit && window.shape !== 'global'
          ? [`times ${unit === 'date-time' ? 'as date-times' : `in ${unit}`}`]
          : []),
      ].join(', ') || undefined,
  };
}

function windowWords(window: Windowing): string {
  if (window.shape === 'global') return 'one window of all time';
  if (window.shape === 'session') return `sessions that end after a gap of ${describeSpan(window.gap)}`;
  const { size, every } = window;
  const offset = ((window.offset % every) + every) % every;
  const shape =
    size === every
      ? `tumbling, ${describeSpan(size)} long`
      : `hopping, ${describeSpan(size)} long, every ${describeSpan(every)}`;
  return offset === 0n ? shape : `${shape}, offset by ${describeSpan(offset)}`;
}

function combineWords(combine: Combine): string {
  if (combine.op === 'count') return 'the number of events';
  const rounding = combine.within > 0 ? `, within ${combine.within}` : '';
  if (combine.op !== 'top') return `the ${combine.op} of ${at(combine.value)}${rounding}`;
  const { size, item, value, totals } = combine;
  const measure = !value ? 'number of events' : totals ? `the sum of ${at(value)}` : at(value);
  return `the top ${size} ${item ? `of ${at(item)}` : 'events'} by ${measure}${rounding}`;
}
