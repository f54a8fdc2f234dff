// Each fast path is held to the plain one.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { accepts, acceptsDoubles } from '../../src/contract/schema/validator.ts';
import { same } from '../../src/core/json/differences.ts';
import { LineSplitter } from '../../src/core/json/lines.ts';
import { parseJson, parseJsonDocuments, tryParseJson } from '../../src/core/json/parse.ts';
import { parsePointer } from '../../src/core/json/pointer.ts';
import { escapeNonAscii, stringifyJson } from '../../src/core/json/stringify.ts';
import { messageFromBytes } from '../../src/core/message.ts';
import { ByteSameness, freeTreeOf } from '../../src/tools/replay/byte-sameness.ts';
import { outline } from '../../src/tools/replay/outline.ts';
import { quickConformity } from '../../src/tools/replay/quick-conformity.ts';
import { EVERYDAY } from '../../src/tools/replay/scalar-outlines.ts';
import { seeded } from '../support/fuzz.ts';

const key = fc.constantFrom('a', 'b', 'w', 'é', 'q"');
const scalar = fc.constantFrom(
  '1',
  '1.0',
  '12',
  '-0.5',
  '1e2',
  '9007199254740993',
  '9007199254740992',
  'true',
  'null',
  '""',
  '"x y"',
  '"é\\\\"',
  '"\\"}"',
  '":1234567890123456,"',
  '"several words \\" long"',
);
const { text } = fc.letrec((tie) => ({
  text: fc
    .array(fc.tuple(key, tie('value')), { maxLength: 4 })
    .map((members) => `{${members.map(([name, value]) => `${JSON.stringify(name)}:${value}`)}}`),
  value: fc.oneof(
    { maxDepth: 3 },
    scalar,
    tie('text'),
    fc.array(tie('value'), { maxLength: 3 }).map((items) => `[${items}]`),
  ),
}));

const reversed = (value) =>
  Array.isArray(value)
    ? value.map(reversed)
    : value?.constructor === Object
      ? Object.fromEntries(
          Object.entries(value)
            .reverse()
            .map(([name, each]) => [name, reversed(each)]),
        )
      : value;
const RESPELLINGS = [
  (line) => line,
  (line) => stringifyJson(reversed(parseJson(line))),
  (line) => line.replace(/"(?:[^"\\]|\\.)*"|[{[:,]/g, (token) => (token[0] === '"' ? token : `${token} `)),
  (line) => stringifyJson({ ...parseJson(line), w: [1] }),
];
const PIECES = ['', ' ', ',', ':', '"', '\\', '}', '{', ']', '[', '1', 'x', ',"w":1', '"a":1,', '\u0001'];
const spoil = fc.array(fc.tuple(fc.nat(), fc.nat(2), fc.constantFrom(...PIECES)), { maxLength: 2 });
const spoilt = (line, edits) =>
  edits.reduce(
    (so, [at, cut, piece]) =>
      so.slice(0, at % (so.length + 1)) + piece + so.slice((at % (so.length + 1)) + cut),
    line,
  );
const writes = fc
  .constantFrom([], ['/w'], ['/a/w', '/b'], ['/*/w'], ['/a/*'], ['/*'], [''])
  .map((pointers) => pointers.map(parsePointer));

test('when the byte walk says yes, parsing says yes, and agrees on what was written and whether it fits', () => {
  const schema = {
    properties: { w: { type: ['integer', 'object', 'string'] }, a: { not: { type: ['boolean'] } } },
    required: [],
  };
  const conforms = quickConformity({ input: schema, output: schema });
  let yeses = 0;
  const property = (sent, steps, escapes, edits, ignore) => {
    const respelt = steps.reduce((line, step) => step(line), sent);
    const received = Buffer.from(spoilt(escapes ? escapeNonAscii(respelt) : respelt, edits));
    const sameness = new ByteSameness('double');
    if (!sameness.holds(Buffer.from(sent), received, freeTreeOf(ignore))) return;
    yeses++;
    const [before, after] = [parseJson(sent), messageFromBytes(received).value];
    assert.notEqual(after, undefined, String(received));
    assert.ok(same(before, after, { ignore }), String(received));
    if (sameness.written.length === 0) assert.ok(same(before, after), String(received));
    if (accepts(schema, before))
      assert.equal(conforms(received, sameness.written), accepts(schema, after), String(received));
  };
  fc.assert(
    fc.property(text, fc.shuffledSubarray(RESPELLINGS), fc.boolean(), spoil, writes, property),
    seeded(20_000),
  );
  assert.ok(yeses > 3000);
});

test('the byte walk says yes to re-spelt bytes, other key orders and written fields', () => {
  const property = (raw, steps) => {
    const sent = stringifyJson(parseJson(raw));
    const received = steps.reduce((line, step) => step(line), sent);
    assert.ok(
      new ByteSameness('double').holds(Buffer.from(sent), Buffer.from(received), freeTreeOf([['w']])),
      received,
    );
  };
  fc.assert(fc.property(text, fc.shuffledSubarray(RESPELLINGS), property), seeded(3000));
});

const SCALAR_SCHEMAS = [
  true,
  { type: ['integer', 'null'] },
  { type: ['integer'], minimum: 1, maximum: 1000 },
  { type: ['number'], exclusiveMinimum: -20, exclusiveMaximum: 200 },
  { minimum: 0.5, maximum: 350 },
  { exclusiveMinimum: 0 },
  { format: 'int32' },
  { enum: ['a', 'é', 'a.b', 1, 12, null] },
  { type: ['string'], enum: ['a', 1] },
  { not: { const: 'a' } },
  { minLength: 2, maxLength: 3 },
  { anyOf: [{ type: ['null'] }, { type: ['string'], maxLength: 1 }, { type: ['integer'], maximum: 12 }] },
  ...[
    '^a.*b$',
    '^[^b]+$',
    'b',
    '^a|b$',
    '^(a|ab)+\\d?$',
    '^(?!ab)\\w+$',
    '^a\\b',
    '^[\\w-.]{2}$',
    '^(a)\\1$',
  ].map((pattern) => ({ pattern })),
  ...['email', 'uri', 'date-time', 'date', 'unheard-of'].map((format) => ({ format })),
];
const TOKENS = [
  ...'0 -0 1 12 -19 -20 0.4 0.5 1.5 199.9 200 350 351 999 1000 1001 2147483648 1e999 01 1. true null'.split(
    ' ',
  ),
  ...[
    '',
    'a',
    'b',
    'é',
    'éé',
    '😀',
    'aa',
    'ab',
    'abab1',
    'a.b',
    'axb',
    'A',
    'a"b',
    'a\nb',
    'a@b.co',
    'http://a.b/c',
    '2024-01-31',
    '2024-01-31T00:00:00Z',
    '2024-04-31T00:00:00Z',
  ].map((each) => JSON.stringify(each)),
];

test('a line that matches an outline is JSON and fits the schema', () => {
  const leaf = fc.constantFrom(...SCALAR_SCHEMAS);
  const schemas = fc.record({
    properties: fc.record({
      a: leaf.map((target) => ({ $ref: { name: 'a', target } })),
      b: fc.record({ items: leaf, minItems: fc.nat(1), maxItems: fc.constantFrom(2, 9) }),
    }),
    required: fc.subarray(['a', 'b']),
    additionalProperties: fc.constantFrom(true, false, { type: ['string'] }),
  });
  const token = fc.constantFrom(...TOKENS);
  const lines = fc
    .shuffledSubarray(['a', 'b', 'é'])
    .chain((names) =>
      fc.tuple(
        ...names.map((name) =>
          name === 'b'
            ? fc.array(token, { maxLength: 3 }).map((items) => `"b":[${items}]`)
            : token.map((each) => `"${name}": ${each}`),
        ),
      ),
    )
    .map((members) => `{${members}}`);
  const [pool, edits] = [
    fc.sample(lines, { seed: seeded(1).seed, numRuns: 600 }),
    fc.sample(spoil, { seed: seeded(1).seed, numRuns: 600 }),
  ];
  const candidates = [...pool, ...pool.map((line, at) => spoilt(line, edits[at]))].map((line) =>
    Buffer.from(line),
  );
  let yeses = 0;
  const holdsFor = (schema, texts, learnt) => {
    const fits = (bytes) => {
      try {
        return acceptsDoubles(schema, JSON.parse(bytes));
      } catch {
        return false;
      }
    };
    const samples = texts
      .filter(fits)
      .slice(0, learnt)
      .map((bytes) => JSON.parse(bytes));
    const pattern = new RegExp(`^${outline(schema, samples)}$`);
    for (const bytes of texts.filter((each) => pattern.test(each.toString('latin1')))) {
      yeses++;
      assert.ok(fits(bytes), `${JSON.stringify(schema)} ${bytes}`);
    }
  };
  const tokens = TOKENS.map((each) => Buffer.from(each));
  for (const schema of SCALAR_SCHEMAS) holdsFor(schema, tokens, Infinity);
  holdsFor(
    { type: ['integer'] },
    ['1e999', '1.5'].map((each) => Buffer.from(each)),
    1,
  );
  fc.assert(
    fc.property(schemas, fc.integer({ min: 1, max: 200 }), (schema, learnt) =>
      holdsFor(schema, candidates, learnt),
    ),
    seeded(100),
  );
  assert.ok(yeses > 2000, String(yeses));
});

test('an outline takes optional keys, other lengths and spaces after its samples', () => {
  const schema = {
    properties: { tags: { items: { pattern: '^[a-z]+$' } }, n: { minimum: 0, maximum: 500 } },
  };
  const pattern = new RegExp(
    `^${outline(schema, [
      { id: 'a\n', tags: ['b'] },
      { id: 'c', n: 1, tags: [] },
    ])}$`,
  );
  assert.match('{"id": "\\u00e9\\n", "n": 499, "tags": ["x", "yz"]}', pattern);
  assert.match('{"id":"","tags":[]}', pattern);
});

test('lines are the same however they are cut, though the chunk is written over', () => {
  const property = (pieces) => {
    const whole = pieces
      .join('')
      .split('\n')
      .filter((line) => line.trim())
      .map((line) => line.replace(/\r$/, ''));
    const [lender, keeper, chunk] = [new LineSplitter(), new LineSplitter(), Buffer.alloc(64)];
    const lent = [];
    for (const piece of pieces)
      lender.lend(chunk.subarray(0, chunk.write(piece)), (line) => lent.push(String(line)));
    assert.deepEqual([...lent, ...lender.flush().map(String)], whole);
    assert.deepEqual(
      [...pieces.flatMap((piece) => keeper.push(Buffer.from(piece))), ...keeper.flush()].map(String),
      whole,
    );
  };
  fc.assert(
    fc.property(fc.array(fc.string({ unit: fc.constantFrom(...'abc \r\n') })), property),
    seeded(1000),
  );
});

test('long numbers that JSON.parse is trusted with come out as the reader has them', () => {
  const property = (line, edits) => {
    const spoiltLine = spoilt(line, edits);
    let documents = [];
    try {
      documents = parseJsonDocuments(spoiltLine);
    } catch {}
    assert.deepEqual(tryParseJson(spoiltLine), documents.length === 1 ? documents[0].value : undefined);
  };
  fc.assert(fc.property(text, spoil, property), seeded(10_000));
});

test('every everyday spelling of a format passes its full check', () => {
  for (const [name, pattern] of Object.entries(EVERYDAY)) {
    fc.assert(
      fc.property(fc.stringMatching(pattern), (each) => accepts({ format: name }, each)),
      seeded(1000),
    );
  }
});

test('an outline covers the everyday formats', () => {
  const lineTest = (format, sample) => {
    const pattern = new RegExp(`^${outline({ type: ['string'], format }, [sample])}$`);
    return (text) => pattern.test(JSON.stringify(text));
  };
  const samples = {
    email: 'Ann.Lee+x@mail-1.example.com',
    uri: 'https://example.com/a?b=1',
    'date-time': '2024-03-01T10:00:00Z',
    'iso-date-time': '2024-03-01 10:00:00+0530',
    date: '2024-02-29',
    ipv4: '192.0.2.1',
    'uri-reference': '/a/b?c',
    uuid: '123e4567-e89b-12d3-a456-426614174000',
  };
  for (const [format, sample] of Object.entries(samples)) assert.ok(lineTest(format, sample)(sample), format);
});
