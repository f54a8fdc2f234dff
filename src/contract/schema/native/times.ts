// Dates and times are counts on the wire, and ISO 8601 text in JSON. Both ways keep every digit.
import type { Json } from '../../../core/json/value.ts';
import type { Keywords } from '../node.ts';
import { type Translation, withMeaning } from './native.ts';
import { integerIn, spellInteger } from './scalars.ts';

export interface TimeType {
  /** `local` is a date and a time with no zone. */
  shape: 'date' | 'time' | 'instant' | 'local';
  /** The nanoseconds in one count. */
  unit: bigint;
}

const SECOND = 10n ** 9n;
export const DAY = 86_400n * SECOND;
/** From the year 1 to the year 9999, which is what most languages can hold. */
const CALENDAR = [-719_162n * DAY, 2_932_897n * DAY] as const;
const INSTANT = /^(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d:\d\d)(?:\.(\d{1,9}))?(Z|[+-]\d\d:\d\d)$/i;
const AS_INSTANT = {
  date: (text: string) => `${text}T00:00:00Z`,
  time: (text: string) => `1970-01-01T${text}Z`,
  instant: (text: string) => text,
  local: (text: string) => `${text}Z`,
};
const CLOCK = '([01][0-9]|2[0-3]):[0-5][0-9]:[0-5][0-9]';

/** Takes the text, or the count itself. Undefined for text that is finer than the unit. */
export function countIn(value: Json, { shape, unit }: TimeType): bigint | undefined {
  const match = typeof value === 'string' && INSTANT.exec(AS_INSTANT[shape](value));
  if (!match) return integerIn(value);
  const [, day = '', clock, fraction = '', zone = ''] = match;
  const ms = Date.parse(`${day}T${clock}${zone.toUpperCase()}`);
  // Date.parse takes 31 February for a day in March.
  const dayOfMonth = Number(day.slice(8));
  if (Number.isNaN(ms) || (dayOfMonth > 28 && new Date(day).getUTCDate() !== dayOfMonth)) return undefined;
  const rest = BigInt(fraction.padEnd(9, '0'));
  const nanos = BigInt(ms) * 1_000_000n + rest;
  return rest % unit === 0n && isSpellable(nanos, shape) ? nanos / unit : undefined;
}

/** A count that is off the calendar stays a number. */
export function spellTime(count: bigint, { shape, unit }: TimeType): Json {
  const nanos = count * unit;
  if (!isSpellable(nanos, shape)) return spellInteger(count);
  const rest = ((nanos % SECOND) + SECOND) % SECOND;
  const text = new Date(Number((nanos - rest) / 1_000_000n)).toISOString();
  const fraction =
    rest === 0n
      ? ''
      : `.${String(rest)
          .padStart(9, '0')
          .replace(/(000)+$/, '')}`;
  if (shape === 'date') return text.slice(0, 10);
  return text.slice(shape === 'time' ? 11 : 0, 19) + fraction + (shape === 'instant' ? 'Z' : '');
}

function isSpellable(nanos: bigint, shape: TimeType['shape']): boolean {
  const [start, end] = shape === 'time' ? [0n, DAY] : CALENDAR;
  return nanos >= start && nanos < end;
}

export function timeSchema(type: TimeType, how: Translation): Keywords {
  const { shape, unit } = type;
  const fraction = how === 'read' ? '(\\.[0-9]{1,9})?' : '(\\.[0-9]{2}[1-9])?';
  const day =
    how === 'read' ? '[0-9]{4}-[0-9]{2}-[0-9]{2}' : '(19|20)[0-9]{2}-(0[1-9]|1[0-2])-(0[1-9]|1[0-9])';
  const text = {
    date: { format: 'date' },
    instant: { format: 'date-time' },
    time: { pattern: `^${CLOCK}${fraction}$` },
    local: { pattern: `^${day}T${CLOCK}${fraction}$` },
  }[shape];
  // The last count of a day, which a stage that rounds or truncates cannot keep.
  const probes = (shape === 'time' ? [DAY] : [19_783n * DAY, 0n]).map((end) =>
    spellTime(end / unit - 1n, type),
  );
  return withMeaning(
    { type: how === 'read' ? ['string', 'integer'] : ['string'], ...text },
    {
      isTime: true,
      probes: [...probes, spellTime(0n, type)],
      respell(value) {
        const count = countIn(value, type);
        return count === undefined ? value : spellTime(count, type);
      },
    },
  );
}
