import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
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
  assert.equal(read('all.html').match(/"gherkinDocument":/g).length, 1);
  assert.equal(read('all.ndjson').match(/"testCaseFinished"/g).length, 3);

  const partial = await report(['merge', 'out/1.ndjson', 'out/3.ndjson', 'out/4.ndjson'], { cwd });
  assert.equal(partial.code, 2);
  assert.match(partial.errors[0], /not the 4 shards of one run/);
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
