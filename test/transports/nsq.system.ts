import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { connect } from '../../src/io/transports/connect.ts';
import { parseEndpoint } from '../../src/io/transports/endpoint.ts';
import { factsFrom } from '../../src/io/transports/nsq/stats.ts';
import { needs } from '../support/cli.ts';
import { bench, channelSuite, endpointOn, numbered, parcels, until } from './channel-suite.ts';
import { addressesOf, assertHeld, checkWired, MESSAGE_LAWS, wiredProject } from './wired.ts';

channelSuite('nsq', needs('nsqd'));

describe('nsq', needs('nsqd'), () => {
  test('sends more at once than one command can hold', async (t) => {
    const { producer } = await bench(t, 'nsq');
    await producer.send(parcels(Array(7).fill('x'.repeat(2 ** 20))));
    assert.equal((await producer.facts()).waiting, 7);
  });

  test('gives the server’s reason for refusing a message', async (t) => {
    const { end } = await bench(t, 'nsq');
    await assert.rejects(
      (await end()).send(parcels(['x'.repeat(2 ** 20 + 1)])),
      /cannot send to an NSQ topic/,
    );
    await assert.rejects((await end()).send(parcels([''])), /body size 0/);
  });

  test('drains a channel that is younger than its topic, and leaves the other channel alone', async (t) => {
    const { endpoint, producer } = await bench(t, 'nsq');
    await producer.send(parcels(numbered(3)));
    await producer.facts();
    const [late, got] = [await connect({ ...endpoint, group: undefined }, assert.fail), []];
    await late.receive((delivery) => got.push(String(delivery.bytes)) && delivery.acknowledge(), 10);
    await producer.send(parcels(['new']));
    await late.drain();
    await late.close();
    assert.deepEqual(got, ['new']);
    await until(async () => (await producer.facts()).waiting === 4, 'the other channel to have all');
  });

  test('refuses a name that would be read as more of a command, and a port that is none', async () => {
    const endpoint = await endpointOn('nsq');
    await assert.rejects(connect({ ...endpoint, name: 'a b' }, assert.fail), /no topic or channel "a b"/);
    await assert.rejects(connect({ ...endpoint, options: { http: 'x' } }, assert.fail), /is not a port/);
  });
});

test('the HTTP port of nsqd follows from its TCP port', () => {
  const urls = ['nsq://host/a', 'nsq+tls://host:5000/a', 'nsq://host/a?http=81'];
  assert.deepEqual(
    urls.map((url) => parseEndpoint(url, 'it').options.http),
    ['4151', '5002', '81'],
  );
});

test('a message that is between two of nsqd’s counts is not missed', async () => {
  const readings = [0, 0, 1].map((in_flight_count) => ({
    topics: [{ depth: 0, message_count: 1, channels: [{ depth: 0, deferred_count: 0, in_flight_count }] }],
  }));
  const facts = factsFrom(async () => (readings.length > 1 ? readings.shift() : readings[0]));
  assert.equal((await facts()).unacknowledged, 1);
});

async function check(filter, ...laws) {
  const stage = {
    run: [
      'nsq_tail --nsqd-tcp-address "$NSQD" --topic "$IN" --channel "$GROUP"',
      'gojq -cR "$FILTER"',
      'to_nsq --nsqd-tcp-address "$NSQD" --topic "$OUT"',
    ].join(' | '),
    input: 'nsq',
    output: 'nsq',
    errors: 'output',
    env: {
      NSQD: '${input.host}:${input.port}',
      IN: '${input.name}',
      GROUP: '${input.group}',
      OUT: '${output.name}',
      FILTER: `. as $line | try (fromjson | ${filter}) catch { message: $line, error: . }`,
    },
    ...(laws.length > 0 && { timeout: '2s' }),
  };
  return checkWired(wiredProject(stage), await addressesOf('nsq'), ...laws);
}

describe('a stage of nsq_tail, gojq and to_nsq', needs('nsqd', 'nsq_tail', 'to_nsq', 'gojq'), () => {
  test('keeps every law', async () => {
    const result = await check('if has("text") then .seen = true end');
    assertHeld(result, ...MESSAGE_LAWS, 'error-store', 'streaming');
    assert.match(result.law('ordered').reason, /does not keep messages in order/);
  });

  test('is caught when it drops the posts that it has no work for', async () => {
    const { broken } = await check('select(has("text")) | .seen = true', 'no-loss', 'no-duplicates');
    assert.deepEqual(broken, ['no-loss']);
  });
});
