import assert from 'node:assert/strict';
import { test } from 'node:test';
import { corpusOf } from '../../src/generate/corpus/corpus.ts';
import { contractOf } from './contracts.ts';

const objectOf = (properties: object, required = Object.keys(properties)) => ({
  type: 'object',
  required,
  properties,
});
const input = objectOf({
  at: { type: 'string', format: 'date-time' },
  day: { type: 'string', format: 'date' },
  local: { type: 'string', pattern: '^\\d{4}/\\d\\d/\\d\\d \\d\\d:\\d\\d:\\d\\d$' },
  country: { type: 'string', pattern: '^[A-Z]{2}$' },
  span: { type: 'integer', format: 'uint64' },
  level: { type: 'integer', format: 'uint8' },
  line: { type: 'string' },
  user: objectOf({ name: { type: 'string' } }),
});
const example = {
  at: '2024-03-05T10:00:00Z',
  day: '2024-03-05',
  local: '2024/03/05 10:00:00',
  country: 'FR',
  span: 1,
  level: 2,
  line: 'from=a.example size=12',
  user: { name: 'Ada' },
};
const sentWith = (keys: object = {}) =>
  corpusOf(contractOf({ input, ...keys }, [example]), 1).messages.map(({ value }) => value);
const sent = sentWith();
const textsAt = (key: string, among = sent) =>
  among.map((value) => String(value[key]?.literal ?? value[key]));

for (const [key, wanted] of Object.entries({
  at: [
    '0001-01-01T00:00:00Z',
    '9999-12-31T23:59:59Z',
    '2024-01-01T00:15:00+05:45',
    '2023-12-31T23:59:59.05Z',
  ],
  day: ['1601-01-01', '2000-02-29', '2024-12-31'],
  local: ['2024/03/10 02:30:00'],
  country: ['NA', 'NO'],
  span: ['9223372036854775808', '18446744073709551615'],
  level: ['128', '255'],
  line: [
    'None',
    '0E8',
    '12E',
    '007.50',
    'from=a.example size=',
    'from=a.example  size=12',
    'FROM=A.EXAMPLE SIZE=12',
  ],
}))
  test(`/${key} gets ${wanted.join(', ')}`, () => {
    assert.deepEqual(
      wanted.filter((text) => !textsAt(key).includes(text)),
      [],
    );
  });

test('the format of an integer bounds it', () => {
  assert.deepEqual(
    sent.filter(({ level }) => !(level >= 0 && level <= 255)),
    [],
  );
});

test('unknown keys are reserved names, and collide once flattened', () => {
  assert.ok(sent.some(({ tags, _id }) => tags === 'text' && _id === 'text'));
  assert.ok(sent.some((value) => value.extra?.kind && value['extra.kind']));
  assert.ok(sent.some((value) => value.user.name && value['user.name']));
});

test('each kind has a waiver, and the older waivers cover their own', () => {
  const waive = { int64: 'x', 'keyword-string': 'x', 'reserved-keys': 'x', 'dotted-keys': 'x' };
  const tame = sentWith({ waive: { ...waive, 'date-time': 'x' } });
  const noEras = sentWith({ waive: { 'before-1970': 'x', 'after-2038': 'x' } });
  assert.doesNotMatch(
    JSON.stringify(tame),
    /"(NA|None|tags|_id|\w+\.(kind|name|b))"|\d{19}(?<!7890)"|(1601|9999)-01/,
  );
  assert.ok(textsAt('day', noEras).every((day) => day >= '1970' && day < '2038'));
  assert.ok(textsAt('day', noEras).includes('2000-02-29'));
});

test('personal data gets no near misses', () => {
  assert.ok(!textsAt('line', sentWith({ redact: ['/user/name'] })).includes('from=a.example size='));
});

test('each pair of choices is in some message', () => {
  const keys = ['a', 'b', 'c', 'd', 'e'];
  const choices = {
    a: [1, 2, 3, 4, 5],
    b: [1, 2, 3, 4],
    c: [true, false],
    d: [1, 2, 3, undefined],
    e: [1, 2, 3],
  };
  const properties = Object.fromEntries(
    keys.map((key) => [key, { enum: choices[key].filter((each) => each !== undefined) }]),
  );
  const { messages } = corpusOf(contractOf({ input: objectOf(properties, ['a', 'b', 'c', 'e']) }), 1);
  const rows = messages
    .filter(({ origin }) => origin.startsWith('choices together'))
    .map(({ value }) => value);
  assert.ok(rows.length < 40, String(rows.length));
  for (const [at, one] of keys.entries())
    for (const other of keys.slice(at + 1)) {
      const pairs = new Set(rows.map((row) => `${row[one]} ${row[other]}`));
      assert.equal(pairs.size, choices[one].length * choices[other].length, `${one} and ${other}`);
    }
});

const valuesOf = (schema: object, examples: unknown[] = [], seed = 1) =>
  corpusOf(
    contractOf(
      { input: objectOf({ it: schema }) },
      examples.map((it) => ({ it })),
    ),
    seed,
  ).messages.map(({ value }) => value.it);

test('every twenty-fifth of a bounded range gets a number', () => {
  const numbers = valuesOf({ type: 'integer', minimum: 0, maximum: 100_000 });
  for (let from = 0; from < 100_000; from += 4000)
    assert.ok(
      numbers.some((number) => number > from && number < from + 4000),
      String(from),
    );
});

test('a field whose examples are Unix times gets the calendar in their unit', () => {
  const times = valuesOf({ type: 'integer' }, [1_700_000_000_123]);
  for (const moment of ['2000-02-29T12:00:00Z', '2023-12-31T23:59:59.007Z'])
    assert.ok(times.includes(Date.parse(moment)), moment);
});

test('a pattern gets its parts empty and repeated, and awkward characters where it takes them', () => {
  const lines = valuesOf({ type: 'string', pattern: '^[a-z]+="[^"]*"( [a-z]+="[^"]*")*$' }, ['user="anna"']);
  for (const form of [/="" [a-z]/, /^([a-z]+="[^"]*" ){2}/, /^user="an na"$/, /^user="an=na"$/])
    assert.ok(
      lines.some((line) => form.test(line)),
      String(form),
    );
});

test('no variant of an address names another host', () => {
  const addresses = valuesOf({ type: 'string', pattern: '^https://[a-z.]+/[a-z]*$' }, [
    'https://shop.example/cart',
  ]);
  const hosts = new Set(
    addresses.map((address) => address.split('/')[2]).filter((host) => /\w\.\w\w/.test(host)),
  );
  assert.deepEqual(
    [...hosts].filter((host) => !/(^|\.)example(\.com)?$/.test(host)),
    [],
  );
});

test('keys that differ only in case or punctuation meet, in nested objects and in maps too', () => {
  assert.ok(sent.some((value) => value.extra_ref && value.Extra_Ref && value.user.EXTRA_REF));
  const maps = valuesOf({ type: 'object', additionalProperties: { type: 'integer' } });
  assert.ok(maps.some((map) => map.extra_kind && map['extra-kind']));
});
