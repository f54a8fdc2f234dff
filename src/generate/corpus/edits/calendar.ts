import { literalOf, numberFrom } from '../../../core/json/number.ts';
import { isNumber, type Json, type JsonNumber } from '../../../core/json/value.ts';

const LAYOUT = /^(\d{4}([-/])\d\d\2\d\d)?([T ]?)(?:(\d\d:\d\d:\d\d)(\.\d+)?(Z|[+-]\d\d:?\d\d)?)?$/;

/** Leap seconds are left out: RFC 3339 allows them, but hardly any library reads one. */
const MOMENTS: [date: string, time: string, offset?: string][] = [
  // The ends of the calendar, and the epochs of Windows, spreadsheets and Unix.
  ['0001-01-01', '00:00:00'],
  ['9999-12-31', '23:59:59'],
  ['1601-01-01', '00:00:00'],
  ['1900-02-28', '12:00:00'],
  ['1969-12-31', '23:59:59'],
  ['1970-01-01', '00:00:00'],
  // Past 32 bits of seconds, and a century that has no leap day.
  ['2038-01-19', '03:14:08'],
  ['2100-03-01', '00:00:00'],
  ['2000-02-29', '12:00:00'],
  ['2024-01-31', '12:30:00'],
  // Days whose ISO week is in another year, and times whose offset puts them in another year in UTC.
  ['2024-12-31', '23:59:59'],
  ['2021-01-01', '00:00:00'],
  ['2023-12-31', '23:30:00', '-03:30'],
  ['2024-01-01', '00:15:00', '+05:45'],
  // The farthest offset in use, and a negative one of less than an hour, whose sign is easily lost.
  ['2024-03-01', '00:30:00', '+14:00'],
  ['2024-06-30', '23:45:00', '-00:30'],
  // Clock times that summer time skips or repeats, in the United States and in Europe.
  ['2024-03-10', '02:30:00'],
  ['2024-11-03', '01:30:00'],
  ['2024-03-31', '02:30:00'],
  ['2024-10-27', '02:30:00'],
];
/** Each precision. Some start with a zero, and some round up to the next second. */
const FRACTIONS = ['.5', '.05', '.007', '.9996', '.00001', '.999999', '.1234567', '.00000001', '.999999999'];

/** The awkward moments from 1970 to 2100 as Unix times, if the model is one. They are in the unit of the model. */
export function unixTimesLike(model: Json | undefined): JsonNumber[] {
  const literal = isNumber(model) ? literalOf(model) : '';
  // From 2001 to 2033, in seconds or in thousandths, millionths or billionths of one.
  const [isTime, fraction = ''] = /^1\d{9}((?:\d{3}){0,3})$/.exec(literal) ?? [];
  if (!isTime) return [];
  const written = (moment: string, digits: string): JsonNumber =>
    numberFrom(String(BigInt(Date.parse(moment) / 1000 + digits.padEnd(9, '0').slice(0, fraction.length))));
  return [
    ...MOMENTS.filter(([date]) => date >= '1970' && date < '2101').map(([date, time]) =>
      written(`${date}T${time}Z`, ''),
    ),
    ...(fraction ? FRACTIONS : []).map((each) => written('2023-12-31T23:59:59Z', each.slice(1))),
  ];
}

/** The awkward moments of the calendar, written as the model is. None if the model is no date or time. */
export function calendarLike(model: Json | undefined): string[] {
  const [, hasDate, dash = '-', between, hasTime, ownFraction = '', ownZone = ''] =
    (typeof model === 'string' && LAYOUT.exec(model)) || [];
  if (!hasDate && !hasTime) return [];
  const written = (date: string, time: string, fraction: string, offset?: string): string =>
    (hasDate ? date.replaceAll('-', dash) : '') +
    (hasTime ? between + time + fraction + (ownZone && (offset ?? ownZone)) : '');
  const zeros = ownFraction.replace(/\d/g, '0');
  return [
    ...new Set([
      ...MOMENTS.map(([date, time, offset]) => written(date, time, zeros, offset)),
      ...FRACTIONS.map((fraction) => written('2023-12-31', '23:59:59', fraction)),
    ]),
  ];
}
