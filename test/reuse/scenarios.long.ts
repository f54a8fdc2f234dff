import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { runSuite, scenario, sound } from './suite.ts';

const stage = { reuse: true };
const contract = { services: { audit: { env: 'AUDIT' } } };
const called = (times) => `And the "audit" service was called ${times} times`;

test('a failure is confirmed in a fresh process, and the others keep the shared one', async () => {
  const wrong = scenario('wrong', { id: 'b' }, { id: 'z' });
  const crashes = scenario('crashes', { id: 'd', do: 'crash' });
  const { failed, notes, ids } = await runSuite(
    [...sound('a'), wrong, ...sound('c'), crashes, ...sound('e')],
    { stage },
  );
  assert.deepEqual([failed, notes], [['wrong', 'crashes'], '']);
  assert.deepEqual(ids.slice(0, 9), ['a', 'b', 'c', 'd', 'e', 'e', 'c', 'a', 'b']);
});

test('a failure that does not recur in a fresh process is blamed on reuse', async () => {
  const counts = (id) => scenario(id, { id, do: 'count' }, { id, do: 'count', count: 1 });
  const { code, notes } = await runSuite([counts('a'), counts('b')], { stage });
  assert.equal(code, 0);
  assert.match(notes, /"copy" is not fit for "reuse"/);
});

test('a fault in the first message of a process is still seen', async () => {
  const before = `const { log } = console; console.log = (line) => log(count > 1 ? line : '{"id": "first"}');`;
  const { failed } = await runSuite(sound('a', 'b', 'c'), { stage, before });
  assert.deepEqual(failed, ['a', 'b', 'c']);
});

test('a service is reset between scenarios', async () => {
  const calls = (id, status, before) =>
    scenario(id, { id, do: 'call' }, { id, do: 'call', status }, { before, after: called(1) });
  const { code, notes, pids } = await runSuite(
    [calls('a', 503, 'And the "audit" service always fails'), calls('b', 200), calls('c', 200)],
    { stage, contract },
  );
  assert.deepEqual([code, notes, pids.length], [0, '', 2]);
});

test('a late call is not lost in a scenario that counts no calls', async () => {
  const message = { id: 'b', do: 'call-twice' };
  const twice = scenario('twice', message, { ...message, status: 200 }, { after: called(1) });
  const { failed } = await runSuite([...sound('a'), twice, ...sound('c')], { stage, contract });
  assert.deepEqual(failed, ['twice']);
});

test('a call at start-up counts in each scenario about its service', async () => {
  const none = (id) => scenario(id, { id }, { id }, { after: called(0) });
  const { failed } = await runSuite([...sound('a'), none('b'), none('c')], {
    stage,
    contract,
    before: 'await call();',
  });
  assert.deepEqual(failed, ['b', 'c']);
});

test('a chain is reused too, and a late output of its first stage fails the right scenario', async () => {
  const inChain = (text) => text.replace('the "copy" stage', 'the stages "copy, copy"');
  const passed = await runSuite(sound('a', 'b', 'c', 'd', 'e', 'f').map(inChain), { stage });
  assert.deepEqual([passed.code, passed.notes, passed.pids.length], [0, '', 6]);
  const late = scenario('late', { id: 'b', do: 'repeat-late' });
  assert.deepEqual((await runSuite([...sound('a'), late].map(inChain), { stage })).failed, ['late']);
});

test('a stage that holds its output back gets fresh processes', async () => {
  const before = `const held = []; const { log } = console; console.log = (line) => held.push(line); process.on('exit', () => held.map((line) => log(line)));`;
  const { code, notes } = await runSuite(sound('a', 'b'), { stage: { ...stage, timeout: '3s' }, before });
  assert.equal(code, 0);
  assert.match(notes, /did not answer a message while its input was open/);
});

test('a stage that holds a lock is not blamed for the processes that start ahead', async () => {
  const { code, notes } = await runSuite(sound('a', 'b', 'c', 'd', 'e'), {
    stage: { run: 'exec flock -n lock node copy.mjs' },
  });
  assert.equal(code, 0);
  assert.match(notes, /set "exclusive: true"/);
});

test('setup and teardown surround each process, and none starts ahead', async () => {
  const steps = { setup: 'echo up >> ../../steps.log', teardown: 'echo down >> ../../steps.log' };
  const { cwd } = await runSuite(sound('a', 'b', 'c'), { stage: steps });
  assert.equal(readFileSync(join(cwd, 'steps.log'), 'utf8'), 'up\ndown\n'.repeat(3));
});

test("a user's own step runs once, on a fresh process, though its scenario fails", async () => {
  const files = {
    'features/own.steps.mjs': `import { appendFileSync } from 'node:fs';
      import { Given } from '@cucumber/cucumber';
      Given('it is noted', () => appendFileSync('own.log', 'once\\n'));`,
  };
  const own = scenario('own', { id: 'c' }, { id: 'z' }, { before: 'And it is noted' });
  const { cwd, failed, ids } = await runSuite([...sound('a', 'b'), own, ...sound('d', 'e')], {
    stage,
    files,
  });
  assert.deepEqual([failed, ids], [['own'], ['a', 'b', 'c', 'd', 'e']]);
  assert.equal(readFileSync(join(cwd, 'own.log'), 'utf8'), 'once\n');
});

test('slow starts bring a hint at reuse', async () => {
  const before = 'await new Promise((resolve) => setTimeout(resolve, 1100));';
  const { notes } = await runSuite(sound('a', 'b', 'c', 'd', 'e'), { before });
  assert.match(notes, /^Much of the time went on starting "copy".*"reuse: true".*$/);
});
