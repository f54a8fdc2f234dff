import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { defineTransport } from '../../src/api/index.ts';
import { connect } from '../../src/io/transports/connect.ts';
import { formatEndpoint, parseEndpoint } from '../../src/io/transports/endpoint.ts';
import { findBroker } from '../../src/rig/resources/private-broker.ts';
import { exampleFiles } from '../docs/pages.ts';
import { needs, project, report, stagecheck } from '../support/cli.ts';

const EXAMPLE = exampleFiles('plugins/transport');

describe("a plugin's transport", { concurrency: 2 }, () => {
  test('clears a sound stage, and catches one that loses messages', async () => {
    const cwd = project({
      ...EXAMPLE,
      'stages/lossy/stage.yaml': `${EXAMPLE['stages/forward/stage.yaml']}timeout: 2s`,
      'stages/lossy/forward.mjs': EXAMPLE['stages/forward/forward.mjs']
        .replace('readdirSync,', 'readdirSync, readFileSync,')
        .replace(
          '`${TO}/${name}`',
          '`${TO}/${name}${readFileSync(`${FROM}/${name}`).includes("77") ? "~" : ""}`',
        ),
      'features/both.feature': `Feature: both\nScenario Outline: <stage>\nGiven the "<stage>" stage
        When upstream sends:\n"""\n{"id": 1}\n{"id": 77}\n"""\nThen downstream receives 2 messages
        Examples:\n| stage |\n| forward |\n| lossy |`,
    });
    const { code, scenarios } = await report(['test'], { cwd });
    assert.deepEqual([code, ...scenarios.map(({ status }) => status)], [1, 'passed', 'failed']);
  });

  test('is at either end of pipe', async () => {
    const cwd = project({ ...EXAMPLE, 'a b/1.msg': 'one', 'a b/2.msg': 'two', 'out/.keep': '' });
    const ends = ['--from', `spool://${cwd}/a%20b`, '--to', `spool://${cwd}/out`];
    const { code, output } = await stagecheck(['pipe', ...ends, '--until-empty', '--', 'tr', 'a-z', 'A-Z'], {
      cwd,
    });
    assert.equal(code, 0, output);
    const held = (folder) =>
      readdirSync(join(cwd, folder))
        .sort()
        .map((name) => readFileSync(join(cwd, folder, name), 'utf8'));
    assert.deepEqual([held('a b'), held('out')], [[], ['', 'ONE', 'TWO']]);
  });
});

test("a plugin's broker has addresses as ours do", async (t) => {
  const broker = { name: 'my-queue', scheme: 'mq', port: 1234 };
  defineTransport({ name: 'queue', title: 'a queue', broker, open() {} });
  const endpoint = parseEndpoint('queue+tls://127.0.0.1/a%2Fb', 'it');
  assert.deepEqual([endpoint.name, endpoint.port, endpoint.tls], ['a/b', 1234, true]);
  assert.equal(formatEndpoint(endpoint), 'queue+tls://127.0.0.1:1234/a%2Fb');
  await assert.rejects(findBroker(broker), /no my-queue server.*STAGECHECK_MY_QUEUE_URL is not set/s);
  process.env.STAGECHECK_MY_QUEUE_URL = 'mq://127.0.0.1:99';
  t.after(() => delete process.env.STAGECHECK_MY_QUEUE_URL);
  assert.equal((await findBroker(broker)).port, 99);
});

test("a plugin's transport on Redis gets a private server", needs('redis-server'), async () => {
  const cwd = project({
    ...EXAMPLE,
    'plugins/spool.mjs': `import { defineTransport } from 'stagecheck';
      import { once } from 'node:events';
      import { connect } from 'node:net';
      const broker = { name: 'redis', scheme: 'redis', port: 6379 };
      defineTransport({ name: 'spool', title: 'a job queue', broker, async open({ host, port }) {
        const socket = connect(port, host).end('PING\\r\\n');
        throw new Error('It said ' + (await once(socket, 'data')));
      } });`,
  });
  const { errors } = await report(['check', '--law', 'no-loss'], { cwd, env: { STAGECHECK_REDIS_URL: '' } });
  assert.match(errors.join(), /It said (\+PONG|-NOAUTH)/);
});

test('a mistake in a transport is named', async () => {
  const opened = (name, keys, broke) => {
    defineTransport({ name, title: 'a test', isPath: true, ...keys });
    return connect({ transport: name, name: '/x', options: {} }, broke);
  };
  const idle = { create() {}, remove() {}, send() {}, receive() {}, drain() {}, facts() {}, close() {} };
  await assert.rejects(opened('stdin', { open: () => idle }), /"stdin" is taken/);
  await assert.rejects(opened('nsq', { open: () => idle }), /"nsq" is taken/);
  await assert.rejects(opened('a', {}), /"a" is incomplete/);
  await assert.rejects(opened('b', { open: () => ({ ...idle, drain: undefined }) }), /"b" has no "drain"/);
  const failures = [];
  const faulty = {
    ...idle,
    send: () => assert.fail('a slip'),
    receive: (take) => take({ bytes: 'text', acknowledge() {} }),
  };
  const channel = await opened('c', { open: () => faulty }, ({ message }) => failures.push(message));
  await assert.rejects(channel.send([]), { name: 'SetupError', message: /cannot send to \/x\n.*a slip/ });
  await channel.receive(() => failures.push('taken'), 1);
  assert.match(failures.join(), /^cannot go on with.*a Buffer/s);
});
