// A column keeps a value, and not its spelling. These tell when two spellings are the same to a column.
import { numberFrom } from '../../core/json/number.ts';
import type { Json } from '../../core/json/value.ts';

/** As much of a column's type as JSON does not show. `padded` is `char(n)`. */
export type ColumnKind = 'number' | 'timestamp' | 'uuid' | 'padded' | 'bytes' | 'json' | 'other';

export interface Column {
  name: string;
  kind: ColumnKind;
}

const TIMESTAMP = /^(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d(?::\d\d)?)(?:\.(\d+))? ?(?:Z|UTC|([+-]\d\d):?(\d\d)?)?$/i;
const DECIMAL = /^-?(0|[1-9]\d*)(\.\d+)?(e[+-]?\d+)?$/i;
const MICROSECOND_DIGITS = 6;

/** The same instant in UTC, to the microsecond, as RFC 3339 writes it. A time with no zone is taken to be in UTC. */
export function inUtc(text: string): string | undefined {
  const [, day, time, fraction = '', hours = '+00', minutes = '00'] = TIMESTAMP.exec(text) ?? [];
  const seconds = new Date(`${day}T${time}${hours}:${minutes}`).toJSON()?.slice(0, -'.000Z'.length);
  return seconds && `${seconds}${`.${fraction.slice(0, MICROSECOND_DIGITS)}`.replace(/\.?0*$/, '')}Z`;
}

export function isDecimal(text: string): boolean {
  return DECIMAL.test(text);
}

/** One spelling for all those that a column of this kind stores alike. */
export function plainSpelling(kind: ColumnKind, value: Json): Json {
  if (typeof value !== 'string') return value;
  if (kind === 'timestamp') return inUtc(value) ?? value;
  if (kind === 'uuid') return value.toLowerCase();
  if (kind === 'padded') return value.replace(/ +$/, '');
  return kind === 'number' && isDecimal(value) ? numberFrom(value) : value;
}
