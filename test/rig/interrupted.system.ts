import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, readlinkSync, symlinkSync, writeFileSync } from 'node:fs';
import { constants } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';
import { writeWhole } from '../../src/contract/files/write-whole.ts';
import { CLI, environment, project, ROOT } from '../support/cli.ts';
import { eventually, processesWith } from '../support/processes.ts';
import { feature, oneStage } from '../support/stages.ts';

const ECHO = ['When upstream sends: >> {"id": 1}', 'Then downstream receives the messages unchanged'];
const REPORTS = ['--format', 'junit:out/junit.xml', '--format', 'message:out/messages.ndjson'];
/** It ignores signals, and has a child outside its process group. */
const STUCK = `trap '' TERM INT HUP; setsid sh -c 'touch reached; exec sleep 600' & sleep 600`;

function start(t, stage, words = [CLI, 'test', ...REPORTS]) {
  const cwd = project({
    ...oneStage({ stage: { run: 'cat', timeout: '10m', teardown: 'touch torn', ...stage } }),
    'features/a.feature': feature({ a: ECHO }),
    'out/junit.xml': 'of an earlier run',
  });
  const TMPDIR = project();
  const env = environment({ TMPDIR, NODE_EXTRA_CA_CERTS: undefined });
  const child = spawn(process.execPath, words, { cwd, env, detached: true });
  t.after(() => child.kill('SIGKILL'));
  const has = (name) => existsSync(join(cwd, 'stages/s', name));
  return {
    child,
    has,
    exited: once(child, 'exit').then(([code]) => code),
    reaches: (name = 'reached') => eventually(() => has(name)),
    open: (gate) => writeFileSync(join(cwd, 'stages/s', gate), ''),
    report: (name) => readFileSync(join(cwd, 'out', name), 'utf8'),
    files: () => readdirSync(TMPDIR),
    processesEnd: () => eventually(() => processesWith(TMPDIR).length === 0),
  };
}

for (const [signal, step, more = []] of [
  ['SIGINT', 'build'],
  ['SIGHUP', 'setup'],
  ['SIGQUIT', 'run'],
  ['SIGTERM', 'run', ['--parallel', '1']],
]) {
  test(`${signal} in the ${[step, ...more].join(' ')} leaves no process or file, and reports that are no pass`, async (t) => {
    const run = start(t, { [step]: STUCK }, [CLI, 'test', ...REPORTS, ...more]);
    await run.reaches();
    run.child.kill(signal);
    assert.equal(await run.exited, 128 + constants.signals[signal]);
    assert.deepEqual([run.files(), run.has('torn')], [[], step !== 'build']);
    assert.match(run.report('junit.xml'), new RegExp(`<error message="${signal} ended the run`));
    assert.match(run.report('messages.ndjson'), /"success":false.*\n$/);
    await run.processesEnd();
  });
}

test('a second Ctrl-C does not cut the teardown short', async (t) => {
  const teardown = 'touch tearing; until [ -e go ]; do sleep 0.02; done; touch torn';
  const run = start(t, { run: STUCK, teardown });
  await run.reaches();
  process.kill(-run.child.pid, 'SIGINT');
  await run.reaches('tearing');
  process.kill(-run.child.pid, 'SIGINT');
  run.open('go');
  assert.deepEqual([await run.exited, run.has('torn'), run.files()], [130, true, []]);
  await run.processesEnd();
});

test('after SIGKILL, a guard ends the processes and removes the temporary files', async (t) => {
  const run = start(t, { run: STUCK });
  await run.reaches();
  run.child.kill('SIGKILL');
  await run.processesEnd();
  assert.deepEqual(run.files(), []);
});

test('the worker of a plain cucumber-js leaves when that has gone', async (t) => {
  const words = [join(ROOT, 'node_modules/.bin/cucumber-js'), '--import', join(ROOT, 'dist/steps/index.js')];
  const run = start(t, { run: STUCK }, [...words, '--parallel', '1']);
  await run.reaches();
  run.child.kill('SIGTERM');
  await run.processesEnd();
  assert.deepEqual([run.files(), run.has('torn')], [[], true]);
});

for (const stream of ['stdout', 'stderr']) {
  test(`a closed ${stream} ends the command with no verdict, and leaves nothing`, async (t) => {
    const script = `while echo a; echo a >&2; do sleep 0.02; done & cat > /dev/null; kill $!`;
    const run = start(t, {}, [CLI, 'pipe', '--from', '-', '--to', '-', '--', 'sh', '-c', script]);
    await once(run.child[stream], 'data');
    run.child[stream].destroy();
    assert.deepEqual([await run.exited, run.files()], [2, []]);
    await run.processesEnd();
  });
}

test('a file is replaced whole, and a link is written through', () => {
  const folder = project({ report: 'old', target: 'old' });
  symlinkSync('target', join(folder, 'link'));
  assert.throws(() => writeWhole(join(folder, 'report'), undefined));
  assert.equal(readFileSync(join(folder, 'report'), 'utf8'), 'old');
  for (const name of ['report', 'link']) writeWhole(join(folder, name), 'new');
  const texts = readdirSync(folder).map((name) => readFileSync(join(folder, name), 'utf8'));
  assert.deepEqual([texts, readlinkSync(join(folder, 'link'))], [['new', 'new', 'new'], 'target']);
});
