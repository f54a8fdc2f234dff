import type { Nanos, TimeUnit } from '../../contract/aggregates/aggregation.ts';
import { fitsInput } from '../../contract/validity.ts';
import { valueAt, withValueAt } from '../../core/json/pointer.ts';
import { stringifyJson } from '../../core/json/stringify.ts';
import type { Json } from '../../core/json/value.ts';
import { messageFromValue } from '../../core/message.ts';
import type { Windowed } from '../../judge/windows/arrival.ts';
import { writeTime } from '../../judge/windows/event-time.ts';

const FRACTION_DIGITS = [3, 6, 9];

/** The ways to write an instant, the most usual first. */
export function spellingsOf(time: Nanos, unit: TimeUnit, zoneHours = 0): Json[] {
  const usual = writeTime(time, unit, zoneHours);
  if (typeof usual !== 'string')
    return /e/.test(stringifyJson(usual)) ? [usual] : [usual, stringifyJson(usual)];
  const [, date, clock, fraction = '', zone] = /^(.*)T([\d:]+)(?:\.(\d+))?(.*)$/.exec(usual) ?? [];
  const padded = FRACTION_DIGITS.filter((digits) => digits > fraction.length).map(
    (digits) => `.${fraction.padEnd(digits, '0')}`,
  );
  const clocks = [fraction && `.${fraction}`, ...padded].map((each) => clock + each);
  const zones = zone === 'Z' ? ['Z', '+00:00', '+0000', ''] : [zone];
  const full = ['T', ' '].flatMap((mark) =>
    zones.flatMap((suffix) => clocks.map((each) => `${date}${mark}${each}${suffix}`)),
  );
  return usual.endsWith('T00:00:00Z') ? [...full, date as string] : full;
}

/** Whether two times are written in the same way. */
export function isSpeltLike(time: Json, model: Json | undefined): boolean {
  const formOf = (each: Json | undefined): string =>
    typeof each === 'string' ? each.replace(/^-?[\d.]+$|\d/g, '0').replace(/-(00:?00)$/, '+$1') : 'a number';
  return formOf(time) === formOf(model);
}

/** The value with this event time. `undefined` if the contract allows no way to write the time. */
export function retimed(contract: Windowed, value: Json, time: Nanos, zoneHours?: number): Json | undefined {
  const field = contract.aggregation.time;
  if (!field) return value;
  // Where only examples are trusted, the schema may not say how times are written.
  const isAllowed = (spelling: Json): boolean =>
    (contract.generate === 'schema' || isSpeltLike(spelling, valueAt(value, field.at))) &&
    fitsInput(contract, messageFromValue(withValueAt(value, field.at, spelling)));
  const spelling = spellingsOf(time, field.unit, zoneHours).find(isAllowed);
  return spelling === undefined ? undefined : withValueAt(value, field.at, spelling);
}
