// `at-least-once` on real clients, for stages that call no service.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { atLeastOnce } from '../../src/laws/flow/at-least-once.ts';
import { needs, report } from '../support/cli.ts';
import { addressesOf, needsWith, PYTHON } from '../transports/wired.ts';
import { flowProject, prove } from './prove.ts';

const KAFKA = needs('frameworks-python', 'kafka-server-start');
const CONTRACT = { promises: ['at-least-once'], examples: 'few.ndjson', generate: 'examples' };
const FEW = Array.from({ length: 8 }, (_, id) => JSON.stringify({ id, text: 'a' })).join('\n');
const FROM_KAFKA = { BROKERS: '${input.host}:${input.port}', IN: '${input.name}', GROUP: '${input.group}' };
const NAMES = { URL: '${input.url}', IN: '${input.name}', OUT: '${output.name}' };
const ON_ACKNOWLEDGEMENT = /left its broker and had no output yet.* lost 1 message/;
const IN_LONG_WRITE = /while an output was held up.* lost 1 message/;

function running(file, stage, contract) {
  return {
    contract: { ...CONTRACT, ...contract },
    stage: { run: `exec frameworks-python ${file}`, ...stage },
    files: [file],
    more: { 'contracts/few.ndjson': FEW },
  };
}

prove('at-least-once', atLeastOnce, {
  ...running('kafka_copier.py', {
    input: 'kafka',
    output: 'kafka',
    env: { ...FROM_KAFKA, OUT: '${output.name}' },
  }),
  ...KAFKA,
  on: 'Kafka',
  brokers: ['kafka'],
  sound: ['batches-commits', 'transactions'],
  faulty: { 'commits-first': ON_ACKNOWLEDGEMENT, 'auto-commits': IN_LONG_WRITE },
});

prove('at-least-once', atLeastOnce, {
  ...running('kafka_copier.py', { input: 'kafka', env: FROM_KAFKA }),
  ...KAFKA,
  on: 'Kafka, to standard output',
  brokers: ['kafka'],
  sound: ['batches-commits'],
  faulty: { 'auto-commits': IN_LONG_WRITE },
});

for (const [broker, server, input, env] of [
  ['nats', 'nats-server', { transport: 'nats', ackWait: 2 }, { GROUP: '${input.group}' }],
  ['rabbitmq', 'rabbitmq-server', 'rabbitmq', {}],
])
  prove('at-least-once', atLeastOnce, {
    ...running('faststream_copier.py', {
      input,
      output: broker,
      timeout: '10s',
      env: { ...env, ...NAMES },
    }),
    ...needs('frameworks-python', server),
    on: `FastStream and ${broker}`,
    brokers: [broker],
    faulty: { 'acknowledges-first': ON_ACKNOWLEDGEMENT },
  });

for (const [transport, broker, server, modules, env] of [
  ['rabbitmq', 'rabbitmq', 'rabbitmq-server', ['pika'], {}],
  ['redis-list', 'redis', 'redis-server', ['redis'], { GROUP: '${input.group}' }],
  ['nsq', 'nsq', 'nsqd', [], { GROUP: '${input.group}', HOST: '${input.host}', PORT: '${input.port}' }],
])
  prove('at-least-once', atLeastOnce, {
    ...running('queue_copier.py', {
      run: `exec ${PYTHON} queue_copier.py`,
      input: transport,
      output: transport,
      env: { ...env, ...NAMES },
    }),
    ...needsWith([server], ...modules),
    on: `a plain client of ${transport}`,
    brokers: [broker],
    faulty: { 'acknowledges-first': ON_ACKNOWLEDGEMENT },
  });

for (const law of ['no-loss', 'streaming'])
  test(`a timeout shorter than the commit interval leaves ${law} unknown, and is named`, KAFKA, async () => {
    const stage = { input: 'kafka', timeout: '2s', env: { ...FROM_KAFKA, INTERVAL: '18' } };
    const cwd = flowProject(running('kafka_cache.py', stage, { promises: ['streaming'] }));
    const result = await report(['check', 's', '--law', law], { cwd, env: await addressesOf('kafka') });
    assert.equal(result.law(law).status, 'unknown', result.law(law).reason);
    assert.match(result.law(law).reason, /"timeout" of "s", 2 s, is shorter than its commit interval/);
    assert.match(JSON.stringify(result), /Lower commit\.interval\.ms/);
  });
