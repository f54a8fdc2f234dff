import assert from 'node:assert/strict';
import { test } from 'node:test';
import { runSuite, scenario, sound } from './suite.ts';

test('processes that start ahead are sent their messages in order, and none is left', async () => {
  const wrong = scenario('wrong', { id: 'c' }, { id: 'z' });
  const { failed, ids, pids, notes } = await runSuite([...sound('a', 'b'), wrong, ...sound('d')]);
  assert.deepEqual([failed, ids, notes], [['wrong'], ['a', 'b', 'c', 'c', 'd'], '']);
  for (const pid of pids) assert.throws(() => process.kill(pid, 0), { code: 'ESRCH' });
});
