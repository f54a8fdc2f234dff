import assert from 'node:assert/strict';
import { test } from 'node:test';
import { runSuite, scenario, sound } from './suite.ts';

const stage = { reuse: true };

test('with reuse, one process serves each scenario once, and one about its exit has its own', async () => {
  const exits = scenario('exits', { id: 'x' }, { id: 'x' }, { after: 'And the stage exits with status 0' });
  const { code, ids, pids, notes } = await runSuite([...sound('a', 'b'), exits, ...sound('c')], { stage });
  assert.deepEqual([code, ids, pids.length, notes], [0, ['a', 'b', 'c', 'x'], 2, '']);
});

test('an output that comes after the fence fails its own scenario, and no other', async () => {
  const late = scenario('late', { id: 'b', do: 'repeat-late' });
  const { code, failed, notes } = await runSuite([...sound('a'), late, ...sound('c')], { stage });
  assert.deepEqual([code, failed], [1, ['late']]);
  assert.match(notes, /"copy" is not fit for "reuse": .* came after its scenario was over/);
});
