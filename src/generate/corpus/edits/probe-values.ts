import type { HazardName } from '../../../contract/promises/names.ts';
import { escapeNonAscii } from '../../../core/json/stringify.ts';
import { ExactNumber, type Json } from '../../../core/json/value.ts';
import { escaped, type Spelling } from '../spelling.ts';

/** A value worth trying wherever it is allowed. */
export interface ProbeValue {
  /** The name of its hazard, or a few words. */
  what: string;
  /** Its position among the probe values with the same `what`. Rank 0 matters most. */
  rank: number;
  value: Json;
  hazard?: HazardName;
  spelling?: Spelling;
  /** Set where the key, and not the value, is what is being tested. */
  key?: string;
  /** Whether one message tries it in many fields at once, even in those that the stage reads. */
  isShared?: boolean;
}

const exact = (literal: string): Json => new ExactNumber(literal);
const nested = (wrap: (inner: Json) => Json): Json => Array.from({ length: 50 }).reduce<Json>(wrap, 'core');

function hazard(name: HazardName, ...values: Json[]): ProbeValue[] {
  return values.map((value, rank) => ({ what: name, rank, value, hazard: name }));
}

function ordinary(what: string, ...values: Json[]): ProbeValue[] {
  return values.map((value, rank) => ({ what, rank, value }));
}

function spelt(spelling: Spelling, probes: ProbeValue[], firstRank = 0): ProbeValue[] {
  return probes.map((probe) => ({ ...probe, spelling, rank: probe.rank + firstRank }));
}

function shared(probes: ProbeValue[]): ProbeValue[] {
  return probes.map((probe) => ({ ...probe, isShared: true }));
}

function keyed(probes: ProbeValue[], ...keys: string[]): ProbeValue[] {
  return probes.map((probe, index) => ({ ...probe, key: keys[index] }));
}

const ODD_KEYS = ['a/b', 'two words', '', 'clé', 'constructor', '404', 'a~1b', 'say "x"', 'a[0]', 'toString'];

export const VALUE_PROBES: ProbeValue[] = [
  ...hazard(
    'int64',
    ...['9007199254740993', '9223372036854775807', '-9223372036854775808', '-9007199254740993'].map(exact),
  ),
  ...hazard('float17', 0.30000000000000004, 123456.78901234567, -1.2345678901234566e-7),
  ...hazard('empty-object', {}),
  ...hazard('empty-array', []),
  ...hazard('null', null),
  ...hazard('false', false),
  ...hazard('zero', 0),
  ...hazard('empty-string', ''),
  ...hazard('index-keys', { 0: 'first', 1: 'second' }),
  ...hazard('unsorted-array', [2, 3, 1], ['pear', 'plum', 'apple']),
  ...hazard('padded-text', '  padded  text ', '\ttabbed\n', ' '),
  ...hazard('digit-string', '12345', '007', '1.50', '1e3', '0', '12345678901234567890'),
  ...hazard(
    'date-time',
    '2024-03-05T12:34:56+02:00',
    '2024-03-05T12:34:56.120Z',
    '2024-03-05T12:34:56.123456789Z',
    '2024-02-29T23:59:59.000+00:00',
    '2024-03-05T12:34:56Z',
    '1969-12-31T00:00:00-08:00',
    '2024-03-05 12:34:56',
    '2024-03-05',
  ),
  ...shared(hazard('before-1970', '1601-01-01T00:00:00Z')),
  ...shared(hazard('after-2038', '9999-12-31T23:59:59Z')),
  ...shared(hazard('keyword-string', 'NA')),
  ...hazard('decomposed-accents', 'cafe\u0301 A\u030a', 'e\u0301'),
  ...hazard('emoji', 'ok 😀 👩‍👩‍👧 🇳🇴', '😀'),
  ...hazard('line-separator', 'one\u2028two', 'one\u2029two\u0085three'),
  ...spelt(escapeNonAscii, hazard('line-separator', 'one\u2028two'), 2),
  ...hazard('nul', 'before\0after', 'a\0'),
  ...hazard('html-characters', '<a href=/x>b & c</a> &amp;', 'https://example.com/a?b=1&c=2', '<&>'),
  ...spelt(escaped, hazard('escapes', 'café 𝄞 a/b', 'é/', 'https://example.com/a/b')),
  ...hazard(
    'deep-nesting',
    nested((inner) => ({ inner })),
    nested((inner) => [inner]),
  ),

  ...ordinary('a negative number', -1, -273.15),
  ...ordinary('a fraction', 0.5, 19.99, 1234.56789, 1.5e-7),
  ...ordinary('a 32-bit edge', 2 ** 31, 2 ** 31 - 1, -(2 ** 31) - 1, 2 ** 32, 2 ** 24 + 1),
  ...ordinary('a large number', 1_700_000_000_123, Number.MAX_SAFE_INTEGER, 1_000_000),
  ...ordinary('one', 1),
  ...ordinary('true', true),
  ...ordinary(
    'long text',
    'many words, '.repeat(25).concat('end'),
    'many more words, '.repeat(300).concat('end'),
  ),
  ...ordinary(
    'mixed case',
    'MiXed Case',
    'UP',
    'https://Example.com/Mixed/Case',
    'Mixed.Case@Example.com',
    '0A1B2C3D-7A1C-4E2B-9D3F-0A1B2C3D4E5F',
  ),
  ...ordinary('quotes', `say "hi", it's {so}: [1]`, '{"a":1}'),
  ...ordinary('backslashes', 'C:\\new\\table \\u0041 \\'),
  ...ordinary('control characters', 'one\ntwo\r\nthree\tfour', 'a\u001b[0m\u007fb'),
  ...ordinary('percent signs', '100% %s %d a+b %20', 'https://example.com/a%20b+c?q=%2F#part'),
  ...ordinary('shell characters', 'a  $HOME $& $1 * ; b'),
  ...ordinary('non-ASCII text', 'Zoë Straße İ Ж 日本語', 'é', 'a\u00a0b\ufeffc\ufffdd'),
  ...ordinary('repeated items', ['a', 'a', 'b'], [1, 1]),
  ...ordinary('mixed items', [1, 'two', true, { three: 3 }], [1, 2.5], [{ a: 1 }, { b: 2 }], [[1, 2], [3]]),
  ...ordinary('one item', ['only'], [['inner']]),
  ...ordinary(
    'many items',
    Array.from({ length: 150 }, (_, index) => index + 1),
  ),
  ...ordinary('many keys', Object.fromEntries(Array.from({ length: 150 }, (_, index) => [`k${index}`, 'v']))),
  ...hazard('null', [null, null], ['a', null]).map((probe) => ({ ...probe, rank: probe.rank + 1 })),
];

/** For fields that a stage reads: likely thresholds, where `>` and `>=` differ, and the limits of 8 and 16 bits. */
export const ROUND_NUMBERS: ProbeValue[] = ordinary(
  'a round number',
  100,
  10,
  1000,
  255,
  256,
  50,
  10_000,
  65_536,
);

/** Under `numbers: exact`. */
export const EXACT_PROBES: ProbeValue[] = hazard(
  'float17',
  ...['0.12345678901234567890123', '1234567890.12345678901234', '19.990000000000000001'].map(exact),
).map((probe) => ({ ...probe, rank: probe.rank + 3 }));

export const KEY_PROBES: ProbeValue[] = [
  ...keyed(hazard('proto-key', { polluted: true }, 'text'), '__proto__', '__proto__'),
  ...keyed(hazard('mixed-case-keys', 'text', { name: 1, Name: 2, NAME: 3 }), 'MixedCase_keyID', 'camelCase'),
  ...keyed(hazard('reserved-keys', { env: 'test' }), 'tags'),
  ...keyed(hazard('dotted-keys', 'text', { a: { b: 1 }, 'a.b': 2 }), 'a.b', 'flattened'),
  ...keyed(ordinary('an odd key', ...ODD_KEYS.map(() => 'text')), ...ODD_KEYS),
];

/** For fields whose pattern refuses the values above: a character to insert into one of the field's own values. */
export const MARKS: Partial<Record<HazardName, string>> = {
  'padded-text': ' ',
  'decomposed-accents': 'e\u0301',
  emoji: '😀',
  'line-separator': '\u2028',
  nul: '\0',
  'html-characters': '&',
};
