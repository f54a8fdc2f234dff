import assert from 'node:assert/strict';
import { test } from 'node:test';
import { mapKey } from '../../src/core/json/map-key.ts';

test('long texts get short keys, which are equal just where the texts are', () => {
  const texts = ['a', 'b', '\ud800', '\ud801', 'a'].map((end) => 'x'.repeat(20_000) + end);
  const keys = texts.map(mapKey);
  assert.deepEqual(
    keys.map((key) => keys.indexOf(key)),
    [0, 1, 2, 3, 0],
  );
  assert.ok(keys.every((key) => key.length < 100));
  assert.notEqual(mapKey(Buffer.alloc(20_000, 0xfe)), mapKey(Buffer.alloc(20_000, 0xff)));
});
