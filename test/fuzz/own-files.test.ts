// What a real run wrote, spoilt in one place and read back.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import fc from 'fast-check';
import { SetupError } from '../../src/contract/files/setup-error.ts';
import { valueAt, walk } from '../../src/core/json/pointer.ts';
import { mergeStreams } from '../../src/report/cucumber/merge-streams.ts';
import { readShard } from '../../src/report/cucumber/shards.ts';
import { Results } from '../../src/report/results.ts';
import { readStore } from '../../src/tools/specs/results/result-store.ts';
import { seeded, unlessRefused } from '../support/fuzz.ts';
import { oneStage, runScenarios } from '../support/stages.ts';

const { cwd, code } = await runScenarios(
  oneStage({ stage: { run: 'cat' } }),
  { fails: ['When upstream sends: >> {"id":1}', 'Then downstream receives nothing'] },
  ['-f', 'message:m.ndjson'],
);

function spoilt(value) {
  const paths = [...walk(value)].map(([path]) => path).filter((path) => path.length > 0);
  const junk = fc.constantFrom(undefined, null, 0, 'x', true, [], [null], {});
  return fc.tuple(fc.nat(paths.length - 1), junk).map(([index, replacement]) => {
    const copy = structuredClone(value);
    valueAt(copy, paths[index].slice(0, -1))[paths[index].at(-1)] = replacement;
    return JSON.stringify(copy);
  });
}

test('merge refuses a spoilt shard, or still tells of its failure', () => {
  assert.equal(code, 1);
  const lines = readFileSync(join(cwd, 'm.ndjson'), 'utf8').trim().split('\n');
  const whole = lines.map((line) => JSON.parse(line)).filter(({ stepDefinition }) => !stepDefinition);
  const holds = fc.property(spoilt(whole), (text) => {
    const merged = unlessRefused(SetupError, () => mergeStreams([readShard('m', JSON.parse(text))]));
    if (!merged) return;
    const results = new Results();
    for (const envelope of merged) results.add(envelope);
    assert.ok(!merged.at(-1).testRunFinished.success || results.scenarios[0].status === 'failed');
  });
  fc.assert(holds, seeded(200));
});

test('spoilt results are set aside, or are whole and have not become a pass', () => {
  const [file] = readStore(cwd).files;
  const holds = fc.property(spoilt(JSON.parse(readFileSync(file, 'utf8'))), (text) => {
    writeFileSync(file, text);
    const { results, files, damaged, otherVersion } = readStore(cwd);
    assert.deepEqual([...files, ...damaged, ...otherVersion], [file]);
    for (const { status, name, stages } of results)
      assert.deepEqual([status, typeof name, Array.isArray(stages)], ['failed', 'string', true]);
  });
  fc.assert(holds, seeded(200));
});
