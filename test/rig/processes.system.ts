// The stdio suite runs in the portable form. Every other suite uses the form of this machine.
import '../support/portable.ts';
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { isStarved } from '../../src/rig/platform/usage.ts';
import { CLI, environment, project } from '../support/cli.ts';
import { eventually, isGone } from '../support/processes.ts';
import { feature, nodeStage, oneStage, runScenarios } from '../support/stages.ts';

const ECHO = {
  echo: ['When upstream sends: >> {"id": 1} {"id": 2}', 'Then downstream receives the messages unchanged'],
};
const shell = (command, more = {}) => oneStage({ stage: { run: command, ...more } });
const read = (cwd, name) => readFileSync(join(cwd, 'stages/s', name), 'utf8');

test('a crash gives the exit status, the end of the log and the smallest input', async () => {
  const code = nodeStage('if (m.id === 2) { console.error("boom"); process.exit(7); } out(line)');
  const { named, code: status } = await runScenarios(oneStage({ code }), ECHO);
  const [{ summary, log, input }] = named.echo.counterexamples;
  assert.deepEqual(
    [status, summary, log, input],
    [1, 'The stage exited with status 7.', ['boom'], ['{"id":2}']],
  );
});

test('a stage that fails on any input has started, and is at fault', async () => {
  const { code, named } = await runScenarios(shell('read line; echo boom >&2; exit 3'), ECHO);
  assert.deepEqual([code, named.echo.reason], [1, 'The stage exited with status 3.']);
});

test('a hang names what was awaited, and the stage and its children are ended', async () => {
  const { named, cwd } = await runScenarios(
    shell("trap '' TERM; echo stuck >&2; cat; sleep 600 & echo $! > pid; wait", { timeout: '300ms' }),
    ECHO,
  );
  assert.match(named.echo.reason, /no progress for 0.3 s while we waited for it to exit/);
  assert.deepEqual(named.echo.counterexamples[0].log, ['stuck']);
  await eventually(() => isGone(read(cwd, 'pid')));
});

test('only a stage that is ready to run, and has had little of a core, is waited for again', async (t) => {
  const [spinning, asleep] = ['while :; do :; done', 'read line'].map((script) => {
    const child = spawn('sh', ['-c', script], { detached: true });
    t.after(() => child.kill());
    return [child.pid];
  });
  const HOUR_MS = 3_600_000;
  await eventually(() => !isStarved(spinning, 40) && !isStarved(asleep, HOUR_MS));
  assert.ok(isStarved(spinning, HOUR_MS));
});

test('a child that holds the output open does not outlive the stage, or fail it', async () => {
  const { code, cwd } = await runScenarios(shell('sleep 600 & echo $! > pid; cat'), ECHO);
  assert.equal(code, 0);
  await eventually(() => isGone(read(cwd, 'pid')));
});

test('a stage that floods its output is stopped', async () => {
  const { named } = await runScenarios(shell('cat > /dev/null; yes | tr -d "\\n"'), ECHO);
  assert.match(named.echo.reason, /had not finished/);
});

for (const signal of ['SIGINT', 'SIGTERM']) {
  test(`after ${signal}, no process or temporary file is left, and the teardown has run`, async () => {
    const files = shell('echo $$ > pid.part; mv pid.part pid; exec sleep 600', {
      teardown: 'touch torn-down',
      timeout: '60s',
    });
    const [cwd, TMPDIR] = [project({ ...files, 'features/a.feature': feature(ECHO) }), project()];
    const child = spawn(process.execPath, [CLI, 'test'], {
      cwd,
      env: environment({ TMPDIR }),
      stdio: 'ignore',
    });
    await eventually(() => existsSync(join(cwd, 'stages/s/pid')));
    child.kill(signal);
    await once(child, 'exit');
    await eventually(() => isGone(read(cwd, 'pid')));
    assert.deepEqual(readdirSync(TMPDIR), []);
    assert.ok(existsSync(join(cwd, 'stages/s/torn-down')));
  });
}

test('the build runs once, also in parallel, and setup and teardown around each start', async () => {
  const stage = {
    build: 'sleep 0.2; echo built >> built',
    setup: 'echo ready > "$DIR/state"',
    teardown: 'cat "$DIR/state" >> torn',
    env: { DIR: '${run.dir}' },
  };
  const { code, cwd } = await runScenarios(
    shell('test -e built && test -e "$DIR/state" && cat', stage),
    { a: ECHO.echo, b: ECHO.echo, c: ECHO.echo },
    ['--parallel', '2'],
  );
  assert.deepEqual([code, read(cwd, 'built'), read(cwd, 'torn')], [0, 'built\n', 'ready\nready\nready\n']);
});

test('a daemon is stopped once a fence has passed; where none can, the report says how we knew', async () => {
  const code = nodeStage('out(line)', 'console.error("listening"); setInterval(() => {}, 1000);');
  const result = await runScenarios(oneStage({ code, stage: { stop: 'signal', ready: 'listening' } }), ECHO);
  assert.equal(result.code, 0);
  assert.doesNotMatch(result.notes.join(), /quiet period/);
  const files = oneStage({
    code,
    contract: { kind: 'aggregate' },
    stage: { stop: 'signal', ready: 'listening' },
  });
  const unfenced = await runScenarios(files, ECHO);
  assert.match(unfenced.notes.join(), /quiet period/);
});

test('error records may share a stream with outputs', async () => {
  const steps = [
    'When upstream sends the raw lines: >> oops // {"id": 1}',
    'Then downstream receives: >> {"id": 1}',
    'And the error store holds the message',
  ];
  const { code } = await runScenarios(shell('node stage.mjs 2>&1', { errors: 'stdout' }), { steps });
  assert.equal(code, 0);
});

test('a daemon has time to finish at SIGTERM, and its own exit status counts', async () => {
  const daemon = `setInterval(() => {}, 1000); process.on('SIGTERM', () => setTimeout(process.exit, 400, 7));`;
  const files = oneStage({ code: nodeStage('out(line)', daemon), stage: { stop: 'signal' } });
  const result = await runScenarios(files, { echo: [...ECHO.echo, 'And the stage exits with status 7'] });
  assert.equal(result.code, 0);
});

test('a shell pipeline is stopped from its head, so its tail is not failed in the middle of a message', async () => {
  const tail = `process.on('SIGTERM', () => process.exit(1)); process.stdin.on('end', () => setTimeout(() => {}, 200)).pipe(process.stdout);`;
  const files = oneStage({ code: tail, stage: { run: 'cat | node stage.mjs', stop: 'signal' } });
  const result = await runScenarios(files, { echo: [...ECHO.echo, 'And the stage exits with status 0'] });
  assert.equal(result.code, 0, result.named.echo.reason);
});
