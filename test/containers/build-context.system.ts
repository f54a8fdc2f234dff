import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { test } from 'node:test';
import { packBuildContext } from '../../src/rig/containers/build-context.ts';
import { project } from '../support/cli.ts';

const FILES = ['Dockerfile', '@a', 'a+b.env', 'config/app.json', 'config/prod.env', 'config/tls/a.pem'];

async function sent(ignoreFiles) {
  const folder = project({ ...Object.fromEntries(FILES.map((file) => [file, ''])), ...ignoreFiles });
  const input = await buffer(packBuildContext(join(folder, 'Dockerfile')));
  const listed = String(execFileSync('tar', ['-tf', '-'], { input })).split('\n');
  return FILES.filter((file) => listed.includes(`./${file}`));
}

test('.dockerignore applies at every depth, with its exceptions, and the Dockerfile is always sent', async () => {
  assert.deepEqual(await sent({}), FILES);
  assert.deepEqual(await sent({ '.dockerignore': 'config/prod.env\n**/*.pem\na+b.env\nDockerfile' }), [
    'Dockerfile',
    '@a',
    'config/app.json',
  ]);
  assert.deepEqual(await sent({ '.dockerignore': '*\n!config/app.json' }), ['Dockerfile', 'config/app.json']);
  assert.deepEqual(await sent({ '.dockerignore': '@a', 'Dockerfile.dockerignore': 'config' }), [
    'Dockerfile',
    '@a',
    'a+b.env',
  ]);
});
