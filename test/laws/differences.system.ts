import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { project, report } from '../support/cli.ts';

const EXAMPLES = [1, 2, 3].map((n) => JSON.stringify({ id: n, n, text: 'abc', unused: true }));

/** Each stage is a filter of jq, started by a shell that first runs `before`. */
async function compare(older, newer, before) {
  const cwd = project({
    'c.json': {
      stage: 's',
      input: { type: 'object', required: ['id'] },
      id: '/id',
      writes: [''],
      examples: ['in.ndjson'],
      generate: 'examples',
    },
    'in.ndjson': EXAMPLES.join('\n'),
  });
  const [old, next] = [older, newer].map((filter) => `echo >> starts; ${before} jq -cR '${filter}'`);
  const { code, law } = await report(['compare', 'c.json', '--seed', '1', '--old', old, '--new', next], {
    cwd,
  });
  const starts = readFileSync(join(cwd, 'starts')).length;
  return { code, starts, differences: law('equivalence').counterexamples };
}

test('several differences of slow stages are shrunk in the same few starts', async () => {
  const { differences, starts } = await compare(
    'fromjson? | objects | {a: false, b: false, c: false}',
    'fromjson? | objects | {a: (.n == 1), b: (.n == 2), c: (.n == 3)}',
    'sleep 0.1;',
  );
  assert.deepEqual(
    differences.map(({ pointer, input }) => [pointer, input]).sort(),
    ['/a', '/b', '/c'].map((pointer, at) => [pointer, [`{"id":${at + 1},"n":${at + 1}}`]]),
  );
  assert.ok(starts <= 25, `${starts} starts`);
});

test('stages that give way to another copy are neither blamed nor excused for our overlap', async () => {
  const lock = 'mkdir lock 2>/dev/null || exit 0; trap "rmdir lock" EXIT; sleep 0.05;';
  const skipping = 'fromjson? | objects | {id}';
  assert.equal((await compare(skipping, skipping, lock)).code, 0);
  const { differences } = await compare(skipping, `(${skipping}), (select(. == "not json") | {})`, lock);
  assert.deepEqual(
    differences.map(({ input }) => input),
    [['not json']],
  );
});
