import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { formatEndpoint } from '../../src/io/transports/endpoint.ts';
import { argumentsOf, greet, PACKET, packet } from '../../src/io/transports/gearman/protocol.ts';
import { needs, stagecheck } from '../support/cli.ts';
import { bench, channelSuite, parcels, until } from './channel-suite.ts';
import { addressesOf, assertHeld, checkWired, MESSAGE_LAWS, wiredProject } from './wired.ts';

channelSuite('gearman', needs('gearmand'));

const keyed = (key, text) => ({ bytes: Buffer.from(text), key: Buffer.from(key) });

/** Sends the jobs, says these things of the first as its worker, and gives the replies. */
async function repliesTo({ endpoint, producer }, jobs, ...said) {
  const replies = [];
  await producer.send(jobs, ({ bytes, failure }) => replies.push([String(bytes), failure]));
  const worker = await greet(endpoint, assert.fail, () => false);
  worker.tell(packet(PACKET.CAN_DO, endpoint.name));
  const [[handle]] = await worker.ask(packet(PACKET.GRAB_JOB_UNIQ), (frame) => argumentsOf(frame, 1));
  for (const [type, ...values] of said) worker.tell(packet(PACKET[type], handle, ...values));
  await until(async () => (await producer.facts()).unacknowledged === 0, 'the job to end');
  await worker.close();
  return replies;
}

describe('gearman', needs('gearmand'), () => {
  test('joins the pieces of a result, and keeps warnings out of it', async (t) => {
    const said = [
      ['WORK_DATA', '{"a"'],
      ['WORK_WARNING', 'slow'],
      ['WORK_STATUS', '1', '2'],
      ['WORK_COMPLETE', ':1}'],
    ];
    assert.deepEqual(await repliesTo(await bench(t, 'gearman'), parcels(['job']), ...said), [
      ['slow', 'a warning'],
      ['{"a":1}', undefined],
    ]);
  });

  test('gives an exception its own line', async (t) => {
    const said = [
      ['WORK_DATA', 'half'],
      ['WORK_EXCEPTION', 'boom'],
    ];
    assert.deepEqual(await repliesTo(await bench(t, 'gearman'), parcels(['job']), ...said), [
      ['half\nboom', 'an exception'],
    ]);
  });

  test('merges jobs that share a key only when asked to', async (t) => {
    for (const [unique, expected] of [
      [
        'random',
        [
          ['1', undefined],
          ['2', undefined],
          ['3', undefined],
        ],
      ],
      [
        'key',
        [
          ['1', 'a'],
          ['3', 'b'],
        ],
      ],
    ]) {
      const { producer, consumer } = await bench(t, 'gearman', { unique });
      await producer.send([keyed('a', '1'), keyed('a', '2'), keyed('b', '3')]);
      const { drain, got } = await consumer();
      await drain();
      assert.deepEqual(
        got.map(({ bytes, key }) => [String(bytes), key?.toString()]),
        expected,
      );
    }
  });

  test('gives each sender of a merged job the result once, and refuses a key that would be cut', async (t) => {
    const ends = await bench(t, 'gearman', { unique: 'key' });
    const said = [
      ['WORK_DATA', 'a'],
      ['WORK_DATA', 'a'],
      ['WORK_COMPLETE', 'b'],
    ];
    const replies = await repliesTo(ends, [keyed('k', '1'), keyed('k', '1')], ...said);
    assert.deepEqual(replies, Array(2).fill(['aab', undefined]));
    await assert.rejects(ends.producer.send([keyed('k'.repeat(64), '1')]), /cannot send/);
  });

  test('is given keys by `pipe` when they are to be unique ids', async (t) => {
    const [from, to] = [
      await bench(t, 'gearman', { unique: 'key' }),
      await bench(t, 'gearman', { unique: 'key' }),
    ];
    await from.producer.send([keyed('a', '{}')]);
    const [source, sink] = [from, to].map(({ endpoint }) => formatEndpoint(endpoint));
    const { code, stderr } = await stagecheck([
      'pipe',
      '--from',
      source,
      '--to',
      sink,
      '--until-empty',
      '--',
      'cat',
    ]);
    assert.equal(code, 0, stderr);
    const { drain, got } = await to.consumer();
    await drain();
    assert.deepEqual(
      got.map(({ key }) => String(key)),
      ['a'],
    );
  });

  test('leaves neither a job nor the function on the server', async (t) => {
    const { endpoint, producer } = await bench(t, 'gearman');
    await producer.send(parcels(['1', '2']));
    await producer.remove();
    const admin = await greet(endpoint, assert.fail, () => false);
    for (const command of ['status', 'show jobs']) {
      let text = '';
      await admin.ask([Buffer.from(`${command}\n`)], (line) => (text += line).endsWith('.\n') || undefined);
      assert.ok(command === 'status' ? !text.includes(endpoint.name) : text === '.\n', text);
    }
    await admin.close();
  });
});

// A process a job, so one that starts quickly. A bad line fails its job, with the record as the data.
async function check(filter, ...laws) {
  const stage = {
    run: 'gearman -w -h "$HOST" -p "$PORT" -f "$FUNCTION" -- gojq -cRs "$FILTER"',
    input: 'gearman',
    output: 'reply',
    errors: 'reply',
    env: {
      HOST: '${input.host}',
      PORT: '${input.port}',
      FUNCTION: '${input.name}',
      FILTER: `. as $job | try (fromjson | ${filter}) catch ({ message: $job, error: . }, ("" | halt_error))`,
    },
  };
  return checkWired(wiredProject(stage), await addressesOf('gearman'), ...laws);
}

describe('a stage of gearman -w and gojq', needs('gearmand', 'gearman', 'gojq'), () => {
  const MARKS = 'if has("text") then .seen = true end';

  test('keeps every law, with no quiet period as evidence', async () => {
    const result = await check(MARKS);
    assertHeld(result, ...MESSAGE_LAWS, 'error-store', 'ordered', 'streaming');
    assert.doesNotMatch(JSON.stringify(result), /quiet period/);
  });

  test('is caught when it drops nulls', async () => {
    const { broken } = await check(`${MARKS} | del(.. | nulls)`, 'no-loss', 'passthrough');
    assert.deepEqual(broken, ['passthrough']);
  });
});
