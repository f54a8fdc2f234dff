// Each fast path is held to the plain one.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { fullFormats } from 'ajv-formats/dist/formats.js';
import fc from 'fast-check';
import { same } from '../../src/json/differences.ts';
import { messageFromBytes } from '../../src/json/message.ts';
import { parseJson, parseJsonDocuments, tryParseJson } from '../../src/json/parse.ts';
import { parsePointer } from '../../src/json/pointer.ts';
import { escapeNonAscii, stringifyJson } from '../../src/json/stringify.ts';
import { ByteSameness, freeTreeOf } from '../../src/replay/byte-sameness.ts';
import { quickConformity } from '../../src/replay/quick-conformity.ts';
import { EVERYDAY } from '../../src/schema/formats.ts';
import { accepts } from '../../src/schema/validator.ts';

const runs = (numRuns) => ({
  seed: Number(process.env.SEED ?? 1),
  numRuns: numRuns * Number(process.env.SOAK ?? 1),
});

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
    runs(20_000),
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
  fc.assert(fc.property(text, fc.shuffledSubarray(RESPELLINGS), property), runs(3000));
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
  fc.assert(fc.property(text, spoil, property), runs(10_000));
});

test('every everyday spelling of a format passes its full check', () => {
  for (const [name, pattern] of Object.entries(EVERYDAY)) {
    const isValid = fullFormats[name].validate ?? fullFormats[name];
    fc.assert(
      fc.property(fc.stringMatching(pattern), (each) => isValid(each)),
      runs(2000),
    );
  }
});
