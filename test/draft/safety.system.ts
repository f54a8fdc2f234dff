import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { withSecretsInVariables } from '../../src/cli/command-secrets.ts';
import { deadEndRedirect } from '../../src/rig/platform/offline.ts';
import { project, stagecheck } from '../support/cli.ts';

let calls = 0;
const real = createServer((_, response) => response.end(String(++calls))).listen(0, '127.0.0.1');
after(() => real.close());
await once(real, 'listening');
const CALL = `require('http').get('http://127.0.0.1:${real.address().port}', (r) => r.resume()).on('error', () => {})`;
const TRAFFIC = { 'in.ndjson': '{"id":1}\n{"id":2}\n' };

test('a command that calls out is not let through, though it hides the failure', async () => {
  const cwd = project({ ...TRAFFIC, 's.cjs': `${CALL}; process.stdin.pipe(process.stdout)` });
  const { code, output } = await stagecheck(['init', 'in.ndjson', '--', 'node', 's.cjs'], { cwd });
  assert.equal(code, 2);
  assert.match(output, /tried to call out.*--allow-calls/s);
  assert.deepEqual([calls, existsSync(join(cwd, 'stages'))], [0, false]);
});

test('without a namespace, calls are stopped and noticed by redirecting them', async () => {
  const offline = await deadEndRedirect();
  const run = (code) =>
    once(spawn(process.execPath, ['-e', code], { env: offline.confine({ env: {} }).env }), 'exit');
  await run('1');
  assert.equal(offline.hasTriedToCall(), false);
  await run(CALL);
  assert.deepEqual([offline.hasTriedToCall(), calls], [true, 0]);
});

test('with --allow-calls the command may call out', async () => {
  const cwd = project({ ...TRAFFIC, 's.cjs': CALL });
  const { output } = await stagecheck(['init', 'in.ndjson', '--allow-calls', '--', 'node', 's.cjs'], { cwd });
  assert.match(output, /no message came out/);
  assert.ok(calls > 0);
});

test('the drafted stage takes its credential from the environment', async () => {
  const cwd = project({ ...TRAFFIC, 's.sh': 'test ${#API_TOKEN} = 9 && cat' });
  const { output } = await stagecheck(['init', 'in.ndjson', '--', 'API_TOKEN=Fak3t0ken', 'sh', 's.sh'], {
    cwd,
  });
  assert.match(output, /set API_TOKEN/);
  assert.doesNotMatch(output + readFileSync(join(cwd, 'stages/s/stage.yaml')), /Fak3/);
  assert.equal((await stagecheck(['test'], { cwd, env: { API_TOKEN: 'Fak3t0ken' } })).code, 0);
  assert.match((await stagecheck(['test'], { cwd })).output, /API_TOKEN: parameter (not set|null)/);
});

test('each credential of a command moves to a variable, and the shell gives the same words back', () => {
  const words = [
    ...['--password', "Fak3 a'b", '--api-key=Fak3&b', 'postgres://ann:Fak3%40c@db/x', '-u', 'ann:Fak3d'],
    ...['Authorization: Bearer Fak3e', 'CFG={"password":"Fak3f"}', 'run --token Fak3g -v', 'Fak3known', ''],
  ];
  const { command, variables } = withSecretsInVariables(['printf', '%s\\n', ...words], 'my-s', {
    MY_TOKEN: 'Fak3known',
  });
  assert.doesNotMatch(command, /Fak3/);
  assert.match(command, /postgres:\/\/ann:"\$\{MY_S_3_SECRET:\?\}"@db\/x .* "\$\{MY_TOKEN:\?\}"/);
  assert.equal(String(execFileSync('/bin/sh', ['-c', command], { env: variables })), `${words.join('\n')}\n`);
  const plain = ['USE_AUTH=true', 'JOIN_KEY=customer_id', 'node', '--no-auth', 'package.json'];
  assert.deepEqual(withSecretsInVariables(plain, 's', {}), { command: plain.join(' '), variables: {} });
});
