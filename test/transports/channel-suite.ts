// What every transport must do, against its real server.

import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { describe, test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { transportOf } from '../../src/io/transports/catalogue.ts';
import { connect } from '../../src/io/transports/connect.ts';
import { formatEndpoint, parseEndpoint } from '../../src/io/transports/endpoint.ts';
import { envelopeOf, wireMessageOf } from '../../src/io/transports/wire-message.ts';
import { freePort } from '../../src/rig/platform/free-port.ts';
import { endpointOn } from '../support/endpoints.ts';
import { assertLoopbackOnly } from '../support/listeners.ts';
import { ROUNDS, soaked } from '../support/soak.ts';
import { piped, textsIn } from './piped.ts';
import { passesTheSameFeature } from './same-feature.ts';

export { endpointOn };

const DEADLINE_MS = 60_000;

export async function until(condition, what) {
  for (const deadline = Date.now() + DEADLINE_MS; !(await condition()); await sleep(3))
    assert.ok(Date.now() < deadline, `waited in vain for ${what}`);
}

/** A channel that has been created, and as many more ends on it as are asked for. All is undone after the test. */
export async function bench(t, transport, options) {
  const endpoint = await endpointOn(transport, options);
  const [open, failures] = [new Set(), []];
  const end = async () => {
    // Through the URL, as `pipe` gets it.
    const channel = await connect(parseEndpoint(formatEndpoint(endpoint), 'the URL'), (error) =>
      failures.push(error),
    );
    open.add(channel);
    return { ...channel, close: () => open.delete(channel) && channel.close() };
  };
  const producer = await end();
  await producer.create();
  t.after(async () => {
    for (const channel of [...open].slice(1)) await channel.close();
    await producer.remove();
    await producer.close();
    assert.deepEqual(failures, []);
  });
  async function consumer({ window = 100, acknowledges = true, isAwaited = true } = {}) {
    const [channel, got] = [await end(), []];
    await channel.receive((delivery) => {
      got.push(delivery);
      if (acknowledges) delivery.acknowledge();
    }, window);
    if (isAwaited && transportOf(transport).needsConsumer)
      await until(async () => (await producer.facts()).consumers > 0, 'the consumer to be known');
    return { ...channel, got, texts: () => got.map(({ bytes }) => bytes.toString()) };
  }
  return { endpoint, producer, consumer, end };
}

export const parcels = (texts) => texts.map((text) => ({ bytes: Buffer.from(text) }));
export const numbered = (count, from = 0) => Array.from({ length: count }, (_, at) => `{"n":${from + at}}`);
const backlog = ({ waiting = 0, unacknowledged = 0 }) => waiting + unacknowledged;

export function channelSuite(transport, testOptions = {}, options = {}) {
  const traits = transportOf(transport);
  const inOrder = (texts) => (traits.reorders ? texts.toSorted() : texts);
  const given = (isSo, name, body) =>
    isSo &&
    test(soaked(name), async () => {
      for (let round = 0; round < ROUNDS; round++) {
        const cleanups = [];
        const t = { after: (cleanup) => cleanups.push(cleanup) };
        try {
          await body(await bench(t, transport, options), t);
        } finally {
          for (const cleanup of cleanups) await cleanup();
        }
      }
    });

  describe(
    `${transport}${Object.values(options)
      .map((each) => ` (${each})`)
      .join('')}`,
    testOptions,
    () => {
      test(soaked('the same feature passes, through `pipe`'), () =>
        passesTheSameFeature(transport, options, ROUNDS),
      );

      given(
        !traits.isStream && process.platform === 'linux',
        'listens on loopback alone',
        async ({ endpoint, producer, consumer }) => {
          const { got } = await consumer();
          await producer.send(parcels(['one']));
          await until(() => got.length > 0, 'the message');
          assertLoopbackOnly(endpoint.port);
        },
      );

      given(true, 'carries bytes as they are', async ({ producer, consumer }) => {
        const { got } = await consumer();
        const long = randomBytes(Math.min(traits.maxBytes / 4 || Infinity, 1_100_000) / 2).toString('hex');
        const texts = [
          '{"a":"żó漢\u2028"}',
          'not json',
          'same',
          'same',
          long,
          ...(traits.isStream ? [] : ['{\n"b": 1\n}']),
        ];
        const sent = [...parcels(texts), { bytes: Buffer.from([0xff, 0x00, 0xc3, 0x28]) }];
        await producer.send(sent);
        await until(() => got.length >= sent.length, 'the messages');
        const exact = (each) => inOrder(each.map(({ bytes }) => bytes.toString('latin1')));
        assert.ok(exact(got).join() === exact(sent).join());
      });

      given(
        true,
        'a drain waits for all that a producer sent before it closed',
        async ({ consumer, end }) => {
          // With no broker, asking after the consumer would make one more producer, which never finishes.
          const { drain, texts } = await consumer({ isAwaited: Boolean(traits.broker) });
          await drain();
          for (const round of [0, 1]) {
            const other = await end();
            if (traits.needsConsumer)
              await until(async () => (await other.facts()).consumers > 0, 'the consumer');
            await other.send(parcels(numbered(400, 800 * round)));
            await other.send(parcels(numbered(400, 800 * round + 400)));
            await other.close();
            await drain();
            assert.deepEqual(inOrder(texts()), inOrder(numbered(800 * (round + 1))));
          }
        },
      );

      given(
        !traits.needsConsumer,
        'a consumer that joins late misses nothing',
        async ({ producer, consumer }) => {
          await producer.send(parcels(numbered(5)));
          if (traits.broker) await until(async () => backlog(await producer.facts()) === 5, 'a backlog of 5');
          const { got, texts } = await consumer();
          await until(() => got.length >= 5, 'the messages');
          assert.deepEqual(inOrder(texts()), numbered(5));
          await until(async () => backlog(await producer.facts()) === 0, 'the backlog to clear');
        },
      );

      given(traits.needsConsumer, 'it tells when a consumer is there', async ({ producer, consumer }) => {
        assert.equal((await producer.facts()).consumers, 0);
        await consumer();
        assert.equal((await producer.facts()).consumers, 1);
      });

      given(
        true,
        'a consumer gets no more than its window, and the rest as it acknowledges',
        async ({ producer, consumer }) => {
          const { got, texts } = await consumer({ window: 3, acknowledges: false });
          const sending = producer.send(parcels(numbered(12)));
          for (let done = 0; done < 12; done++) {
            await until(() => got.length > done, `message ${done}`);
            await producer.facts();
            assert.ok(got.length <= done + 3, `${got.length} came with ${done} acknowledged`);
            got[done].acknowledge();
          }
          await sending;
          assert.deepEqual(inOrder(texts()), inOrder(numbered(12)));
        },
      );

      given(
        traits.acknowledges,
        'what is not acknowledged is counted, and delivered again',
        async ({ producer, consumer }) => {
          await producer.send(parcels(numbered(4)));
          const first = await consumer({ acknowledges: false });
          await until(() => first.got.length > 0, 'a message');
          first.got[0].acknowledge();
          await until(() => first.got.length > 1, 'another');
          const held = await producer.facts();
          assert.ok(held.unacknowledged === undefined || backlog(held) >= 3, JSON.stringify(held));
          await first.close();
          await until(async () => {
            const facts = await producer.facts();
            return facts.unacknowledged !== undefined && backlog(facts) === 3;
          }, 'a backlog of 3');
          const second = await consumer();
          await until(() => second.got.length >= 3, 'the rest');
          await second.drain();
          assert.deepEqual([first.texts()[0], ...second.texts()].sort(), numbered(4));
        },
      );

      given(traits.keys || traits.headers, 'carries keys and headers', async ({ producer, consumer }) => {
        const { got } = await consumer();
        const envelope = { key: 'user-7', headers: { 'trace-id': 'a b/c', other: '2' } };
        await producer.send([wireMessageOf({ bytes: Buffer.from('{}'), envelope }, traits)]);
        await producer.send(parcels(['[]']));
        await until(() => got.length >= 2, 'the messages');
        const [full, bare] = ['{}', '[]'].map((text) =>
          envelopeOf(got.find(({ bytes }) => String(bytes) === text)),
        );
        if (traits.keys) assert.equal(full.key, 'user-7');
        if (traits.headers) assert.deepEqual({ ...full.headers }, envelope.headers);
        assert.deepEqual([bare?.key, { ...bare?.headers }], [undefined, {}]);
      });

      given(
        // RabbitMQ 3 takes far more than `maxBytes`.
        traits.maxBytes <= 2 ** 20,
        '`pipe` sets aside the input whose output is too large, and its neighbours come out once',
        async (to, t) => {
          const [from, errors] = [await bench(t, transport), await bench(t, transport)];
          const size = traits.maxBytes + 100_000;
          await from.producer.send(parcels(numbered(6)));
          const swells = `while read -r line; do case $line in *3*) printf %0${size}d 0;; esac; echo "$line"; done`;
          const { code, stderr } = await piped({ from, to, errors }, swells);
          assert.equal(code, 0, stderr);
          assert.deepEqual(inOrder(await textsIn(to)), numbered(6).toSpliced(3, 1));
          const records = (await textsIn(errors)).map((text) => JSON.parse(text));
          assert.deepEqual(
            records.map(({ message }) => message),
            ['{"n":3}'],
          );
          assert.match(records[0].error, /^cannot send to .*(max_payload|larger than|too big)/);
          assert.equal(backlog(await from.producer.facts()), 0);
        },
      );

      given(traits.replies, 'carries replies and refusals', async ({ producer, consumer }) => {
        const [{ got }, replies] = [await consumer({ acknowledges: false }), []];
        const sending = producer.send(parcels(['good', 'bad']), (reply) => replies.push(reply));
        for (const at of [0, 1]) {
          await until(() => got.length > at, 'a message');
          assert.ok(backlog(await producer.facts()) > 0);
          const { bytes } = got[at];
          got[at].acknowledge({
            bytes: Buffer.from(`re ${bytes}`),
            failure: String(bytes) === 'bad' ? 'no' : undefined,
          });
        }
        await sending;
        await until(async () => backlog(await producer.facts()) === 0, 'the backlog to clear');
        const seen = replies.map(({ bytes, failure }) => [String(bytes), failure !== undefined]);
        assert.deepEqual(seen.sort(), [
          ['re bad', true],
          ['re good', false],
        ]);
      });

      given(
        traits.broker && !traits.needsConsumer,
        'removing a channel takes its messages, and no other channel’s',
        async (ours, t) => {
          const theirs = await bench(t, transport, options);
          for (const { producer } of [ours, theirs]) await producer.send(parcels(numbered(2)));
          await ours.producer.remove();
          await ours.producer.create();
          assert.equal(backlog(await ours.producer.facts()), 0);
          assert.equal(backlog(await theirs.producer.facts()), 2);
        },
      );

      given(
        traits.broker,
        'a server that is not there is named, and its password is not',
        async ({ endpoint }) => {
          const url = formatEndpoint({
            ...endpoint,
            port: await freePort(),
            user: 'ada',
            password: 'hunter/2',
          });
          const reach = async () => {
            const channel = await connect(parseEndpoint(url, 'the URL'), () => {});
            await channel.create().finally(() => channel.close());
          };
          await assert.rejects(
            reach,
            ({ name, message }) =>
              name === 'SetupError' && /127\.0\.0\.1/.test(message) && !/hunter/.test(message),
          );
        },
      );
    },
  );
}
