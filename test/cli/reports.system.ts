import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { DEFINITIONS, VOCABULARY } from '../../steps/vocabulary.ts';
import { CLI, project, report, run, stagecheck } from '../support/cli.ts';
import { feature, nodeStage, oneStage } from '../support/stages.ts';

const SCENARIOS = {
  good: ['When upstream sends: >> {"id": 1}', 'Then downstream receives the messages unchanged'],
  bad: [
    'When upstream sends: >> {"id": 1} {"id": 2, "text": "long enough", "user": {"name": "a", "tags": [1], "settings": {}}}',
    'Then everything that the stage does not write passes through',
  ],
};
const PHP_LIKE = nodeStage('console.error("\\u001b[2J<b>&\\0"); out(line.replaceAll("{}", "[]"))');
const faulty = () => project({ ...oneStage({ code: PHP_LIKE }), 'features/a.feature': feature(SCENARIOS) });

test("the terminal report explains a failure, drops a log's terminal codes, and shows other control characters as text", async () => {
  const { code, stdout } = await stagecheck(['test'], { cwd: faulty() });
  assert.equal(code, 1);
  assert.equal(
    stdout.replace(/\d+\.\d s/, 'N s').replace(/from \d+ tried/, 'from N tried'),
    `under test  features/a.feature
  ✓ good
  Found in "bad": An empty object came out as an empty array.

✗ bad  s (node stage.mjs)
  Then everything that the stage does not write passes through  features/a.feature:15

  An empty object came out as an empty array.

    at        /user/settings
    sent      {}
    received  []

  Smallest input, from N tried:
    {"id":2,"user":{"settings":{}}}

  The end of its log:
    <b>&\\u0000

  Usual cause: Objects are decoded into a type that also serves for lists.
  Repeat:      stagecheck test features/a.feature:9 --seed 1
  Keep:        reports/runs/s/bad.feature

under test  features/a.feature
  ✗ bad

✗ bad  s (node stage.mjs)
  Then everything that the stage does not write passes through  features/a.feature:15
  An empty object came out as an empty array.

Fail. 2 scenarios: 1 passed, 1 failed (N s, seed 1)
`,
  );
});

test('JUnit, HTML and messages are written beside the terminal report', async () => {
  const cwd = faulty();
  const { stdout } = await stagecheck(
    ['test', '-f', 'junit:out/j.xml', '-f', 'html:out/r.html', '--format', 'message:out/m.ndjson'],
    { cwd },
  );
  const read = (name) => readFileSync(join(cwd, 'out', name), 'utf8');
  assert.match(stdout, /1 passed, 1 failed/);
  assert.match(read('j.xml'), /tests="2"[^>]*failures="1"[\s\S]*An empty object came out as an empty array/);
  assert.doesNotMatch(read('j.xml'), /[^\P{Cc}\n]/u);
  assert.match(read('r.html'), /<html[\s\S]*An empty object came out/);
  assert.match(read('r.html'), /<svg .*upstream.*exited with status 0.*downstream.*\[\]/);
  assert.equal(
    read('m.ndjson')
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line))
      .at(-1).testRunFinished.success,
    false,
  );
});

test('check writes the same formats, with a test case for each law', async () => {
  const { code, stdout } = await stagecheck(
    ['check', 's', '--seed', '1', '--law', 'passthrough', '--law', 'no-loss', '-f', 'junit'],
    { cwd: faulty() },
  );
  assert.match(stdout, /^<\?xml[\s\S]*tests="2"[^>]*failures="1"[\s\S]*classname="passthrough \(s\)"/);
  assert.equal(code, 1);
});

test("Cucumber's ways to choose scenarios hold", async () => {
  const cwd = project({
    ...oneStage(),
    'features/a.feature': feature({ one: SCENARIOS.good, two: SCENARIOS.good }).replace(
      'Scenario: two',
      '@slow\nScenario: two',
    ),
  });
  const chosen = async (...args) =>
    (await report(['test', ...args], { cwd })).scenarios.map(({ name }) => name);
  const choices = [
    ['features/a.feature:2'],
    ['--tags', '@slow'],
    ['--tags', 'not @slow'],
    ['--name', 'tw'],
    ['--shard', '2/2'],
  ];
  assert.deepEqual(await Promise.all(choices.map((args) => chosen(...args))), [
    ['one'],
    ['two'],
    ['one'],
    ['two'],
    ['two'],
  ]);
});

test('with --json, what a step prints stays off stdout', async () => {
  const steps = `import { Given } from 'stagecheck'; Given('noise', () => console.log('noise'));`;
  const cwd = project({
    ...oneStage(),
    'steps/a.mjs': steps,
    'features/a.feature': feature({ a: ['And noise', ...SCENARIOS.good] }),
  });
  for (const args of [[], ['--parallel', '2']])
    assert.equal((await report(['test', ...args], { cwd })).verdict, 'pass');
});

test('every report shows a waiver', async () => {
  const cwd = project(oneStage({ code: PHP_LIKE, contract: { waive: { passthrough: 'being fixed' } } }));
  const args = ['check', 's', '--seed', '1', '--law', 'passthrough', '--law', 'no-loss'];
  const [json, text] = await Promise.all([
    report(args, { cwd }),
    stagecheck([...args, '-f', 'junit:j.xml', '-f', 'html:r.html'], { cwd }),
  ]);
  assert.deepEqual(
    [json.code, json.law('passthrough').status, json.waivers],
    [0, 'skipped', [{ contract: 's', name: 'passthrough', reason: 'being fixed' }]],
  );
  assert.match(text.stdout, /Waived by s: passthrough \(being fixed\)/);
  assert.match(
    readFileSync(join(cwd, 'j.xml'), 'utf8'),
    /<property name="waived by s: passthrough" value="being fixed"\/>/,
  );
  assert.match(readFileSync(join(cwd, 'r.html'), 'utf8'), /Waived by s: passthrough \(being fixed\)/);
});

for (const [name, contract, command, message] of [
  ['nothing ever comes out', { kind: 'filter' }, ['sed', 'd'], /Nothing ever came out/],
  ['nothing is ever written', { writes: ['/extra'] }, ['cat'], /never changed anything under "writes"/],
]) {
  test(`there is no verdict where ${name}`, async () => {
    const cwd = project(oneStage({ contract: { ...contract, errors: undefined } }));
    const { code, errors } = await report(['check', 'contracts/s.contract.json', '--', ...command], { cwd });
    assert.match(errors.join(), message);
    assert.equal(code, 2);
  });
}

test('the example of each listed step is that step', async () => {
  const { stdout } = await stagecheck(['steps']);
  const steps = Object.values(VOCABULARY).flat();
  for (const { keyword, example } of steps)
    assert.ok(stdout.includes(`${keyword} ${example.split('\n')[0]}`), example);
  const cwd = project({
    'a.feature': `Feature: a\nScenario: b\n${steps.map(({ example }) => `* ${example}`).join('\n')}\n`,
  });
  const cucumber = join(dirname(CLI), '../../../node_modules/.bin/cucumber-js');
  const dry = await run(
    cucumber,
    ['a.feature', '--dry-run', '--import', join(dirname(CLI), '../../steps/index.js'), '-f', 'usage-json'],
    { cwd },
  );
  assert.deepEqual(
    JSON.parse(dry.stdout)
      .map(({ matches }) => matches.length)
      .sort(),
    DEFINITIONS.map(({ sentences }) => sentences.length).sort(),
  );
});
