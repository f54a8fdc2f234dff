import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { readStore } from '../../src/tools/specs/results/result-store.ts';
import { project, report } from '../support/cli.ts';
import { oneStage } from '../support/stages.ts';

const stage = (run, contract = {}) =>
  oneStage({ contract: { errors: undefined, ...contract }, stage: { run } });
const statuses = ({ laws }) => laws.map(({ law, status, cases }) => `${law} ${status} ${cases}`);
const traffic = (count, text) =>
  Array.from({ length: count }, (_, at) => `${JSON.stringify({ id: at + 1, text: text(at + 1) })}\n`).join(
    '',
  );

async function inShards(args, cwd) {
  const shards = [];
  for (const index of [1, 2])
    shards.push(
      await report([...args, '--shard', `${index}/2`, '-f', `message:out/${index}.ndjson`], { cwd }),
    );
  rmSync(join(cwd, 'reports'), { recursive: true, force: true });
  return { shards, merged: await report(['merge', 'out/*.ndjson'], { cwd }) };
}

test("check's shards split a stage's laws, and merge into one result, which needs them all", async () => {
  const cwd = project(stage('cat'));
  const { shards, merged } = await inShards(['check', '--law', 'no-loss', '--law', 'message-order'], cwd);
  assert.deepEqual(
    shards.map(({ code, laws }) => [code, laws.map(({ law }) => law)]),
    [
      [0, ['no-loss']],
      [0, ['message-order']],
    ],
  );
  assert.deepEqual([merged.code, merged.seed, statuses(merged)], [0, 1, shards.flatMap(statuses)]);
  assert.deepEqual(
    readStore(cwd).results.map(({ name }) => name),
    ['no-loss', 'message-order'],
  );
  const twice = await report(['merge', 'out/1.ndjson', 'out/1.ndjson'], { cwd });
  assert.deepEqual([twice.code, /found 1\/2, 1\/2/.test(twice.errors[0])], [2, true]);
});

test("replay's shards split a file, and their faults are counted as one", async () => {
  const cwd = project({
    ...stage('sed -u s/bad/bud/'),
    't.ndjson': traffic(60, (id) => ([15, 25, 45].includes(id) ? 'bad' : 'good')),
  });
  const { shards, merged } = await inShards(['replay', 's', 't.ndjson'], cwd);
  assert.deepEqual(
    shards.map(({ law }) => law('no-loss').cases),
    [30, 30],
  );
  const [{ count, facts }, ...others] = merged.law('passthrough').counterexamples;
  assert.deepEqual(
    [merged.code, merged.law('no-loss').cases, count, facts.at(-1), others],
    [1, 60, 3, ['seen', '3 times, as at t.ndjson:15'], []],
  );
});

test('a stateful stage gets its file whole, and shards that each show nothing are no pass', async () => {
  const cwd = project({
    ...stage('cat', { stateful: true, writes: ['/n'] }),
    't.ndjson': traffic(60, () => 'a'),
  });
  const { shards, merged } = await inShards(['replay', 's', 't.ndjson'], cwd);
  assert.deepEqual(
    shards.map(({ code, laws }) => [code, laws.length > 0]),
    [
      [0, true],
      [0, false],
    ],
  );
  assert.deepEqual([merged.code, /never changed anything/.test(merged.errors[0])], [2, true]);
});
