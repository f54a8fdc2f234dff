import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { differences, same } from '../../src/core/json/differences.ts';
import { parseJson } from '../../src/core/json/parse.ts';
import { formatPointer, parsePointer } from '../../src/core/json/pointer.ts';
import { canonical } from '../../src/core/json/stringify.ts';
import { seeded } from '../support/fuzz.ts';

const changed = (before, after, ignore = []) =>
  differences(parseJson(before), parseJson(after), { ignore: ignore.map(parsePointer) }).map(({ path }) =>
    formatPointer(path),
  );

for (const [sent, received, isSame] of [
  ['{"a":1,"b":2}', '{ "b": 2, "a": 1 }', true],
  ['"é/"', '"\\u00e9\\/"', true],
  ['1.0', '1', true],
  ['100', '1e2', true],
  ['0.1', '0.10000000000000001', true],
  ['1e22', '10000000000000000000000', true],
  ['9007199254740993', '9007199254740992', false],
  ['9223372036854775807', '9.223372036854776e18', false],
  ['0.30000000000000004', '0.3', false],
  ['1e400', '1.7976931348623157e308', false],
  ['{}', '[]', false],
  ['{"a":null}', '{}', false],
  ['"1"', '1', false],
  ['[1,2]', '[2,1]', false],
]) {
  test(`${sent} is ${isSame ? '' : 'not '}the same as ${received}`, () => {
    assert.equal(same(parseJson(sent), parseJson(received)), isSame);
    assert.equal(canonical(parseJson(sent)) === canonical(parseJson(received)), isSame);
  });
}

test('with exact numbers, every digit counts', () => {
  assert.equal(same(parseJson('0.1'), parseJson('0.10000000000000001'), { numbers: 'exact' }), false);
  assert.equal(same(parseJson('1.10'), parseJson('1.1'), { numbers: 'exact' }), true);
});

test('writing /a/b allows creating /a, and nothing else in it', () => {
  assert.deepEqual(changed('{}', '{"a":{"b":1}}', ['/a/b']), []);
  assert.deepEqual(changed('{}', '{"a":{"b":1,"c":2}}', ['/a/b']), ['/a']);
  assert.deepEqual(changed('{"a":{"c":2}}', '{"a":{"b":1}}', ['/a/b']), ['/a/c']);
  assert.deepEqual(changed('{}', '{"x":{}}', ['/a/b']), ['/x']);
});

test('* is any one key or index', () => {
  assert.deepEqual(changed('{"a":[{"n":1},{"n":2}]}', '{"a":[{"n":1,"t":1},{"n":3,"t":2}]}', ['/a/*/t']), [
    '/a/1/n',
  ]);
});

test('two values have one canonical key exactly when they are the same', () => {
  const small = fc.jsonValue({ maxDepth: 2, stringUnit: fc.constantFrom('a', 'b') });
  fc.assert(
    fc.property(small, small, (a, b) => (canonical(a) === canonical(b)) === same(a, b)),
    seeded(3000),
  );
});
