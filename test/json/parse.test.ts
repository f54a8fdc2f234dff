import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { MAX_DEPTH } from '../../src/core/json/limits.ts';
import { LineSplitter } from '../../src/core/json/lines.ts';
import { fromNative, toNative } from '../../src/core/json/native.ts';
import {
  JsonSyntaxError,
  parseJson,
  parseJsonDocuments,
  parseJsonElements,
  tryParseJson,
} from '../../src/core/json/parse.ts';
import { stringifyJson } from '../../src/core/json/stringify.ts';
import { seeded } from '../support/fuzz.ts';

test('numbers that a double would change keep every digit', () => {
  for (const literal of [
    '9007199254740993',
    '-9223372036854775808',
    '0.10000000000000000001',
    '1e400',
    '1e-400',
  ]) {
    for (const text of [literal, `[${literal}]`, `{"a":${literal}}`])
      assert.equal(stringifyJson(parseJson(text)), text);
  }
});

test('any integer survives, at any size', () => {
  fc.assert(
    fc.property(fc.bigInt(), (integer) => {
      assert.equal(stringifyJson(parseJson(`{"n": ${integer}}`)), `{"n":${integer}}`);
      assert.equal(BigInt(toNative(fromNative(integer))), integer);
    }),
    seeded(500),
  );
});

test('__proto__ is a key like any other, on both paths of the parser', () => {
  for (const text of ['{"__proto__":{"a":1}}', '{"__proto__":{"a":9007199254740993}}']) {
    assert.equal(stringifyJson(parseJson(text)), text);
  }
});

test('the reader agrees with JSON.parse on what is JSON, and on its value', () => {
  const pieces = [
    '{',
    '}',
    '[',
    ']',
    ',',
    ':',
    '"',
    '\\',
    'u',
    '0',
    '1',
    '-',
    '.',
    'e',
    ' ',
    '\n',
    'true',
    'null',
    '"a"',
  ];
  const texts = fc.oneof(
    fc.json(),
    fc.array(fc.constantFrom(...pieces), { maxLength: 8 }).map((parts) => parts.join('')),
  );
  fc.assert(
    fc.property(texts, (text) => {
      // A long number sends the text down the reader's own path.
      const wrapped = `[0.30000000000000004,${text}]`;
      const value = tryParseJson(wrapped);
      if (value === undefined) assert.throws(() => JSON.parse(wrapped));
      else assert.deepEqual(JSON.parse(stringifyJson(value)), JSON.parse(wrapped));
    }),
    seeded(5000),
  );
});

test('documents keep their own spelling, without the white space between tokens', () => {
  const documents = parseJsonDocuments('{\n  "a": 1.0,\n  "b": "x \\u00e9"\n} [ 1e3 ]\n7');
  assert.deepEqual(
    documents.map(({ compact }) => compact),
    ['{"a":1.0,"b":"x \\u00e9"}', '[1e3]', '7'],
  );
});

test('a document on a line of its own is read as it is anywhere else', () => {
  const gap = fc.constantFrom('', '', ' ', '\t', '\r');
  const scalar = fc.oneof(
    fc.constantFrom('1.0', '9007199254740993', '1e400', 'null', '"a, \\" b\\\\"', '": \u00a0"'),
    fc.string().map((text) => JSON.stringify(text)),
  );
  const { text } = fc.letrec((tie) => ({
    value: fc.oneof(
      scalar,
      fc.array(tie('text'), { maxLength: 3 }).chain((items) => gap.map((end) => `[${items.join()}${end}]`)),
      fc.tuple(gap, gap, tie('text')).map(([a, b, value]) => `{${a}"k k"${b}:${value}}`),
    ),
    text: fc.tuple(gap, tie('value'), gap).map((parts) => parts.join('')),
  }));
  const read = (documents) => documents.map(({ value, compact }) => ({ value, compact }));
  fc.assert(
    fc.property(fc.array(text, { maxLength: 4 }), (lines) => {
      assert.deepEqual(
        read(parseJsonDocuments(lines.join('\n'))),
        read(parseJsonElements(`[${lines.join()}]`)),
      );
    }),
    seeded(500),
  );
});

test('a value is spelt the same with or without an exact number beside it', () => {
  const exact = parseJson('9007199254740993');
  const awkward = fc.constantFrom(-0, 2 ** 53, 1e21, 1e-7, '\ud800', '\u007f\u2028', '\\"\n');
  fc.assert(
    fc.property(fc.oneof(fc.jsonValue({ stringUnit: 'binary' }), awkward), (value) => {
      assert.equal(stringifyJson([value, exact]), `[${stringifyJson(value)},9007199254740993]`);
    }),
    seeded(500),
  );
});

test('the limit on nesting is exact, with or without a long number', () => {
  for (const leaf of ['1', '9007199254740993']) {
    const nested = (depth) => `${'['.repeat(depth)}${leaf}${']'.repeat(depth)}`;
    assert.equal(stringifyJson(parseJson(nested(MAX_DEPTH))), nested(MAX_DEPTH));
    assert.throws(() => parseJson(nested(MAX_DEPTH + 1)), JsonSyntaxError);
  }
});

test('nesting past the limit is refused, and not by a stack overflow', () => {
  assert.throws(() => parseJson(`${'['.repeat(100_000)}${']'.repeat(100_000)}`), JsonSyntaxError);
});

test('lines are the same however the bytes are cut', () => {
  const bytes = Buffer.from('{"a":"é\u2028"}\r\n\n  \n{"b":"🎉"}');
  fc.assert(
    fc.property(fc.uniqueArray(fc.nat(bytes.length)), (cuts) => {
      const splitter = new LineSplitter();
      const ends = [...cuts.sort((a, b) => a - b), bytes.length];
      const lines = ends.flatMap((end, index) => splitter.push(bytes.subarray(ends[index - 1] ?? 0, end)));
      assert.deepEqual([...lines, ...splitter.flush()].map(String), ['{"a":"é\u2028"}', '{"b":"🎉"}']);
    }),
    seeded(500),
  );
});
