import { isIntegerLiteral, literalOf, numberFrom, toDouble } from '../../core/json/number.ts';
import type { JsonNumber } from '../../core/json/value.ts';

const HOST =
  /(?<=:\/\/)[^\s/?#"']+|(?<![\w-])(?:[\w-]+\.)+[a-z][\w-]+|(?:\d+\.){3}\d+|[\da-f:]*::[\da-f:]+/gi;
const DAY_MS = 86_400_000;

/** The sum, with every digit of an integer, and without the rounding error of a fraction. */
export function plus(number: JsonNumber, step: number): JsonNumber {
  if (step === 0) return number;
  if (isIntegerLiteral(number) && Number.isInteger(step))
    return numberFrom(String(BigInt(literalOf(number)) + BigInt(step)));
  return Number((toDouble(number) + step).toPrecision(15));
}

/** The doubles just below and just above. Zero has none worth sending, since many readers flush them to zero. */
export function nextDoubles(number: JsonNumber): number[] {
  if (toDouble(number) === 0) return [];
  const [bits = 0n] = new BigInt64Array(Float64Array.of(toDouble(number)).buffer);
  return [...new Float64Array(BigInt64Array.of(bits - 1n, bits + 1n).buffer)].filter(Number.isFinite);
}

/** For a date, the days before and after. For a date and time, the seconds and the milliseconds. */
export function adjacentTimes(text: string): string[] {
  const ms = /^\d{4}-\d\d-\d\d(T.+(Z|[+-]\d\d:\d\d))?$/.test(text) ? Date.parse(text) : Number.NaN;
  if (Number.isNaN(ms)) return [];
  const after = (step: number): string => new Date(ms + step).toISOString().replace('.000Z', 'Z');
  return text.includes('T')
    ? [-1000, 1000, -1, 1].map(after)
    : [-DAY_MS, DAY_MS].map((step) => after(step).slice(0, text.length));
}

/** Texts that a careless comparison takes for this one. */
export function nearMissesOf(text: string): string[] {
  return variationsOf(text, [
    text.toUpperCase(),
    text.toLowerCase(),
    `${text}x`,
    `${text}-x`,
    `x${text}`,
    withoutLast(text),
    ` ${text}`,
    `${withoutLast(text)}x`,
  ]);
}

/** The text with a part missing, empty or repeated, for a stage that splits it at its punctuation. */
export function misshapen(text: string): string[] {
  const marks = [...new Set(text.match(/[ -/:-@[-`{-~\t]/g))].slice(0, 3);
  return variationsOf(
    text,
    marks.flatMap((mark) => {
      const [first, last] = [text.indexOf(mark), text.lastIndexOf(mark)];
      return [
        text.slice(0, last),
        text.slice(0, last + 1),
        text.slice(0, first) + mark + text.slice(first),
        text + text.slice(last),
      ];
    }),
  );
}

/** The text with `mark` in each of its words in turn, from the last to the first, and then at its end and its start. */
export function withMark(text: string, mark: string): string[] {
  const middles = [...text.matchAll(/[a-z\d]{2,}/gi)].map((word) => word.index + (word[0].length >> 1));
  return variationsOf(
    text,
    [...middles.reverse(), text.length, 0].map((at) => text.slice(0, at) + mark + text.slice(at)),
  );
}

/** What may be a host name or an IP address in a text. */
export function hostsIn(text: string): string[] {
  return text.toLowerCase().match(HOST) ?? [];
}

/** A stage may call a host that a message names, so no variation may name a new one. */
export function variationsOf(text: string, candidates: string[]): string[] {
  const hosts = hostsIn(text);
  return [...new Set(candidates)].filter(
    (each) => each !== text && hostsIn(each).every((host) => hosts.includes(host)),
  );
}

function withoutLast(text: string): string {
  return [...text].slice(0, -1).join('');
}
