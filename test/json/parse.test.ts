import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { LineSplitter } from '../../src/json/lines.ts';
import { fromNative, toNative } from '../../src/json/native.ts';
import { JsonSyntaxError, parseJson, parseJsonDocuments, tryParseJson } from '../../src/json/parse.ts';
import { stringifyJson } from '../../src/json/stringify.ts';

const seeded = { seed: 1, numRuns: 500 };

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
    seeded,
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
    { ...seeded, numRuns: 5000 },
  );
});

test('documents keep their own spelling, without the white space between tokens', () => {
  const documents = parseJsonDocuments('{\n  "a": 1.0,\n  "b": "x \\u00e9"\n} [ 1e3 ]\n7');
  assert.deepEqual(
    documents.map(({ compact }) => compact),
    ['{"a":1.0,"b":"x \\u00e9"}', '[1e3]', '7'],
  );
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
    seeded,
  );
});
