import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { shard } from '../../src/cli/option-values.ts';
import { project, report, stagecheck } from '../support/cli.ts';
import { feature, nodeStage, oneStage } from '../support/stages.ts';

const sending = (text) => [
  `When upstream sends: >> {"id": 1, "text": "${text}"}`,
  'Then downstream receives the messages unchanged',
];
const code = nodeStage('console.error("::warning::<b>100%</b>"); out({ ...m, text: m.text.trim() })');
const suite = (more = {}) =>
  project({
    ...oneStage({ code }),
    'features/a.feature': feature({
      a: sending('a'),
      'b, <i>padded</i>': sending(' b '),
      c: sending('c'),
      ...more,
    }),
  });

test("on GitHub a failure is an annotation and part of the summary, and a stage's log is no command", async () => {
  const cwd = suite();
  const { stdout } = await stagecheck(['test'], {
    cwd,
    env: { GITHUB_ACTIONS: 'true', GITHUB_WORKSPACE: cwd, GITHUB_STEP_SUMMARY: join(cwd, 'summary.md') },
  });
  const [, quoted, commands] = /^::stop-commands::(?:\S+)\n(.*)^::[\w-]+::\n(.*)$/ms.exec(stdout);
  assert.match(quoted, /::warning::/);
  assert.match(
    commands,
    /^::error file=features\/a.feature,line=15,title=b%2C <i>padded<\/i> \(s\)::Downstream received .*%0A.*100%25.*\n$/,
  );
  const summary = readFileSync(join(cwd, 'summary.md'), 'utf8');
  assert.match(summary, /❌ fail[\s\S]*2 passed, 1 failed[\s\S]*&#60;i&#62;padded/);
  assert.doesNotMatch(summary, /<[bi]>/);
});

test("many long failures keep within GitHub's limits", async () => {
  const cwd = project({
    'steps/a.mjs':
      "import { Given } from 'stagecheck'; Given('a flood', () => { throw new Error('<'.repeat(9000)); });",
    'features/a.feature': `Feature: a\n${'Scenario: b\nGiven a flood\n'.repeat(70)}`,
  });
  const file = join(cwd, 'summary.md');
  const { stdout } = await stagecheck(['test'], {
    cwd,
    env: { GITHUB_ACTIONS: 'true', GITHUB_STEP_SUMMARY: file },
  });
  const annotations = stdout.match(/^::error .*/gm);
  assert.equal(annotations.length, 10);
  assert.match(annotations[9], /title=61 more failures/);
  assert.ok(readFileSync(file).length <= 2 ** 20);
  assert.match(readFileSync(file, 'utf8'), /70 failed.*<details>.*The log has the rest/s);
});

test('shards merge into the report of one run, and a missing one is noticed', async () => {
  const cwd = suite();
  const shards = await Promise.all(
    [1, 2, 3, 4].map((index) =>
      stagecheck(['test', '--shard', `${index}/4`, '-f', `message:out/${index}.ndjson`], { cwd }),
    ),
  );
  assert.deepEqual(
    shards.map(({ code }) => code),
    [0, 1, 0, 0],
  );

  const merged = await report(
    ['merge', 'out/*.ndjson', '-f', 'junit:all.xml', '-f', 'html:all.html', '-f', 'message:all.ndjson'],
    { cwd },
  );
  const read = (name) => readFileSync(join(cwd, name), 'utf8');
  assert.deepEqual(
    [merged.code, merged.errors, merged.scenarios.map(({ status }) => status)],
    [1, [], ['passed', 'failed', 'passed']],
  );
  assert.equal(
    merged.scenarios[1].counterexamples[0].repeat,
    'stagecheck test features/a.feature:9 --seed 1',
  );
  assert.match(read('all.xml'), /tests="3"[^>]*failures="1"/);
  assert.match(
    read('all.html'),
    /2 passed, 1 failed.*stagecheck merge.*stagecheck test features\/a.feature:9 --seed 1/s,
  );
  assert.equal(read('all.ndjson').match(/"gherkinDocument":/g).length, 1);
  assert.equal(read('all.ndjson').match(/"testCaseFinished"/g).length, 3);

  const lines = read('out/3.ndjson').split('\n');
  const write = (name, kept) => writeFileSync(join(cwd, `out/${name}.ndjson`), kept.join('\n'));
  write('cut', lines.slice(0, -3));
  write(
    'holed',
    lines.filter((line) => !line.includes('"testCaseFinished"')),
  );
  await stagecheck(['test', '--shard', '2/4', '--name', '^[ac]', '-f', 'message:out/named.ndjson'], { cwd });
  await stagecheck(['test', '--shard', '3/5', '-f', 'message:out/fifths.ndjson'], { cwd });
  for (const [names, why] of [
    ['1 3 4', /not the 4 shards of one run: found 1\/4, 3\/4, 4\/4/],
    ['1 3 3 4', /found 1\/4, 3\/4, 3\/4, 4\/4/],
    ['1 fifths 4', /found 1\/4, 3\/5, 4\/4/],
    ['1 named 3 4', /named.ndjson: this run selected other scenarios/],
    ['1 2 cut 4', /cut.ndjson: this run did not finish/],
    ['1 2 holed 4', /features\/a.feature:\d+ ran 0 times/],
  ]) {
    const files = names.split(' ').map((name) => `out/${name}.ndjson`);
    const { code, errors } = await report(['merge', ...files, '-f', 'junit:all.xml'], { cwd });
    assert.match(errors[0], why);
    assert.equal(code, names.includes('holed') ? 1 : 2);
    assert.match(read('all.xml'), /errors="1"/);
  }
});

test('a shard is counted from 1', () => {
  assert.deepEqual(shard('3/3'), { index: 3, total: 3 });
  for (const text of ['0/3', '4/3', '1/0', '1', '1/3/5', '-1/3', '1.5/3', ''])
    assert.throws(() => shard(text), /counted from 1/);
});

test('runs of different features are not merged', async () => {
  const folders = [suite(), suite({ d: sending('d') })];
  await Promise.all(
    folders.map((cwd, index) =>
      stagecheck(['test', '--shard', `${index + 1}/2`, '-f', 'message:m.ndjson'], { cwd }),
    ),
  );
  const { code, errors } = await report(['merge', ...folders.map((folder) => join(folder, 'm.ndjson'))], {
    cwd: folders[0],
  });
  assert.match(errors[0], /other features or steps/);
  assert.equal(code, 2);
});
