import assert from 'node:assert/strict';
import { test } from 'node:test';
import { messageFromValue } from '../../src/core/message.ts';
import { leftovers } from '../../src/judge/checks/expectations/matching.ts';

const left = (expected, actual, how) =>
  leftovers(
    expected.map((value) => ({ value })),
    actual.map((value) => messageFromValue(value)),
    how,
  ).map((side) => side.map(({ value }) => value));

test('a loose row gives up its message to a row that fits no other', () => {
  const actual = [{ a: 1, b: 1, c: 1 }, { a: 1, b: 1 }, { a: 1 }];
  assert.deepEqual(left([{ a: 1 }, { b: 1 }, { c: 1 }], actual, { partial: true }), [[], []]);
  assert.deepEqual(left([{ b: 1 }, { c: 1 }, { c: 1 }], actual, { partial: true }), [[{ c: 1 }], [{ a: 1 }]]);
});

test('an empty object is no empty array', () => {
  assert.deepEqual(left([{ a: {} }], [{ a: [] }], { partial: true }), [[{ a: {} }], [{ a: [] }]]);
});

test('each message is read a few times, and not once for each row', () => {
  const ids = Array.from({ length: 2000 }, (_, id) => id);
  for (const how of [{ partial: true }, { ignore: [['at']] }]) {
    let reads = 0;
    const counting = (id) => new Proxy({ id, at: 1 }, { get: (target, key) => ++reads && target[key] });
    const actual = ids.toReversed().map((id) => ({ bytes: Buffer.alloc(0), value: counting(id) }));
    const expected = [...ids, -1].map((id) => ({ value: { id } }));
    assert.deepEqual(leftovers(expected, actual, how), [[{ value: { id: -1 } }], []]);
    assert.ok(reads < 50 * ids.length, `${reads} reads`);
  }
});

test('many rows that are alike leave just the one too many', () => {
  const rows = (length) => Array.from({ length }, () => ({ a: 1 }));
  assert.deepEqual(left(rows(20_001), rows(20_000), { partial: true }), [[{ a: 1 }], []]);
});
