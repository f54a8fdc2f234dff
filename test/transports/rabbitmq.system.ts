import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { connect } from '../../src/io/transports/connect.ts';
import { needs, report } from '../support/cli.ts';
import { feature } from '../support/stages.ts';
import { bench, channelSuite, endpointOn, numbered, parcels, until } from './channel-suite.ts';
import { contentsOf, piped, textsIn } from './piped.ts';
import {
  addressesOf,
  assertHeld,
  checkWired,
  MESSAGE_LAWS,
  needsWith,
  PYTHON,
  wiredProject,
} from './wired.ts';
import { checkPika } from './workers.ts';

channelSuite('rabbitmq', needs('rabbitmq-server'));
channelSuite('rabbitmq', needs('rabbitmq-server'), { type: 'quorum', exchange: 'topic' });

describe('RabbitMQ', needs('rabbitmq-server'), () => {
  test('a queue that is not there takes no message in silence, and is not made', async (t) => {
    const channel = await connect(await endpointOn('rabbitmq'), assert.ifError);
    t.after(() => channel.close());
    await assert.rejects(channel.send(parcels(['{}'])), /There is no queue "test-/);
    await assert.rejects(channel.receive(assert.fail, 1), /NOT_FOUND/);
  });

  test('a consumer is told when its queue is deleted', async (t) => {
    const [{ endpoint, producer }, failures] = [await bench(t, 'rabbitmq'), []];
    const channel = await connect(endpoint, (error) => failures.push(error.message));
    t.after(() => channel.close());
    await channel.receive(assert.fail, 1);
    await producer.remove();
    await until(() => failures.length > 0, 'the failure');
    assert.match(failures.join(), /was deleted/);
  });

  test('`pipe` loses nothing to a delivery limit, however often it stops at a poison message', async (t) => {
    const from = await bench(t, 'rabbitmq', { type: 'quorum', arguments: '{"x-delivery-limit": 2}' });
    const to = await bench(t, 'rabbitmq');
    const texts = ['poison', ...numbered(300)];
    await from.producer.send(parcels(texts));
    for (let start = 0; start < 5; start++)
      assert.equal((await piped({ from, to }, '! grep -q poison')).code, 1);
    assert.equal((await piped({ from, to })).code, 0);
    assert.deepEqual(await textsIn(to), texts);
  });

  test('`pipe` keeps properties and the types of headers, and sends no copy to a CC', async (t) => {
    const [from, to] = [await bench(t, 'rabbitmq'), await bench(t, 'rabbitmq')];
    const typed = (type, value, text = String(value)) => ({ text, amqp: { '!': type, value } });
    // The server sorts them by name.
    const headers = [
      ['digest', Buffer.from([0xff, 0])],
      [
        'hops',
        { text: '[{"count":2}]', amqp: [{ '!': 'object', value: { count: typed('int64', 2).amqp } }] },
      ],
      ['none', null],
      ['retries', typed('int32', 3)],
      ['since', typed('int64', 3)],
      ['spread', typed('double', 1)],
      ['urgent', typed('boolean', false)],
    ];
    const properties = {
      content_type: 'application/json',
      correlation_id: 'c',
      message_id: 'm',
      timestamp: 7,
    };
    const message = { bytes: Buffer.from('{}'), headers, properties };
    const copyTo = ['CC', { amqp: [from.endpoint.name] }];
    await from.producer.send([{ ...message, headers: [...headers, copyTo] }]);
    const { code, stderr } = await piped({ from, to });
    assert.equal(code, 0, stderr);
    assert.deepEqual([await contentsOf(to), await contentsOf(from)], [[message], []]);
  });

  test('a private server takes a queue that is not durable', async (t) => {
    const transient = await bench(t, 'rabbitmq', { durable: 'false' });
    await transient.producer.send(parcels(['{}']));
    assert.deepEqual(await textsIn(transient), ['{}']);
  });

  test('a wrong password or option is refused with the reason', async () => {
    const endpoint = await endpointOn('rabbitmq');
    const opening = (changes) => connect({ ...endpoint, ...changes }, assert.ifError);
    await assert.rejects(opening({ password: 'wrong' }), /ACCESS.REFUSED/);
    await assert.rejects(opening({ options: { type: 'qorum' } }), /cannot be "qorum".*quorum/s);
    await assert.rejects(opening({ options: { arguments: '[]' } }), /JSON object/);
  });
});

describe('a stage on pika', needsWith(['rabbitmq-server'], 'pika'), () => {
  test('keeps every law, with no quiet period as evidence', async () => {
    const result = await checkPika({});
    assertHeld(result, ...MESSAGE_LAWS, 'error-store', 'ordered', 'streaming');
    assert.doesNotMatch(JSON.stringify(result), /quiet period/);
  });

  test('may publish to an exchange, and have the broker dead-letter what it rejects', async () => {
    const routed = {
      input: { transport: 'rabbitmq', deadLetterQueue: '${errors.name}' },
      output: { transport: 'rabbitmq', exchange: 'topic' },
      env: { ROUTED: 'yes' },
      contract: { errors: { original: '' } },
    };
    assertHeld(await checkPika(routed, 'no-loss', 'error-store'), 'no-loss', 'error-store');
  });
});

describe(
  'a stage that answers by properties and typed headers',
  needsWith(['rabbitmq-server'], 'pika'),
  () => {
    const hops = { required: ['hops'], properties: { hops: { type: 'integer', minimum: 0, maximum: 99 } } };
    const contract = {
      inputHeaders: hops,
      outputHeaders: hops,
      properties: { reply_to: '${output.name}' },
      passes: { properties: ['correlation_id'] },
      errors: { reason: { header: 'x-first-death-reason' } },
    };
    const steps = [
      'And upstream sets the header "hops" to 2',
      'And upstream sets the property "correlation_id" to "c-17"',
      'When upstream sends: >> {"id": 1}',
      'Then every output has the header "hops" set to 3',
      'And every output has the property "correlation_id" set to "c-17"',
      'When upstream sends the bytes "{"',
      'Then the reason mentions "rejected"',
      'And every error record has the property "correlation_id" set to "c-17"',
    ];
    const responder = (FAULT) =>
      wiredProject(
        {
          run: `${PYTHON} pika_responder.py`,
          input: { transport: 'rabbitmq', deadLetterQueue: '${errors.name}' },
          output: 'rabbitmq',
          errors: 'rabbitmq',
          env: { URL: '${input.url}', IN: '${input.name}', FAULT },
        },
        {
          contract,
          files: ['pika_responder.py'],
          more: { 'features/a.feature': feature({ answers: steps }, 'Given the "seen" stage') },
        },
      );

    test('passes its scenario, with the reason of a dead letter from the broker', async () => {
      const result = await report(['test'], { cwd: responder(''), env: await addressesOf('rabbitmq') });
      assert.deepEqual(
        result.scenarios.map(({ status }) => status),
        ['passed'],
        JSON.stringify(result),
      );
    });

    test('is caught when it turns a number into text, and drops a property', async () => {
      const { law } = await checkWired(
        responder('sloppy'),
        await addressesOf('rabbitmq'),
        'conforms',
        'passthrough',
      );
      assert.match(law('conforms').reason, /"hops" must be integer/);
      assert.match(law('passthrough').reason, /property "correlation_id" of a message was dropped/);
    });
  },
);
