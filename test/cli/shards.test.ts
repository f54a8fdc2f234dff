import assert from 'node:assert/strict';
import { test } from 'node:test';
import { itemsOfShard } from '../../src/core/shard.ts';
import { linesOfShard } from '../../src/tools/replay/traffic-shards.ts';

const shardsOf = (total) => Array.from({ length: total }, (_, at) => ({ index: at + 1, total }));

test('each part of each item goes to exactly one shard', () => {
  for (const total of [1, 2, 3, 5, 8])
    for (const items of ['a', 'ab', 'abc', 'abcdefg']) {
      const dealt = shardsOf(total).flatMap((shard) => itemsOfShard([...items], shard));
      assert.equal(dealt.length, Math.max(total, items.length));
      for (const item of items) {
        const parts = dealt.filter(([each]) => each === item).map(([, part]) => part);
        assert.deepEqual(parts, shardsOf(parts.length || 1));
      }
    }
});

test('each line goes to one shard and keeps its number, however the traffic is cut into blocks', async () => {
  const lines = Array.from({ length: 3000 }, (_, at) => `${at}\n`);
  async function* blocks(size) {
    for (let at = 0; at < lines.length; at += size)
      yield { lines: Buffer.from(lines.slice(at, at + size).join('')) };
  }
  const taken = [];
  for (const [at, shard] of shardsOf(3).entries()) {
    let text = '';
    for await (const block of linesOfShard(blocks([1, 7, 3000][at]), shard)) text += block.lines;
    const own = text.split('\n').flatMap((line, number) => (line ? [[Number(line), number]] : []));
    assert.ok(own.every(([line, number]) => line === number));
    assert.ok(own.length > 850 && own.length < 1150, `${own.length} lines`);
    taken.push(...own.map(([line]) => line));
  }
  assert.deepEqual(
    taken.sort((a, b) => a - b),
    [...lines.keys()],
  );
});
