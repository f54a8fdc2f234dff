import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { exampleFiles } from '../docs/pages.ts';
import { project, report, stagecheck } from '../support/cli.ts';

const EXAMPLE = exampleFiles('plugins/resource');
const SEND = 'When upstream sends:\n"""\n{"id": 1}\n"""\nThen downstream receives 1 message';

/** For each resource, a stage and a scenario of the same name. `note` adds a line to calls.txt. */
function projectWith(resources) {
  const names = Object.keys(resources);
  const cwd = project({
    'contracts/file-order.contract.yaml': EXAMPLE['contracts/file-order.contract.yaml'],
    'plugins/all.mjs': [
      "import { appendFileSync } from 'node:fs'; import { defineResource } from 'stagecheck';",
      "const note = (text) => appendFileSync('calls.txt', text + '\\n');",
      ...names.map(
        (name) => `defineResource({ name: '${name}', start() {}, reset() {}, ${resources[name]} });`,
      ),
    ].join('\n'),
    'features/all.feature': `Feature: all\n${names.map((name) => `Scenario: ${name}\nGiven the "${name}" stage\n${SEND}\n`).join('')}`,
    ...Object.fromEntries(
      names.map((name) => [
        `stages/${name}/stage.yaml`,
        { contract: 'file-order', run: 'cat', resources: { [name]: null } },
      ]),
    ),
  });
  return { cwd, calls: () => readFileSync(join(cwd, 'calls.txt'), 'utf8').trim().split('\n') };
}

const NOTING = "start: () => note('start'), reset: () => note('reset'), stop: async () => note('stop')";

describe("a plugin's resource", { concurrency: 2 }, () => {
  test('is judged by a law, which clears a sound stage and shrinks a faulty one', async () => {
    const cwd = project({
      ...EXAMPLE,
      'stages/lazy/stage.yaml': EXAMPLE['stages/file-order/stage.yaml'],
      // It files only its first order, so without a reset earlier runs would hide that.
      'stages/lazy/file-order.mjs': `import { writeFileSync } from 'node:fs'; let count = 0;
        export default (order) => (count++ || writeFileSync(process.env.ARCHIVE + '/' + order.id, ''), order);`,
    });
    const { code, laws } = await report(['check', '--law', 'archived', '--seed', '1'], { cwd });
    assert.deepEqual(
      [code, ...laws.map(({ stage, status }) => [stage, status])],
      [1, ['file-order', 'held'], ['lazy', 'broken']],
    );
    assert.equal(laws[1].counterexamples[0].input.length, 2);
  });

  test('has faults and a snapshot in scenarios', async () => {
    const feature = EXAMPLE['features/archive.feature'];
    const cwd = project({
      ...EXAMPLE,
      'features/b.feature': feature.replace('only "2"', 'only "1"'),
      'features/c.feature': feature.replace('"gone"', '"goen"'),
    });
    const { scenarios, ...rest } = await report(['test'], { cwd });
    assert.deepEqual(
      scenarios.slice(0, 2).map(({ status }) => status),
      ['passed', 'failed'],
    );
    assert.match(JSON.stringify([scenarios[2], rest.errors]), /has no fault \\"goen\\".*gone/);
  });

  test('is started once, reset before each run, and stopped', async () => {
    const { cwd, calls } = projectWith({ noted: NOTING });
    assert.equal((await stagecheck(['check', '--law', 'deterministic'], { cwd })).code, 0);
    assert.match(calls().join(), /^start(,reset){2,},stop$/);
  });

  test('is stopped on a signal', async () => {
    const { cwd, calls } = projectWith({ noted: `${NOTING}, env: () => ({ pid: process.pid })` });
    const stage = { contract: 'file-order', run: 'kill $US; sleep 60', env: { US: '${noted.pid}' } };
    project({ 'stages/noted/stage.yaml': { ...stage, resources: { noted: {} } } }, cwd);
    assert.equal((await stagecheck(['check'], { cwd })).code, 143);
    assert.deepEqual(calls(), ['start', 'reset', 'stop']);
  });

  test('that fails, hangs or dies is no verdict on the stage', async () => {
    const slip = '() { throw new Error("a slip"); }';
    const { cwd } = projectWith({
      a: `start${slip}`,
      b: `reset${slip}`,
      c: `snapshot${slip}`,
      d: 'timeoutMs: 300, reset: () => new Promise(() => {})',
      e: `async start({ run, folder }) { await run(['sh', '-c', 'echo up; until [ -e end ]; do sleep 0.01; done; exit 3'], { ready: /up/ }); return folder; },
        async snapshot(folder) { appendFileSync(folder + '/end', ''); await new Promise((done) => process.once('SIGCHLD', () => setTimeout(done))); }`,
      f: `stop${slip}`,
    });
    const { code, output } = await stagecheck(['test'], { cwd });
    assert.equal(code, 2);
    for (const expected of [
      'cannot start the resource "a": a slip',
      'cannot reset the resource "b": a slip',
      'cannot take a snapshot of the resource "c": a slip',
      'cannot reset the resource "d": no answer in 0.3 s',
      'the resource "e" has died: sh exited with status 3',
      'cannot stop the resource "f": a slip',
    ])
      assert.ok(output.includes(expected), `${expected}\n${output}`);
  });

  test('that throws from a timer does not fail the stage', async () => {
    const { cwd } = projectWith({
      a: 'start: () => new Promise((done) => setTimeout(() => { setTimeout(done); throw new Error("stray"); }))',
    });
    for (const command of ['test', 'check']) {
      const { code, output } = await stagecheck([command], { cwd });
      assert.deepEqual([code, output.includes('stray')], [2, true], output);
    }
  });

  test('is refused by name or option where the stage file is wrong', async () => {
    const file = 'stages/file-order/stage.yaml';
    for (const [from, to, expected] of [
      ['archive:', 'archve:', /stage.yaml:4: there is no resource "archve"\n.*archive/],
      ['subfolder', 'subfoldr', /has no option "subfoldr"\n.*subfolder/],
    ]) {
      const cwd = project({ ...EXAMPLE, [file]: EXAMPLE[file].replace(from, to) });
      const { code, output } = await stagecheck(['check'], { cwd });
      assert.match(output, expected);
      assert.equal(code, 2);
    }
  });
});
