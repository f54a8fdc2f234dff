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

prove('at-least-once', atLeastOnce, {
  ...running('kafka_copier.py', {
    input: 'kafka',
    output: 'http',
    env: { ...FROM_KAFKA, URL: '${output.url}' },
  }),
  ...KAFKA,
  on: 'Kafka, to HTTP',
  brokers: ['kafka'],
  sound: ['batches-commits'],
  faulty: { 'auto-commits': IN_LONG_WRITE },
});

function toSqlite(env = {}) {
  const files = running('kafka_copier.py', {
    input: 'kafka',
    output: { transport: 'query', sql: "select body ->> 'id' as id, body ->> 'text' as text from copies" },
    database: { engine: 'sqlite', schema: 'schema.sql' },
    env: { ...FROM_KAFKA, DATABASE: '${database.name}', ...env },
  });
  return {
    ...files,
    more: { ...files.more, 'stages/s/schema.sql': 'create table copies (body text unique);' },
  };
}

prove('at-least-once', atLeastOnce, {
  ...toSqlite(),
  ...KAFKA,
  on: 'Kafka, to SQLite',
  brokers: ['kafka'],
  sound: ['batches-commits'],
  faulty: { 'auto-commits': /while it waited for its database.* lost 1 message/ },
});

for (const [writes, files, remedy] of [
  [
    'to a file',
    running('kafka_copier.py', {
      input: 'kafka',
      output: 'file',
      env: { ...FROM_KAFKA, FILE: '${output.name}', VARIANT: 'auto-commits' },
    }),
    /Wire its output to a broker/,
  ],
  ['with a short timeout', toSqlite({ PATIENCE: '1', VARIANT: 'batches-commits' }), /wait for 7 s or more/],
])
  test(`at-least-once is unknown for a stage on Kafka that writes ${writes}`, KAFKA, async () => {
    const options = { cwd: flowProject(files), env: await addressesOf('kafka') };
    const { status, reason } = (await report(['check', 's', '--law', 'at-least-once'], options)).law(
      'at-least-once',
    );
    assert.equal(status, 'unknown', reason);
    assert.match(reason, /auto-commit cannot be ruled out/);
    assert.match(reason, remedy);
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
