import type { Contract } from '../../contract/contract.ts';
import { HAZARD_NAMES, type HazardName } from '../../contract/promises/names.ts';
import { memo } from '../../core/json/memo.ts';
import { compareNumbers, isIntegerLiteral, toDecimal, toDouble } from '../../core/json/number.ts';
import { canonical } from '../../core/json/stringify.ts';
import { isNumber, isObject, type Json, members } from '../../core/json/value.ts';
import { declaredIn } from '../values/declared.ts';

/** Past this, a line no longer fits the 64 KB buffers that many line readers start with. */
export const LONG_LINE_BYTES = 60_000;
const DEEP = 20;
const DIGITS_OF_ANY_DOUBLE = 15;

/** Words that readers of CSV, YAML or SQL take for a missing value, a boolean or a number. */
export const KEYWORDS = [
  ...['NA', 'null', 'N/A', 'NULL', 'None', 'nil', 'undefined', '\\N', '-', 'NaN', 'nan', 'Infinity'],
  ...['true', 'False', 'no', 'NO', 'on'],
];
/** Names that log shippers, search engines and databases keep for themselves. */
export const RESERVED_KEYS = [
  ...['tags', '@timestamp', '@version', '@metadata', 'type', 'host', 'message', 'timestamp', 'time', 'level'],
  ...['_id', '_index', '_type', '_source', '$ref', 'index', 'key', 'class', 'self', 'length'],
];
const DATE = /^\d{4}([-/])\d\d\1\d\d([T ]\d\d:\d\d|$)/i;
/** Most texts are like this, and are a case of no hazard unless they are a keyword. */
const UNREMARKABLE = /^[a-z][\w:/.{}?=@#,+-]{0,999}$/i;

const date = (isInEra: (year: number) => boolean) => (value: Json) =>
  typeof value === 'string' && DATE.test(value) && isInEra(Number(value.slice(0, 4)));
const text = (pattern: RegExp) => (value: Json) => typeof value === 'string' && pattern.test(value);

/** The hazards that show in a value. `escapes` and `invalid-utf8` show only in bytes. */
const IN_VALUE: Partial<Record<HazardName, (value: Json) => boolean>> = {
  int64: (value) => isNumber(value) && isIntegerLiteral(value) && !Number.isSafeInteger(toDouble(value)),
  float17: (value) =>
    isNumber(value) &&
    !isIntegerLiteral(value) &&
    String(toDecimal(value).digits).replace('-', '').length > DIGITS_OF_ANY_DOUBLE,
  'empty-object': (value) => isObject(value) && Object.keys(value).length === 0,
  'empty-array': (value) => Array.isArray(value) && value.length === 0,
  null: (value) => value === null,
  false: (value) => value === false,
  zero: (value) => value === 0,
  'empty-string': (value) => value === '',
  'index-keys': (value) =>
    isObject(value) &&
    Object.hasOwn(value, '0') &&
    Object.keys(value).every((key, index) => key === String(index)),
  'unsorted-array': (value) =>
    Array.isArray(value) &&
    value.some((item, index) => index > 0 && compareItems(value[index - 1] as Json, item) > 0),
  'padded-text': text(/^\s|\s$/),
  'digit-string': text(/^[+-]?((\d+(_\d{3})*(\.\d+)?|\.\d+)(e[+-]?\d+)?|0x[\da-f]+)$/i),
  'keyword-string': (value) => typeof value === 'string' && KEYWORDS.includes(value),
  'before-1970': date((year) => year < 1970),
  'after-2038': date((year) => year >= 2038),
  'date-time': text(DATE),
  'decomposed-accents': text(/[\u0300-\u036f]/),
  emoji: text(/[\u2600-\u27bf\ud800-\udbff]/),
  'line-separator': text(/[\u0085\u2028\u2029]/),
  nul: (value) => typeof value === 'string' && value.includes('\0'),
  // `/` is left out, or every URL would be a hazard.
  'html-characters': text(/[<>&]/),
  'long-line': (value) =>
    typeof value === 'string' &&
    value.length > LONG_LINE_BYTES / 4 &&
    Buffer.byteLength(value) > LONG_LINE_BYTES,
  'deep-nesting': (value) => isDeeperThan(value, DEEP),
};
const VALUE_TESTS = Object.entries(IN_VALUE) as [HazardName, (value: Json) => boolean][];

export function compareItems(left: Json, right: Json): number {
  if (isNumber(left) && isNumber(right)) return compareNumbers(left, right);
  const [a, b] = [left, right].map((item) => (typeof item === 'string' ? item : canonical(item))) as [
    string,
    string,
  ];
  return a < b ? -1 : Number(a > b);
}

function isDeeperThan(value: Json, depth: number): boolean {
  if (typeof value !== 'object' || value === null || isNumber(value)) return false;
  return depth === 0 || Object.values(value).some((child) => isDeeperThan(child, depth - 1));
}

/** The hazards of which this value itself is a case. */
export function hazardsOf(value: Json): HazardName[] {
  const names: HazardName[] = [];
  if (typeof value === 'string' && UNREMARKABLE.test(value) && !KEYWORDS.includes(value)) return names;
  for (const [name, test] of VALUE_TESTS) if (test(value)) names.push(name);
  return names;
}

/** The hazards in a value, at any depth. `date-time` is left out, since even the plainest message may need one. */
export function hazardsWithin(value: Json): HazardName[] {
  const own = hazardsOf(value).filter((name) => name !== 'date-time');
  return [...own, ...members(value).flatMap(([, child]) => hazardsWithin(child))];
}

/** A key that the contract names anywhere is no hazard, so that a waiver cannot excuse damage to a known field. */
export function hazardsOfKey(contract: Contract, key: string | undefined): HazardName[] {
  if (key === '__proto__') return ['proto-key'];
  if (key === undefined || namesOf(contract).has(key) || /^\d+$/.test(key)) return [];
  const names: HazardName[] = [];
  if (/\p{Lu}/u.test(key)) names.push('mixed-case-keys');
  if (RESERVED_KEYS.includes(key)) names.push('reserved-keys');
  if (key.includes('.')) names.push('dotted-keys');
  return declaredIn(contract.input).hasMaps ? names : [...names, 'unknown-fields'];
}

export const namesOf = memo(
  ({ input, when, keeps, id = [], reads = [], carries }: Contract) =>
    new Set([
      ...[input, when, keeps].flatMap((schema) => [...declaredIn(schema).names]),
      ...[...id, ...reads, ...carries.map(({ from }) => from)].flat(),
    ]),
);

export const waivedHazards = memo((contract: Contract): HazardName[] =>
  HAZARD_NAMES.filter(
    (name) => contract.inapplicable?.[name] || contract.waivers.some((waiver) => waiver.name === name),
  ),
);

/** The waived hazards of which this value, under this key, is a case. */
export function waivedCases(contract: Contract, value: Json, key?: string): HazardName[] {
  const waived = waivedHazards(contract);
  if (waived.length === 0) return waived;
  const ofKey = hazardsOfKey(contract, key);
  return waived.filter((name) => ofKey.includes(name) || IN_VALUE[name]?.(value));
}

/** The waived hazards in a value, at any depth. */
export function waivedWithin(contract: Contract, value: Json, key?: string): HazardName[] {
  const found: HazardName[] = [];
  function visit(part: Json, name: string | undefined): void {
    found.push(...waivedCases(contract, part, name));
    for (const [childName, child] of members(part)) visit(child, childName);
  }
  if (waivedHazards(contract).length > 0) visit(value, key);
  return found;
}

/**
 * Whether this value, under this key, is a case of a hazard that the contract waives. An array that loses an item
 * differs as a whole, so one that holds a waived item counts too.
 */
export function isWaivedHazard(contract: Contract, value: Json, key: string | undefined): boolean {
  if (waivedCases(contract, value, key).length > 0) return true;
  return Array.isArray(value) && value.some((item) => waivedCases(contract, item).length > 0);
}
