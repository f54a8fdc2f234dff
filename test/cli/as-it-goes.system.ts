import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { CLI, environment, project, stagecheck } from '../support/cli.ts';
import { eventually } from '../support/processes.ts';
import { feature, oneStage } from '../support/stages.ts';

const BAD = '{"id":1,"text":"bad"}';
const DAMAGE = 'sed -u s/bad/bud/';
/** From its third start on it never answers, so whatever is printed was known after two. */
const STUCK_LATER = `echo >> starts; [ $(wc -l < starts) -lt 3 ] || sleep 600; ${DAMAGE}`;

const files = (run, waive) => ({
  ...oneStage({ contract: { examples: 'e.ndjson', waive }, stage: { run, timeout: '10m' } }),
  'contracts/e.ndjson': `${BAD}\n`,
});

function start(t, args, cwd) {
  const child = spawn(process.execPath, args, { cwd, env: environment({ NODE_EXTRA_CA_CERTS: undefined }) });
  t.after(() => child.kill('SIGKILL'));
  const printed = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr']) child[name].on('data', (chunk) => (printed[name] += chunk));
  const stop = async () => {
    child.kill('SIGTERM');
    return (await once(child, 'close'))[0];
  };
  return { child, printed, stop, read: (file) => readFileSync(join(cwd, file), 'utf8') };
}

test('check prints and keeps a finding before it is shrunk, and SIGTERM leaves it in the reports', async (t) => {
  const run = start(t, [CLI, 'check', '--json', '-f', 'junit:j.xml'], project(files(STUCK_LATER)));
  await eventually(() => /Found under passthrough: A string was changed/.test(run.printed.stderr));
  assert.ok(run.read('reports/runs/s/passthrough.feature').includes(BAD));
  assert.equal(await run.stop(), 143);
  const { verdict, findings, errors } = JSON.parse(run.printed.stdout);
  assert.deepEqual([verdict, findings.map(({ input }) => input)], ['fail', [[BAD]]]);
  assert.match(errors[0], /^SIGTERM ended the run/);
  assert.match(run.read('j.xml'), /failures="1" errors="1"/);
});

test('so does a scenario that is still running in a worker', async (t) => {
  const steps = [
    `When upstream sends: >> ${BAD}`,
    'Then everything that the stage does not write passes through',
  ];
  const cwd = project({
    ...files(STUCK_LATER.replace('-lt 3', '-lt 2')),
    'features/a.feature': feature({ a: steps }),
  });
  const run = start(t, [CLI, 'test', '--parallel', '1', '-f', 'summary:s.txt'], cwd);
  await eventually(() => /Found in "a": A string was changed/.test(run.printed.stdout));
  assert.equal(await run.stop(), 143);
  assert.match(run.read('s.txt'), /A string was changed.*SIGTERM ended the run/s);
});

test('replay tells of a finding while its traffic is still open', async (t) => {
  const run = start(t, [CLI, 'replay', 's', '-'], project(files(DAMAGE)));
  run.child.stdin.write(`{"id":7}\n${BAD}\n{"id":8}\n{"id":9}\n`);
  await eventually(() => /Found under passthrough: .* Seen at stdin:2/.test(run.printed.stdout));
  assert.ok(run.read('reports/runs/s/passthrough.feature').includes(BAD));
  assert.equal(await run.stop(), 143);
});

test('a fault under a waived law is not announced', async () => {
  const cwd = project(files(DAMAGE, { passthrough: 'known' }));
  const { code, output } = await stagecheck(['replay', 's', 'contracts/e.ndjson'], { cwd });
  assert.deepEqual([code, /Found|✗/.test(output)], [0, false]);
});

test('a quiet run says what it is doing, even while its main thread is blocked', async (t) => {
  const blocks = `import 'stagecheck'; Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);`;
  const run = start(t, [CLI, 'check'], project({ ...files('cat'), 'plugins/blocks.mjs': blocks }));
  await eventually(() => run.printed.stderr !== '');
  assert.match(run.printed.stderr, /^\[\d+ s\] running check\n/);
});
