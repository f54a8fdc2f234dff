// The Common Expression Language (CEL) as rules speak it: the standard, and what JSON messages need beside it.
import { createRequire } from 'node:module';
import type * as Cel from '@bufbuild/cel';
import type { Json } from '../../core/json/value.ts';
import { contentOf, jsonIn } from '../schema/content.ts';
import { toCel } from './cel-values.ts';

type Library = typeof Cel;
export type Expression = ReturnType<Library['parse']>['expr'];
type Arithmetic = (left: never, right: never) => unknown;

let loaded: { library: Library; env: Cel.CelEnv } | undefined;

/** The library takes a tenth of a second to load, which only a contract with rules should pay. */
export function cel(): { library: Library; env: Cel.CelEnv } {
  if (loaded) return loaded;
  const require = createRequire(import.meta.url);
  const library: Library = require('@bufbuild/cel');
  const { strings } = require('@bufbuild/cel/ext');
  const funcs = [...strings, ...numbers(library), ...times(library), ...payloads(library)];
  loaded = { library, env: library.celEnv({ funcs }) };
  return loaded;
}

const OPERATORS: Record<string, Arithmetic> = {
  '_+_': (left: number, right: number) => left + right,
  '_-_': (left: number, right: number) => left - right,
  '_*_': (left: number, right: number) => left * right,
  '_/_': (left: number, right: number) => left / right,
  '_%_': (left: number, right: number) => left % right,
};

const byValue = (left: number, right: number): number => Number(left - right);

const ROUNDINGS: Record<string, (number: number) => number> = {
  'math.floor': Math.floor,
  'math.ceil': Math.ceil,
  'math.trunc': Math.trunc,
  'math.round': (number) => Math.sign(number) * Math.round(Math.abs(number)),
};

/** JSON has one kind of number and no limit on integers, so integers never overflow, and they mix with doubles. */
function numbers({ celEnv, celFunc, CelScalar }: Library): Cel.CelFunc[] {
  const { INT, DOUBLE, DYN, BOOL } = CelScalar;
  const standard = celEnv().funcs;
  // A stage in JavaScript prints a large double as an integer, whose last digits are only padding.
  const alike = (value: Cel.CelValue, other: Cel.CelValue): Cel.CelValue =>
    typeof value === 'bigint' && typeof other === 'number' ? Number(value) : value;
  const pairs = [
    [INT, INT, INT],
    [INT, DOUBLE, DOUBLE],
    [DOUBLE, INT, DOUBLE],
    [DOUBLE, DOUBLE, DOUBLE],
  ] as const;
  const onPairs = (name: string, operate: Arithmetic): Cel.CelFunc[] =>
    pairs.map(([left, right, result]) =>
      celFunc(
        name,
        [left, right],
        result,
        (a, b) => operate(alike(a, b) as never, alike(b, a) as never) as never,
      ),
    );
  return [
    ...Object.entries(OPERATORS).flatMap(([name, operate]) => onPairs(name, operate)),
    ...onPairs('math.least', (...both) => both.sort(byValue)[0]),
    ...onPairs('math.greatest', (...both) => both.sort(byValue)[1]),
    ...['_==_', '_!=_'].map((name) =>
      celFunc(
        name,
        [DYN, DYN],
        BOOL,
        (a, b) => standard.find(name)?.call(0, undefined, [alike(a, b), alike(b, a)]) as boolean,
      ),
    ),
    ...Object.entries(ROUNDINGS).flatMap(([name, round]) => [
      celFunc(name, [DOUBLE], DOUBLE, round),
      celFunc(name, [INT], INT, (whole) => whole),
    ]),
    celFunc('-_', [INT], INT, (whole) => -whole),
    celFunc('math.abs', [INT], INT, (whole) => (whole < 0n ? -whole : whole)),
    celFunc('math.abs', [DOUBLE], DOUBLE, Math.abs),
  ];
}

const DAY_MS = 86_400_000;
const DATE_PARTS: Record<string, (date: Date) => number> = {
  getFullYear: (date) => date.getUTCFullYear(),
  getMonth: (date) => date.getUTCMonth(),
  getDate: (date) => date.getUTCDate(),
  getDayOfMonth: (date) => date.getUTCDate() - 1,
  getDayOfWeek: (date) => date.getUTCDay(),
  getDayOfYear: (date) => Math.round((date.getTime() - new Date(date).setUTCMonth(0, 1)) / DAY_MS),
  getHours: (date) => date.getUTCHours(),
  getMinutes: (date) => date.getUTCMinutes(),
  getSeconds: (date) => date.getUTCSeconds(),
  getMilliseconds: (date) => date.getUTCMilliseconds(),
};

/**
 * Replaces two parts of the library that depart from the standard. It reads `timestamp(int)` as milliseconds, and it takes
 * a date apart in the machine's own time zone, which is wrong around summer time and before the year 100.
 */
function times({ celEnv, celFunc, celMethod, CelScalar }: Library): Cel.CelFunc[] {
  const { INT, DOUBLE, STRING } = CelScalar;
  const standard = celEnv().funcs.find('timestamp');
  const TIMESTAMP = [...(standard ?? [])][0]?.result as Cel.CelObjectType;
  const parsed = (text: string): never => standard?.call(0, undefined, [text]) as never;
  const fromSeconds = (seconds: bigint | number): never =>
    parsed(new Date(Math.round(Number(seconds) * 1000)).toISOString());
  return [
    celFunc('timestamp', [INT], TIMESTAMP, fromSeconds),
    celFunc('timestamp', [DOUBLE], TIMESTAMP, fromSeconds),
    // RFC 3339 allows a small "t" and "z", and any number of digits after the point.
    celFunc('timestamp', [STRING], TIMESTAMP, (text) =>
      parsed(
        text
          .toUpperCase()
          .replace(' ', 'T')
          .replace(/(\.\d{9})\d+/, '$1'),
      ),
    ),
    ...Object.entries(DATE_PARTS).flatMap(([name, partOf]) => {
      function part(this: { message: object }, zone = '+00:00'): bigint {
        const { seconds, nanos } = this.message as { seconds: bigint; nanos: number };
        const ms = Number(seconds) * 1000 + Math.floor(nanos / 1e6);
        return BigInt(partOf(new Date(ms + offsetMs(zone, ms))));
      }
      return [celMethod(name, TIMESTAMP, [], INT, part), celMethod(name, TIMESTAMP, [STRING], INT, part)];
    }),
  ];
}

/** `zone` is an offset such as "+02:00", or a name such as "Europe/Oslo". */
function offsetMs(zone: string, at: number): number {
  const text = /^[+-]?\d/.test(zone)
    ? zone
    : new Date(at).toLocaleString('en', { timeZone: zone, timeZoneName: 'longOffset' }).split('GMT')[1];
  const [hours = 0, minutes = 0, seconds = 0] = (text?.match(/\d+/g) ?? []).map(Number);
  return (text?.startsWith('-') ? -1000 : 1000) * (hours * 3600 + minutes * 60 + seconds);
}

function payloads({ celFunc, CelScalar }: Library): Cel.CelFunc[] {
  const { STRING, BYTES, DYN } = CelScalar;
  const found = (value: Json | undefined): Cel.CelInput => {
    if (value === undefined) throw new Error('json() was given something that holds no JSON');
    return toCel(value);
  };
  return [
    celFunc('json', [STRING], DYN, (text) => found(contentOf({}, text))),
    celFunc('json', [BYTES], DYN, (bytes) => found(jsonIn(Buffer.from(bytes)))),
    celFunc('base64.decode', [STRING], BYTES, (text) => Buffer.from(text, 'base64')),
    celFunc('base64.encode', [BYTES], STRING, (bytes) => Buffer.from(bytes).toString('base64')),
  ];
}
