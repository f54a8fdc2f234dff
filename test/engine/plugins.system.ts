import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { filesIn, read } from '../docs/pages.ts';
import { project, report, stagecheck } from '../support/cli.ts';
import { feature } from '../support/stages.ts';

const EXAMPLE = filesIn(read('docs/guides/extending.md'));
const CONTRACT = 'contracts/price.contract.yaml';
const law = (name, keys) => `defineLaw({ name: '${name}', about: 'A test.', ${keys} });`;
const judging = (judge) =>
  `*trials({ messages }) { yield { inputs: messages.slice(0, 3), judge: ${judge} }; }`;

describe("a plugin's law", { concurrency: 2 }, () => {
  test('holds on a sound stage, is shrunk on a faulty one, and is in the specification', async () => {
    const cwd = project({
      ...EXAMPLE,
      'stages/off/stage.yaml': 'contract: price\nmodule: off.mjs',
      'stages/off/off.mjs':
        'export default (o) => ({ ...o, total: o.cents.slice(0, 1).reduce((a, b) => a + b, 50) });',
      'plugins/of-another-tool.js': 'throw new Error("not ours");',
    });
    const { code, laws } = await report(['check', '--law', 'adds-up', '--seed', '1'], { cwd });
    assert.deepEqual(
      [code, ...laws.map(({ stage, status }) => [stage, status])],
      [1, ['off', 'broken'], ['price', 'held']],
    );
    const [{ input, keep }] = laws[0].counterexamples;
    assert.deepEqual(
      input.map((line) => JSON.parse(line).cents.length),
      [2],
    );
    assert.match(readFileSync(join(cwd, keep), 'utf8'), /Then it keeps the "adds-up" law/);
    assert.deepEqual(
      (await report(['test', keep], { cwd })).scenarios.map(({ status }) => status),
      ['failed'],
    );
    await stagecheck(['docs'], { cwd });
    assert.match(
      readFileSync(join(cwd, 'reports/specs/contracts/price.md'), 'utf8'),
      /adds-up.*held.*broken/,
    );
  });

  test('is never held by mistake', async () => {
    const laws = {
      throws: judging('() => { throw new Error("a slip"); }'),
      'gives-nothing': judging('() => {}'),
      'gives-false': judging('() => false'),
      'has-no-trial': '*trials() {}',
      'has-no-input': '*trials() { yield { inputs: [], judge: () => [] }; }',
      undecided: judging('() => ({ unknown: "no clock" })'),
      'sends-nothing':
        '*trials(s) { yield { inputs: s.messages, scripts: () => [s.batch([])], judge: () => [] }; }',
      'misspelt-action': `*trials(s) { yield { inputs: s.messages, scripts: () => [[{ do: 'sned' }]], judge: () => [] }; }`,
      'misspelt-key': '*trials(s) { yield { inputs: s.messages, script: () => [], judge: () => [] }; }',
      'applies-throws': `applies: (subject) => subject.no.such, ${judging('() => []')}`,
      'needs-all-three': judging('([run]) => [{ summary: String(run.outputs[2].value.id) }]'),
      'edits-a-message': `*trials({ messages: [first] }) { first.value.id = 77; yield { inputs: [first],
        judge: ([run]) => (run.outputs[0].value.id === 77 ? [] : [{ summary: 'the original was sent' }]) }; }`,
      inapplicable: `applies: () => ({ no: 'not here' }), ${judging('() => []')}`,
      'makes-its-own': `*trials() { yield { inputs: [{ value: { id: 1, cents: [], big: 2n ** 60n } }],
        judge: ([run]) => (typeof run.inputs[0].value.big === 'bigint' ? [] : [{ summary: 'no bigint' }]) }; }`,
    };
    const plugin = Object.entries(laws).map(([name, keys]) => law(name, keys));
    const cwd = project({
      ...EXAMPLE,
      'plugins/more.cjs': ["const { defineLaw } = require('stagecheck');", ...plugin].join('\n'),
    });
    const result = await report(['check', ...Object.keys(laws).flatMap((name) => ['--law', name])], { cwd });
    assert.deepEqual(
      result.laws.map(({ status }) => status),
      [...Array(10).fill('unknown'), 'broken', 'held', 'skipped', 'held'],
    );
    assert.match(result.errors.join(), /the law "throws" failed: Error: a slip/);
  });

  for (const [what, files, complaint] of [
    [
      'a misspelt parameter',
      { [CONTRACT]: EXAMPLE[CONTRACT].replace('fee: 50', 'fee: 50, fe: 1') },
      /"adds-up.fe"/,
    ],
    [
      'no parameters',
      { [CONTRACT]: EXAMPLE[CONTRACT].replace('{ adds-up: { fee: 50 } }', 'adds-up') },
      /needs its parameters/,
    ],
    [
      'the name of a built-in law',
      { 'plugins/b.mjs': `import { defineLaw } from 'stagecheck';${law('no-loss', '*trials() {}')}` },
      /two laws are named/,
    ],
    [
      'a syntax error',
      { 'plugins/b.ts': "import { defineLaw } from 'stagecheck'; defineLaw({" },
      /plugins\/b.ts: this plugin could not be loaded/,
    ],
  ]) {
    test(`with ${what} is refused`, async () => {
      const { code, errors } = await report(['check'], { cwd: project({ ...EXAMPLE, ...files }) });
      assert.equal(code, 2);
      assert.match(errors.join(), complaint);
    });
  }

  test('and the features of the built-in laws run as scenarios, whatever their tags', async () => {
    const cwd = project({
      ...EXAMPLE,
      'features/a.feature': feature(
        { unsent: ['Then it keeps the "adds-up" law'], misnamed: ['Then it keeps the "adds" law'] },
        'Given the "price" stage',
      ),
      'features/b.feature': read('features/laws/no-duplicates.feature'),
      'features/c.feature': `@law-enforcement\n${feature({ wrong: ['When upstream sends: >> {"id":1,"cents":[]}', 'Then downstream receives nothing'] }, 'Given the stage under test')}`,
    });
    const { scenarios } = await report(['test'], { cwd });
    assert.deepEqual(
      scenarios.map(({ status }) => status),
      ['passed', 'error', 'passed', 'failed', 'passed'],
    );
  });
});
