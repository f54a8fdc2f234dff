import assert from 'node:assert/strict';
import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { test } from 'node:test';
import { freePort } from '../../src/rig/platform/free-port.ts';

test('a port that a closed connection still holds is not given to a stage', async () => {
  const server = createServer((socket) => socket.end()).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const held = server.address().port;
  await once(connect(held, '127.0.0.1').resume(), 'close');
  await once(server.close(), 'close');
  let next = held;
  assert.notEqual(await freePort(() => next--), held);
});
