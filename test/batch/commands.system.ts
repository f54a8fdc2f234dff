import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { Project } from '../../src/contract/project.ts';
import { lawsFor } from '../../src/laws/catalogue.ts';
import { project, report, stagecheck } from '../support/cli.ts';
import { feature } from '../support/stages.ts';
import { ATOMIC_COPY, COPY, filesOf, mailer } from './jobs.ts';

const BATCH_LAWS = ['inputs-untouched', 'rerunnable', 'restartable', 'atomic-output'];

const TWO = '{"id": 1} // {"id": 2}';
const SEND = `When upstream sends: >> ${TWO}`;
const WHOLE = `Then downstream receives: >> ${TWO}`;
const on = (name, ...steps) => [`Given the "${name}" ${name === 'p' ? 'pipeline' : 'stage'}`, SEND, ...steps];

test('a scenario runs, fails and restarts its jobs', async () => {
  const files = filesOf(
    {
      first: `echo "first ran" >&2; mkdir "$DIR/once" && ${COPY}`,
      atomic: ATOMIC_COPY,
      direct: COPY,
      appends: 'cat "$IN" >> "$OUT"',
      eats: `${COPY}; rm "$IN"`,
      mailer: mailer('sound'),
      stream: { run: 'cat', input: 'stdin' },
    },
    { stages: ['first', 'atomic'] },
  );
  const passing = {
    again: on('direct', 'When the job runs', WHOLE, 'When the job runs again', WHOLE),
    half: on(
      'direct',
      'When the job is killed after reading 1 message',
      'Then downstream receives: >> {"id": 1}',
    ),
    old: on('atomic', 'When the job runs', 'And the job runs out of disk space', WHOLE),
    pipeline: on(
      'p',
      'When the "atomic" job is killed after reading 1 message',
      'Then downstream receives nothing',
      'When the job is restarted',
      WHOLE,
    ),
    held: on(
      'mailer',
      'When the job is killed during call 2 to the "mail" service',
      'And the job is restarted',
      WHOLE,
      'And the "mail" service was called 3 times',
    ),
    outage: on(
      'mailer',
      'And the "mail" service fails 1 time',
      'When the job runs and fails',
      'Then the stage exits with status 1',
      'When the job is restarted',
      'And the job runs again',
      'Then the "mail" service was called 3 times',
    ),
    laws: on(
      'atomic',
      'Then the input files are left untouched',
      'And a second run in the same folder leaves the same result',
      'And a restart after a failure gives the result of a clean run',
      'And a failure leaves no half-written output',
    ),
  };
  const failing = {
    doubled: [on('appends', 'When the job runs', 'And the job runs again', WHOLE), /./],
    crashes: [on('first', 'When the job runs', 'And the job runs again'), /exited with status 1/],
    eaten: [on('eats', 'When the job runs', 'Then the input files are left untouched'), /removed its input/],
    unpromised: [on('direct', 'Then a failure leaves no half-written output'), /half-written/],
    survives: [on('direct', 'When the job runs and fails'), /was to exit with a failure/],
    missed: [on('mailer', 'When the job is killed during call 3 to the "mail" service'), /was to fail so/],
  };
  const refused = {
    stream: [on('stream', 'When the job runs'), /no batch job/],
    nothing: [on('direct', 'When the job runs', 'And the job is restarted'), /no run has just failed/],
    more: [on('direct', 'When the job runs', SEND), /same input/],
    early: [on('direct', WHOLE, 'When the job runs'), /has not run yet/],
    killed: [on('direct', 'When the job runs', 'And the stage is killed'), /acts during a run/],
  };
  const stepsOf = (cases) =>
    Object.fromEntries(Object.entries(cases).map(([name, [steps]]) => [name, steps]));
  const all = { ...passing, ...stepsOf(failing), ...stepsOf(refused) };
  const cwd = project({ ...files, 'features/a.feature': feature(all, '') });
  const { scenarios } = await report(['test'], { cwd });
  assert.equal(scenarios.length, Object.keys(all).length);
  for (const scenario of scenarios) {
    const { name, status } = scenario;
    const said = JSON.stringify(scenario);
    assert.equal(status, passing[name] ? 'passed' : failing[name] ? 'failed' : 'error', said);
    if (!passing[name]) assert.match(said, (failing[name] ?? refused[name])[1]);
  }
});

test('the laws are listed for batch jobs on files, and where they are promised', () => {
  const promises = ['atomic-output'];
  const jobs = new Project(
    project(
      filesOf({
        job: COPY,
        atomic: { run: ATOMIC_COPY, contract: { promises } },
        daemon: { run: COPY, stop: 'signal' },
        queue: { run: COPY, input: 'redis-list', stop: 'eof' },
        stream: { run: 'cat', input: 'stdin', contract: { promises } },
      }),
    ),
  );
  const listed = (name) =>
    lawsFor({ contract: jobs.stage(name).contract, stages: [jobs.stage(name)] })
      .map((law) => law.name)
      .filter((law) => BATCH_LAWS.includes(law));
  assert.deepEqual(['job', 'atomic', 'daemon', 'queue', 'stream'].map(listed), [
    BATCH_LAWS.slice(0, 3),
    BATCH_LAWS,
    [],
    [],
    promises,
  ]);
});

test('check judges the laws, and docs and diff tell of them', async () => {
  const files = filesOf({ s: { run: COPY, contract: { promises: ['atomic-output'] } } });
  const cwd = project({
    ...files,
    'stages/piped/stage.json': { contract: 's', run: 'cat' },
    'contracts/p.pipeline.json': { pipeline: 'p', stages: ['s'] },
    'less.contract.json': { ...files['contracts/s.contract.json'], promises: [] },
  });
  const { law } = await report(
    ['check', 's', '--seed', '1', ...BATCH_LAWS.flatMap((name) => ['--law', name])],
    { cwd },
  );
  assert.deepEqual(
    BATCH_LAWS.map((name) => law(name).status),
    ['held', 'held', 'held', 'broken'],
  );
  assert.match(law('atomic-output').reason, /half-written/);
  await stagecheck(['docs'], { cwd });
  const page = readFileSync(join(cwd, 'reports/specs/contracts/s.md'), 'utf8');
  assert.match(page, /restartable.*held.*skipped \(it is no batch job/);
  const { code, stdout } = await stagecheck(['diff', 'contracts/s.contract.json', 'less.contract.json'], {
    cwd,
  });
  assert.deepEqual([code, /promises "atomic-output"/.test(stdout)], [1, true]);
});
