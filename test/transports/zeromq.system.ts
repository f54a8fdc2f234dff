import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { CLI, stagecheck } from '../support/cli.ts';
import { bench, channelSuite, numbered, parcels, until } from './channel-suite.ts';
import { assertHeld, checkWired, MESSAGE_LAWS, needsWith, PYTHON, wiredProject } from './wired.ts';

for (const bind of ['producer', 'consumer']) {
  channelSuite('zeromq-push', {}, { bind });
  channelSuite('zeromq-pubsub', {}, { bind, ...(bind === 'producer' && { topic: 'posts' }) });
}

for (const transport of ['zeromq-push', 'zeromq-pubsub']) {
  test(`${transport} drops nothing for a consumer that is late, and then slow`, async (t) => {
    const { producer, consumer } = await bench(t, transport);
    // Far more than the high-water marks and the system's buffers hold.
    const texts = numbered(20_000).map((text) => text.padEnd(1000));
    const sending = producer.send(parcels(texts));
    const { got, texts: came } = await consumer({ window: 500, acknowledges: false });
    for (let done = 0; done < texts.length; done += 500) {
      await until(() => got.length === done + 500, `message ${done}`);
      for (const delivery of got.slice(done)) delivery.acknowledge();
    }
    await sending;
    assert.ok(came().join() === texts.join());
  });
}

test('pipe, as a stage, shows its publisher before it has anything to publish', async () => {
  const stage = {
    run: `"${process.execPath}" "${CLI}" pipe --from "$IN" --to "$OUT" -- cat`,
    input: 'zeromq-push',
    output: 'zeromq-pubsub',
    env: { IN: '${input.endpoint}', OUT: '${output.endpoint}' },
  };
  const feature = `Feature: Pipe
  Scenario: One message
    Given the "seen" stage
    When upstream sends:
      """
      {"id": 1}
      """
    Then downstream receives the messages unchanged`;
  const cwd = wiredProject(stage, { more: { 'features/pipe.feature': feature } });
  const { code, output } = await stagecheck(['test'], { cwd });
  assert.equal(code, 0, output);
});

function check(kind, fault, ...laws) {
  const wire = { transport: `zeromq-${kind}`, ...(kind === 'pubsub' && { topic: 'posts' }) };
  const stage = {
    run: `${PYTHON} zeromq_worker.py ${kind}`,
    input: wire,
    // A publisher that binds is the slow joiner's worst case: our subscriber has to come round again.
    output: { ...wire, ...(kind === 'pubsub' && { bind: 'producer' }) },
    errors: 'zeromq-push',
    env: { IN: '${input.url}', OUT: '${output.url}', DEAD: '${errors.url}', FAULT: fault },
    ...(fault && { timeout: '2s' }),
  };
  return checkWired(wiredProject(stage, { files: ['zeromq_worker.py'] }), {}, ...laws);
}

describe('a stage on pyzmq', needsWith([], 'zmq'), () => {
  for (const kind of ['push', 'pubsub']) {
    test(`keeps every law on ${kind}, with no quiet period as evidence`, async () => {
      const result = await check(kind, '');
      assertHeld(result, ...MESSAGE_LAWS, 'error-store', 'ordered', 'streaming');
      assert.doesNotMatch(JSON.stringify(result), /quiet period/);
    });
  }

  test('is caught when it repeats', async () => {
    const { broken } = await check('pubsub', 'repeats', 'no-loss', 'no-duplicates');
    assert.deepEqual(broken, ['no-duplicates']);
  });
});
