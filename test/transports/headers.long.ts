// Frameworks whose messages are more than a body, with no shim, each with a faulty twin.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { needs, project, report } from '../support/cli.ts';
import { addressesOf, assertHeld } from './wired.ts';

/** `stage` is the stage file, which runs `program` and passes it `FAULT`. */
function checker(contract, program, stage, ...brokers) {
  return async (fault, ...laws) => {
    const cwd = project({
      'contracts/it.contract.json': { stage: 'it', ...contract },
      'stages/it/stage.json': {
        contract: 'it',
        timeout: '30s',
        ...stage,
        env: { ...stage.env, FAULT: fault },
      },
      [`stages/it/${program}`]: readFileSync(join(import.meta.dirname, 'stages', program)),
    });
    const args = ['check', 'it', '--seed', '1', ...laws.flatMap((law) => ['--law', law])];
    return report(args, { cwd, env: await addressesOf(...brokers) });
  };
}

const closed = (properties) => ({
  type: 'object',
  required: Object.keys(properties),
  properties,
  additionalProperties: false,
});

describe('a stock Celery worker on RabbitMQ', needs('frameworks-python', 'rabbitmq-server'), () => {
  const count = { type: 'integer', minimum: 1, maximum: 1000 };
  const kwargs = closed({ order: { type: 'string', format: 'uuid' }, cents: count, quantity: count });
  const check = checker(
    {
      input: {
        type: 'array',
        prefixItems: [{ const: [] }, kwargs, { const: {} }],
        minItems: 3,
        items: false,
      },
      output: { required: ['status', 'result'], properties: { status: { const: 'SUCCESS' } } },
      id: '/1/order',
      carries: { '/task_id': '/1/order' },
      headers: { task: 'billing.price', id: '/1/order' },
      properties: {
        content_type: 'application/json',
        correlation_id: '/1/order',
        reply_to: '${output.name}',
      },
      passes: { properties: ['correlation_id'] },
      rules: { total: 'output.result.total == input[1].cents * input[1].quantity' },
    },
    'celery_tasks.py',
    {
      run: 'frameworks-python -m celery -A celery_tasks worker --queues "$QUEUE" --concurrency 1 --without-mingle',
      input: 'rabbitmq',
      output: 'rabbitmq',
      env: { BROKER_URL: '${input.url}', QUEUE: '${input.name}' },
    },
    'rabbitmq',
  );

  test('runs each task, and answers where reply_to says', async () => {
    const laws = ['conforms', 'no-loss', 'passthrough', 'rules'];
    assertHeld(await check('', ...laws), ...laws);
  });

  test('is caught when its result is wrong', async () => {
    assert.deepEqual((await check('rounds', 'rules')).broken, ['rules']);
  });
});

/** The contract of a stage that ships orders. Attributes start with `ce-` on HTTP, and with `ce_` on Kafka. */
const shipping = (ce) => ({
  input: { type: 'object', required: ['id'], properties: { id: { type: 'string', minLength: 1 } } },
  id: '/id',
  writes: ['/shipped'],
  headers: {
    [`${ce}specversion`]: '1.0',
    [`${ce}type`]: 'shop.order.placed',
    [`${ce}source`]: '/shop',
    [`${ce}id`]: '/id',
    [`${ce}subject`]: '/id',
  },
  outputHeaders: {
    required: ['specversion', 'id', 'source', 'type'].map((name) => ce + name),
    properties: { [`${ce}type`]: { const: 'shop.order.shipped' } },
  },
  passes: { headers: [`${ce}subject`] },
});

describe('CloudEvents in binary mode on functions-framework', needs('frameworks-python'), () => {
  const check = checker(shipping('ce-'), 'cloud_function.py', {
    run: 'frameworks-python -m functions_framework --source cloud_function.py --target ship --host 127.0.0.1',
    input: 'http',
    output: 'http',
    env: { PORT: '${input.port}', SINK: '${output.url}' },
  });

  test('keeps its contract', async () => {
    const laws = ['conforms', 'no-loss', 'passthrough'];
    assertHeld(await check('', ...laws), ...laws);
  });

  test('is caught when it drops an attribute', async () => {
    const { law } = await check('no-subject', 'passthrough');
    assert.match(law('passthrough').reason, /header "ce-subject" of a message was dropped/);
  });
});

describe('CloudEvents in binary mode on Kafka', needs('frameworks-python', 'kafka-server-start'), () => {
  const check = checker(
    { ...shipping('ce_'), key: '/id', outputKey: '/id', errors: { reason: { header: 'error' } } },
    'kafka_cloud_events.py',
    {
      run: 'frameworks-python kafka_cloud_events.py',
      input: 'kafka',
      output: 'kafka',
      errors: 'kafka',
      env: {
        BROKERS: '${input.host}:${input.port}',
        GROUP: '${input.group}',
        IN: '${input.name}',
        OUT: '${output.name}',
        DEAD: '${errors.name}',
      },
    },
    'kafka',
  );

  test('keeps its contract, and gives the reason of a dead letter in a header', async () => {
    const laws = ['conforms', 'no-loss', 'passthrough', 'error-store'];
    assertHeld(await check('', ...laws), ...laws);
  });

  test('is caught when an attribute is wrong', async () => {
    const { law } = await check('wrong-type', 'conforms');
    assert.match(law('conforms').reason, /headers do not fit their schema: "ce_type"/);
  });

  test('is caught when a dead letter loses its key', async () => {
    const { law } = await check('drops-key', 'error-store');
    assert.match(law('error-store').reason, /was stored without its key/);
  });
});
