import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { test } from 'node:test';
import { recipe as gearman } from '../../src/io/transports/gearman/recipe.ts';
import { recipe as rabbitmq } from '../../src/io/transports/rabbitmq/recipe.ts';
import { freePort } from '../../src/rig/platform/free-port.ts';
import { needs } from '../support/cli.ts';

test("Gearman's command starts in a folder that cannot be written", needs('gearmand'), async (t) => {
  const { command, ready } = await gearman.contain({ port: await freePort(), freePort });
  const args = command.slice(1).map((word) => word.replace('0.0.0.0', '127.0.0.1'));
  const server = spawn(command[0], args, { cwd: '/proc' });
  t.after(() => server.kill('SIGKILL'));
  let log = '';
  for await (const text of server.stderr) {
    log += text;
    if (ready.test(log)) break;
  }
  assert.match(log, /Listening on 127\.0\.0\.1/);
});

test("RabbitMQ's image is given an empty list of plugins", async () => {
  const { env, files } = await rabbitmq.contain({ port: 5672, freePort });
  assert.equal(files[env.RABBITMQ_ENABLED_PLUGINS_FILE], '[].');
});
