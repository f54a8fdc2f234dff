// Whenever the exit status is not 0, each format says so.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { parseXml } from '@rgrove/parse-xml';
import { project, stagecheck } from '../support/cli.ts';
import { feature, oneStage } from '../support/stages.ts';

const ECHO = ['When upstream sends: >> {"id": 1}', 'Then downstream receives the messages unchanged'];
const FORMATS = ['junit', 'html', 'json', 'message', 'summary', 'pretty'];

/** For each test case: its name, and the element that gives its result. */
function testCases(xml) {
  const named = (parent, pattern) => parent.children.filter(({ name }) => pattern.test(name ?? ''));
  return named(parseXml(xml).root, /testcase/).map((each) => [
    each.attributes.name,
    named(each, /failure|error|skipped/)[0]?.name,
  ]);
}

async function withFormats(words, files = {}) {
  const stale = Object.fromEntries(FORMATS.map((name) => [`out/${name}`, 'of an earlier run']));
  const stage = oneStage({ stage: { run: 'cat' } });
  const cwd = project({ ...stage, 'features/a.feature': feature({ a: ECHO }), ...stale, ...files });
  const result = await stagecheck([...words, ...FORMATS.flatMap((name) => ['-f', `${name}:out/${name}`])], {
    cwd,
  });
  return { ...result, read: (name) => readFileSync(join(cwd, 'out', name), 'utf8') };
}

test('a run that passes shows no error in any format', async () => {
  const { code, read } = await withFormats(['test']);
  assert.equal(code, 0);
  assert.deepEqual(testCases(read('junit')), [['a', undefined]]);
  assert.match(read('summary'), /1 scenario \(1 passed\)/);
  assert.equal(JSON.parse(read('json')).length, 1);
  assert.doesNotMatch(read('message'), /"status":"FAILED"/);
  assert.match(read('html'), /<title>Pass · stagecheck test</);
});

const hook =
  "import { AfterAll } from '@cucumber/cucumber'; AfterAll(() => { throw new Error('no tidying'); });";
const idle = oneStage({ contract: { writes: ['/extra'] }, stage: { run: 'cat' } });

for (const [name, words, files, why] of [
  ['a bad option', ['test', '--shard', '0/3'], {}, /counted from 1/],
  ['a stage that does not exist', ['check', 'nothing'], {}, /nothing/],
  ['a feature that does not parse', ['test'], { 'features/b.feature': 'Given x' }, /Gherkin cannot take/],
  ['a scenario with no steps', ['test'], { 'features/b.feature': 'Feature: b\nScenario: c' }, /has no steps/],
  ['a step file that throws', ['test'], { 'steps/a.mjs': 'throw new Error("unloadable")' }, /unloadable/],
  ['a hook that fails', ['test'], { 'steps/a.mjs': hook }, /no tidying/],
  ['a pass that proves nothing', ['check', 's', '--law', 'conforms'], idle, /never changed anything/],
  ['a report that has no place', ['test', '-f', 'usage:features'], {}, /cannot write the usage report/],
  [
    'a format that throws',
    ['test', '-f', './format.mjs:out/own'],
    { 'format.mjs': 'export default class { constructor() { throw new Error("jammed"); } }' },
    /cannot write the .{1,3}format.mjs report to out.{1,2}own: jammed/,
  ],
]) {
  test(`every format tells of ${name}`, async () => {
    const { code, output, read } = await withFormats(words, files);
    assert.equal(code, 2, output);
    assert.match(output, why);
    for (const format of FORMATS) assert.match(read(format), why, format);
    assert.equal(testCases(read('junit')).at(-1)[1], 'error');
    assert.equal(JSON.parse(read('json')).at(-1).elements[0].steps[0].result.status, 'failed');
    assert.equal(JSON.parse(read('message').trim().split('\n').at(-1)).testRunFinished.success, false);
  });
}

test('JUnit on stdout is well-formed, names each scenario apart, and tells the results apart', async () => {
  const steps = `import { Given } from 'stagecheck';
    Given('noise', () => console.log('<noise'));
    Given('a skip', () => 'skipped');
    Given('a failure', () => { throw new Error(']]> ]]> <a>\\0'); });`;
  const scenarios = ['noise', 'a skip', 'a failure', 'no such step'].map(
    (step) => `Scenario: a\nGiven ${step}`,
  );
  const cwd = project({
    'steps/a.mjs': steps,
    'features/a.feature': ['Feature: f', ...scenarios, 'Scenario: a #2\nGiven noise'].join('\n'),
  });
  const { code, stdout } = await stagecheck(['test', '-f', 'junit'], { cwd });
  assert.equal(code, 1);
  assert.deepEqual(testCases(stdout), [
    ['a', undefined],
    ['a #2', 'skipped'],
    ['a #3', 'failure'],
    ['a #4', 'error'],
    ['a #2 #2', undefined],
  ]);
  assert.match(stdout, /tests="5" skipped="1" failures="1" errors="1"/);
});
