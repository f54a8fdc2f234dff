import assert from 'node:assert/strict';
import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { OLDEST_CLIENTS } from '../../src/io/transports/client.ts';
import { project, ROOT } from '../support/cli.ts';

test('no version of a client keeps npm from installing stagecheck', () => {
  const { peerDependencies, peerDependenciesMeta } = JSON.parse(readFileSync(join(ROOT, 'package.json')));
  assert.deepEqual(Object.keys(peerDependenciesMeta), Object.keys(OLDEST_CLIENTS));
  for (const name of Object.keys(OLDEST_CLIENTS)) assert.equal(peerDependencies[name], '*');
});

test('a client that is needed is refused if it is missing, too old or does not load', async () => {
  const folder = project({
    'package.json': { type: 'module' },
    'node_modules/amqplib/package.json': { version: '0.9.1' },
    'node_modules/testcontainers/package.json': { version: '12.2.0' },
    'node_modules/ioredis/package.json': { version: '10.0.0', engines: { node: '>=99' } },
  });
  for (const file of ['io/transports/client.ts', 'contract/files/setup-error.ts'])
    cpSync(join(ROOT, 'src', file), join(folder, file));
  const { loadClient } = await import(join(folder, 'io/transports/client.ts'));
  await assert.rejects(loadClient(['zeromq'], assert.fail), /zeromq must be installed.*npm install/s);
  await assert.rejects(
    loadClient(['amqplib'], assert.fail),
    /needs amqplib 0\.10\.\d+ or later, and 0\.9\.1 is/,
  );
  await assert.rejects(
    loadClient(['ioredis'], () => Promise.reject(new Error('bad syntax'))),
    /cannot load ioredis 10\.0\.0 \(for Node >=99\): bad syntax/,
  );
  const newest = await loadClient(['testcontainers'], async () => 'loaded').catch(({ message }) => message);
  assert.match(newest, process.version.startsWith('v20.') ? /needs Node 22.*testcontainers@11/s : /^loaded$/);
  assert.equal(await loadClient(['ioredis'], async () => 'loaded'), 'loaded');
});
