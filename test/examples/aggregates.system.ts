import assert from 'node:assert/strict';
import { cpSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { project, ROOT, report, run } from '../support/cli.ts';

const LOG = join(ROOT, '../shared/data/access-log/apache.log');
const HAS_LOG = existsSync(LOG);
const COMPARE = ['compare', 'contracts/top.contract.yaml', '--seed', '1', '--old', 'top-sort', '--new'];

function copyOf(example, more = {}) {
  const cwd = project(more);
  cpSync(join(ROOT, 'examples', example), cwd, { recursive: true });
  return { cwd };
}

for (const [example, stage, law] of [
  ['top-urls', 'top-sort', 'windows'],
  ['report', 'report', 'late-data'],
]) {
  test(`${example} passes its features, and ${stage} keeps every law`, async () => {
    const features = await report(['test'], copyOf(example));
    assert.deepEqual([...new Set(features.scenarios.map(({ status }) => status))], ['passed']);
    const laws = await report(['check', stage, '--seed', '1'], copyOf(example));
    assert.deepEqual([laws.code, laws.broken, laws.law(law).status], [0, [], 'held']);
  });
}

test('a twin that leaves ties in the order that they came differs on two lines', async () => {
  const source = readFileSync(join(ROOT, 'examples/top-urls/stages/top-hash/top.mjs'), 'utf8');
  const twin = copyOf('top-urls', { 'twin.mjs': source.replace(' || (a < b ? 1 : -1)', '') });
  const { code, law } = await report([...COMPARE, 'node twin.mjs'], twin);
  const [{ input, cause }, ...others] = law('equivalence').counterexamples;
  assert.deepEqual([code, input.length, cause, others], [1, 2, 'They settle ties differently.', []]);
});

test(`sort and the hash table are equal${HAS_LOG ? ', on a real log too' : ''}`, async () => {
  const urls = HAS_LOG ? (await run('awk', ['{ print $7 }', LOG])).stdout : '/\n';
  const { code, law } = await report(
    [...COMPARE, 'top-hash', '--traffic', 'urls.txt'],
    copyOf('top-urls', { 'urls.txt': urls }),
  );
  assert.equal(code, 0);
  assert.ok(law('equivalence').cases > urls.split('\n').length);
});

test('the top five of a real log have the known counts', {
  skip: !HAS_LOG && 'needs the access log',
}, async () => {
  const hits = [807, 546, 538, 533, 516].map((count) => `| ${count} |`).join('\n');
  const real = copyOf('top-urls', {
    'log.feature': `Feature: a real log
      Scenario: the top five
        Given the "top-urls" pipeline
        When upstream sends the messages in ${JSON.stringify(LOG)}
        Then these panes come out:\n| hits |\n${hits}`,
  });
  const { code, notes } = await report(['test', 'log.feature'], real);
  assert.deepEqual([code, notes], [0, []]);
});
