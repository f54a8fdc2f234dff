import { FOREVER, NANOS_IN, type Nanos, type TimeUnit } from '../../contract/aggregates/aggregation.ts';
import { isNumberTooLong } from '../../core/json/limits.ts';
import { numberFrom, toDecimal } from '../../core/json/number.ts';
import { isNumber, type Json, type JsonNumber } from '../../core/json/value.ts';

const DATE_TIME =
  /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d)(?::(\d\d)(?::(\d\d)(?:[.,](\d+))?)?)? ?(Z|[+-]\d\d:?\d\d)?)?$/i;
const NUMERAL = /^-?\d+(\.\d+)?$/;
const MOST_DIGITS = 30;

export const earlier = (a: Nanos, b: Nanos): Nanos => (a - b < 0n ? a : b);
export const later = (a: Nanos, b: Nanos): Nanos => a + b - earlier(a, b);

/** Rounds down, also before 1970. */
export function floorTo(time: Nanos, step: Nanos): Nanos {
  return time - (((time % step) + step) % step);
}

/** A number, or digits in a string, as languages write what a double cannot hold. */
export function numberIn(value: Json | undefined): JsonNumber | undefined {
  if (typeof value === 'string')
    return NUMERAL.test(value) && !isNumberTooLong(value) ? numberFrom(value) : undefined;
  return isNumber(value) ? value : undefined;
}

/** A date-time is read whatever the unit. One with no zone is in UTC. */
export function readTime(value: Json | undefined, unit: TimeUnit | undefined): Nanos | undefined {
  const number = numberIn(value);
  if (number === undefined) return typeof value === 'string' ? readDateTime(value) : undefined;
  if (!unit || unit === 'date-time') return undefined;
  if (Number.isSafeInteger(number)) return BigInt(number as number) * NANOS_IN[unit];
  const { digits, exponent } = toDecimal(number);
  if (Math.abs(exponent) > MOST_DIGITS) return undefined;
  const [scaled, scale] = [digits * NANOS_IN[unit], 10n ** BigInt(Math.abs(exponent))];
  const time = exponent >= 0 ? scaled * scale : floorTo(scaled, scale) / scale;
  return time > -FOREVER && time < FOREVER ? time : undefined;
}

function readDateTime(text: string): Nanos | undefined {
  const [, date, hour = '00', minute = '00', second = '00', fraction = '', zone = 'Z'] =
    DATE_TIME.exec(text) ?? [];
  const ms = Date.parse(`${date}T${hour}:${minute}:${second}${zone.toUpperCase()}`);
  const day = Number(date?.slice(8));
  // JavaScript would take 30 February for a day in March.
  return Number.isNaN(ms) || (day > 28 && new Date(`${date}`).getUTCDate() !== day)
    ? undefined
    : BigInt(ms) * NANOS_IN.ms + BigInt(fraction.padEnd(9, '0').slice(0, 9));
}

/** `zoneHours` is the offset from UTC that a date-time is spelt in. */
export function writeTime(time: Nanos, unit: TimeUnit, zoneHours = 0): Json {
  const fractionOf = (nanos: Nanos, of: Nanos): string =>
    nanos === 0n
      ? ''
      : `.${String(of + nanos)
          .slice(1)
          .replace(/(000)+$/, '')}`;
  if (unit !== 'date-time') {
    const [size, tick] = [time < 0n ? -time : time, NANOS_IN[unit]];
    return numberFrom(`${time < 0n ? '-' : ''}${size / tick}${fractionOf(size % tick, tick)}`);
  }
  const second = floorTo(time, NANOS_IN.s);
  const local = new Date(Number(second / NANOS_IN.ms) + zoneHours * 3_600_000);
  const zone = `${zoneHours < 0 ? '-' : '+'}${String(Math.abs(zoneHours)).padStart(2, '0')}:00`;
  return `${local.toJSON()?.slice(0, -5)}${fractionOf(time - second, NANOS_IN.s)}${zoneHours ? zone : 'Z'}`;
}
