// What it is about one value that sets a fault off, found by trying other values in its place.

import { toDouble } from '../../core/json/number.ts';
import { stringifyJson } from '../../core/json/stringify.ts';
import { isNumber, type Json, type JsonNumber } from '../../core/json/value.ts';
import { hazardsOf } from '../../generate/corpus/hazards.ts';
import { leastPassing } from '../shrinking/shrink-list.ts';

/** `untried`: the message would be invalid, or the time for tries is up. */
export type TryResult = 'fails' | 'passes' | 'untried';
type Try = (value: Json) => Promise<TryResult>;

const MOST_CHARACTERS = 8;

/** Limits in code are mostly round numbers, so these are tried before the numbers between them. */
const ROUND_NUMBERS = [
  ...Array.from({ length: 16 }, (_, power) => 10 ** power),
  ...[7, 8, 15, 16, 31, 32].map((power) => 2 ** power),
].flatMap((number) => [number - 1, number, 1 - number, -number]);

/** The fault shows with `value`, and not with `sound`. */
export async function conditionOn(value: Json, sound: Json | undefined, attempt: Try): Promise<string> {
  const usual = sound === undefined ? [] : hazardsOf(sound);
  const hazard = hazardsOf(value).find((name) => !usual.includes(name));
  let condition: string | undefined;
  if (isNumber(value) && isNumber(sound)) condition = await onNumber(value, toDouble(sound), hazard, attempt);
  if (typeof value === 'string' && typeof sound === 'string')
    condition = await onText(value, sound, hazard, attempt);
  if (Array.isArray(value) && Array.isArray(sound) && !hazard && value.length > sound.length) {
    const most = await lastPassing(0, value.length, (length) => attempt(value.slice(0, length)));
    if (most > 0) condition = `items > ${most}`;
  }
  return condition ?? hazard ?? `= ${stringifyJson(value)}`;
}

async function onNumber(
  value: JsonNumber,
  sound: number,
  hazard: string | undefined,
  attempt: Try,
): Promise<string | undefined> {
  const number = toDouble(value);
  const away = number > sound ? 1 : -1;
  const operator = away > 0 ? '>' : '<';
  const [from, whole] = [away * Math.floor(away * sound), away * Math.ceil(away * number)];
  const to = Math.max(-Number.MAX_SAFE_INTEGER, Math.min(Number.MAX_SAFE_INTEGER, whole));
  if (to !== whole) {
    if ((await attempt(to)) === 'passes') return hazard ?? `${operator} ${to}`;
  } else if (whole !== number) {
    if ((await attempt(whole)) === 'passes') return hazard ?? 'fraction';
  } else if ((await attempt(whole + away)) === 'passes') return undefined;
  const limit = await lastPassing(from, to, attempt);
  // A schema's own limit is often the one value that fails, and a hazard may name that value.
  return limit + away === number && hazard && (await attempt(number + away)) === 'untried'
    ? hazard
    : `${operator} ${limit}`;
}

async function onText(
  text: string,
  sound: string,
  hazard: string | undefined,
  attempt: Try,
): Promise<string | undefined> {
  const characters = Array.from(text);
  const ofLength = (length: number): Promise<TryResult> => attempt('a'.repeat(length));
  if (characters.length > sound.length && (await ofLength(characters.length)) === 'fails')
    return hazard === 'long-line' && (await ofLength(16_000)) === 'passes'
      ? hazard
      : `length > ${await lastPassing(sound.length, characters.length, ofLength)}`;
  if (/\P{ASCII}/u.test(text) && (await attempt(`${sound}é`)) === 'fails') return 'non-ascii';
  const marks = [...new Set(characters)].filter((each) => /[^a-z\d]/i.test(each)).slice(0, MOST_CHARACTERS);
  // Some marks matter only with the character after them, as in CRLF or an escape.
  const pairs = marks.map((mark) => characters.slice(characters.indexOf(mark)).slice(0, 2).join(''));
  for (const mark of new Set([...marks, ...pairs])) {
    const marked = `${sound}${mark}${sound}`;
    if ((await attempt(marked)) !== 'fails') continue;
    const isNamed = /[^ -~]/.test(mark) && hazardsOf(marked).some((name) => name === hazard);
    return isNamed ? hazard : `contains ${JSON.stringify(mark)}`;
  }
  return undefined;
}

/** The last integer that is known to pass, on the way from one that passes to one that fails. */
async function lastPassing(
  passing: number,
  failing: number,
  attempt: (number: number) => Promise<TryResult>,
): Promise<number> {
  const step = Math.sign(failing - passing);
  const stops = async (number: number): Promise<boolean> => (await attempt(number)) !== 'passes';
  const marks = [
    passing,
    ...ROUND_NUMBERS.filter((each) => (each - passing) * step > 0 && (failing - each) * step > 0),
    failing,
  ].sort((left, right) => (left - right) * step);
  const first = await leastPassing(1, marks.length - 1, (index) => stops(marks[index] as number));
  let [low, high] = [marks[first - 1], marks[first]] as [number, number];
  for (let next = low + step; next !== high && next !== low; next = low + Math.trunc((high - low) / 2)) {
    if (await stops(next)) high = next;
    else low = next;
  }
  return low;
}
