// Programs that people really put in pipelines, unmodified, on posts with 64-bit ids and empty objects.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { test } from 'node:test';
import { needs, project, ROOT, report } from '../support/cli.ts';

const cwd = project({
  'relay.contract.json': {
    stage: 'relay',
    input: join(ROOT, 'contracts/post.schema.json'),
    id: '/id',
    examples: [join(ROOT, 'contracts/posts.ndjson')],
  },
  'relay.cjs': `require('node:readline').createInterface({ input: process.stdin })
    .on('line', (line) => console.log(JSON.stringify(JSON.parse(line))));`,
  'relay.php': `<?php
    while (($line = fgets(STDIN)) !== false) echo json_encode(json_decode($line, true)), "\\n";`,
});

const check = (...command) =>
  report(['check', 'relay.contract.json', '--seed', '1', '--', ...command], { cwd });

/** Damage is a fault of `passthrough`. The message did come out, even if its id no longer says so. */
async function assertDamage(command, isTheDamage) {
  const { code, law } = await check(...command);
  assert.equal(code, 1);
  assert.equal(law('passthrough').status, 'broken');
  assert.equal(law('no-loss').status, 'held', JSON.stringify(law('no-loss')));
  const { counterexamples } = law('passthrough');
  assert.ok(
    counterexamples.some(({ input, output }) => isTheDamage(input[0], output[0])),
    JSON.stringify(counterexamples),
  );
}

function roundsId(sent, received) {
  const [before, after] = [sent, received].map((line) => /"id":([\d.e+]+)/.exec(line)?.[1]);
  return before !== after && Number(before) === Number(after);
}

const jq = spawnSync('jq', ['--version'], { encoding: 'utf8' }).stdout?.trim();
const jqOptions = jq && jq !== 'jq-1.6' ? { skip: `needs jq 1.6: this is ${jq}` } : needs('jq');

test('jq 1.6 is caught rounding the id', jqOptions, () => assertDamage(['jq', '-c', '.'], roundsId));

test('a JSON.parse and JSON.stringify loop is caught rounding the id', () =>
  assertDamage([process.execPath, 'relay.cjs'], roundsId));

test("PHP's associative decode is caught turning {} into []", needs('php'), () =>
  assertDamage(['php', 'relay.php'], (sent, received) => sent.replace('{}', '[]') === received),
);

test('cat passes', async () => {
  const { code, broken, law } = await check('cat');
  assert.deepEqual(broken, []);
  assert.equal(law('passthrough').status, 'held');
  assert.equal(code, 0);
});
