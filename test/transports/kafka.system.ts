import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { Admin, compressionsAlgorithms, Producer, stringSerializers } from '@platformatic/kafka';
import { connect } from '../../src/io/transports/connect.ts';
import { project, report } from '../support/cli.ts';
import { feature, oneStage } from '../support/stages.ts';
import { bench, channelSuite, endpointOn, numbered, parcels, until } from './channel-suite.ts';
import { contentsOf, piped } from './piped.ts';
import {
  addressesOf,
  assertHeld,
  checkWired,
  MESSAGE_LAWS,
  needsWith,
  PYTHON,
  SEEN,
  wiredProject,
} from './wired.ts';
import { KAFKA_SERVER, KAFKA_WIRES } from './workers.ts';

channelSuite('kafka', needsWith([KAFKA_SERVER]));

describe('a Kafka topic', needsWith([KAFKA_SERVER]), () => {
  test('is read as far as transactions are committed, and its markers are no backlog', async (t) => {
    const { endpoint, producer, consumer } = await bench(t, 'kafka');
    const writer = new Producer({
      clientId: 'test',
      bootstrapBrokers: [endpoint],
      serializers: stringSerializers,
      idempotent: true,
      transactionalId: endpoint.name,
      retries: 1000,
      retryDelay: 10,
    });
    t.after(() => writer.close());
    async function write(value, ending) {
      const transaction = await writer.beginTransaction();
      await transaction.send({ messages: [{ topic: endpoint.name, value }] });
      if (ending) await transaction[ending]();
    }
    for (const [at, ending] of ['abort', 'commit', 'abort', 'commit'].entries()) await write(`${at}`, ending);
    const { drain, texts } = await consumer();
    await write('4', 'commit');
    await drain();
    assert.deepEqual(texts(), ['1', '3', '4']);
    await until(async () => (await producer.facts()).waiting === 0, 'the backlog to clear');
    await write('left open');
    await drain();
    assert.deepEqual(texts(), ['1', '3', '4']);
  });

  test('shares its partitions among consumers that come and go, and repeats only what was left', async (t) => {
    const { producer, consumer } = await bench(t, 'kafka', { partitions: '4' });
    const are = (consumers, waiting) =>
      until(async () => {
        const facts = await producer.facts();
        return facts.consumers === consumers && facts.waiting === waiting;
      }, `${consumers} consumers and a backlog of ${waiting}`);
    const first = await consumer();
    await producer.send(parcels(numbered(8)));
    await are(1, 0);
    const second = await consumer({ acknowledges: false });
    await producer.send(parcels(numbered(8, 8)));
    await are(2, 4);
    await second.drain();
    assert.equal(second.got.length, 4);
    await second.close();
    await are(1, 0);
    assert.deepEqual(first.texts().sort(), numbered(16).sort());
  });

  test('commits no further than the oldest message that is still open', async (t) => {
    const { producer, consumer } = await bench(t, 'kafka');
    await producer.send(parcels(numbered(4)));
    const { got, drain, close } = await consumer({ acknowledges: false });
    await drain();
    for (const at of [3, 0, 2]) got[at].acknowledge();
    await close();
    assert.equal((await producer.facts()).waiting, 3);
  });

  test('takes more at once than fits a batch, and refuses a message that fits none', async (t) => {
    const { producer } = await bench(t, 'kafka');
    await producer.send(parcels(Array(3).fill('x'.repeat(600_000))));
    await assert.rejects(producer.send(parcels(['x'.repeat(1_100_000)])), /larger than/);
    assert.equal((await producer.facts()).waiting, 3);
  });

  test('is copied by `pipe` with its keys, headers and tombstones as they are', async (t) => {
    const [from, to] = [await bench(t, 'kafka'), await bench(t, 'kafka')];
    const headers = [
      ['hop', Buffer.of(0xfe)],
      ['hop', Buffer.of(0xff)],
      ['none', null],
    ];
    const messages = [Buffer.from('{}'), null, Buffer.from('null'), Buffer.of()].map((bytes, at) => ({
      bytes,
      key: Buffer.of(0, 0x80 + (at >> 1)),
      headers,
    }));
    await from.producer.send(messages);
    assert.equal((await piped({ from, to })).code, 0);
    assert.deepEqual(await contentsOf(to), messages);
  });

  test('gives `pipe` a tombstone as `null`, past its program, and takes one for it', async (t) => {
    const [from, to] = [await bench(t, 'kafka'), await bench(t, 'kafka')];
    await from.producer.send([...parcels(['keep', 'delete']), { bytes: null }]);
    assert.equal((await piped({ from, to }, 'sed s/delete/null/')).code, 0);
    assert.equal((await piped({ from: to, to: '-' }, 'sed s/.*/seen/')).stdout, 'seen\nnull\nnull\n');
  });

  test('is read in a partition that is added later', async (t) => {
    const { endpoint, consumer } = await bench(t, 'kafka');
    const { texts } = await consumer();
    const settings = { clientId: 'test', bootstrapBrokers: [endpoint], retries: 1000, retryDelay: 10 };
    const [admin, writer] = [
      new Admin(settings),
      new Producer({ ...settings, serializers: stringSerializers }),
    ];
    t.after(() => Promise.all([admin.close(), writer.close()]));
    await admin.createPartitions({ topics: [{ name: endpoint.name, count: 2, assignments: null }] });
    const counted = () => writer.metadata({ topics: [endpoint.name], forceUpdate: true });
    await until(
      async () => (await counted()).topics.get(endpoint.name).partitionsCount === 2,
      'the partition',
    );
    await writer.send({ messages: [{ topic: endpoint.name, partition: 1, value: 'late' }] });
    await until(() => texts().length > 0, 'the message');
    assert.deepEqual(texts(), ['late']);
  });

  test('is read in Java’s snappy, and in zstd or else refused by name', async (t) => {
    // The broker compresses each batch anew, with Java's libraries.
    async function read(codec, text) {
      const endpoint = await endpointOn('kafka');
      const admin = new Admin({ clientId: 'test', bootstrapBrokers: [endpoint] });
      t.after(() => admin.close());
      const configs = [{ name: 'compression.type', value: codec }];
      await admin.createTopics({ topics: [endpoint.name], configs });
      const writer = await connect(endpoint, assert.ifError);
      await until(
        () =>
          writer.send(parcels([text])).then(
            () => true,
            () => false,
          ),
        'a leader',
      );
      await writer.close();
      return piped({ from: { endpoint }, to: '-' });
    }
    const severalBlocks = 'abc'.repeat(40_000);
    assert.ok((await read('snappy', severalBlocks)).stdout === `${severalBlocks}\n`);
    const { output } = await read('zstd', 'abc');
    assert.match(
      output,
      compressionsAlgorithms.zstd.available ? /^abc\n$/ : /compressed with zstd.*Node 22/s,
    );
  });

  test('shows a tombstone that a stage writes, as the message `null`', needsWith(['kcat']), async () => {
    const stage = {
      run: 'sed "s/.*/7:/" | kcat -b "$BROKERS" -P -Z -K : -t "$OUT"',
      output: 'kafka',
      env: { BROKERS: '${output.host}:${output.port}', OUT: '${output.name}' },
    };
    const sends = 'When upstream sends: >> {"id": 7}';
    const cwd = project({
      ...oneStage({
        contract: { kind: 'filter', writes: [''], output: { type: ['object', 'null'] } },
        stage,
      }),
      'features/a.feature': feature({
        nothing: [sends, 'Then downstream receives nothing'],
        tombstone: [sends, 'Then downstream receives: >> null', 'And every output has the key "7"'],
      }),
    });
    const env = await addressesOf('kafka');
    const { scenarios, errors } = await report(['test'], { cwd, env });
    assert.deepEqual(
      [scenarios.map(({ status }) => status), errors],
      [['failed', 'passed'], []],
      JSON.stringify(scenarios),
    );
    const objectsOnly = project(
      oneStage({ contract: { kind: 'filter', output: { type: 'object' } }, stage }),
    );
    const laws = ['--law', 'conforms', '--law', 'passthrough'];
    assert.equal((await report(['check', 's', ...laws], { cwd: objectsOnly, env })).code, 1);
  });

  test('is removed with the topics that hold its group’s state, and no others', async (t) => {
    const { endpoint, producer } = await bench(t, 'kafka');
    const admin = new Admin({ clientId: 'test', bootstrapBrokers: [endpoint] });
    t.after(() => admin.close());
    const { group } = endpoint;
    const other = `${group}-audit`;
    await admin.createTopics({
      topics: [`${group}-counts-changelog`, `changelog__${group}--in--join`, other],
    });
    const left = async () => (await admin.listTopics()).filter((name) => name.includes(group));
    await until(async () => (await left()).includes(other), 'the topics to be made');
    await producer.remove();
    await until(async () => String(await left()) === other, 'only the other topic to be left');
    await admin.deleteTopics({ topics: [other] });
  });

  test('is not removed by a channel that did not create it, and bad options are named', async (t) => {
    const { endpoint, producer, end } = await bench(t, 'kafka');
    await producer.send(parcels(numbered(2)));
    await (await end()).remove();
    assert.equal((await producer.facts()).waiting, 2);
    for (const option of ['partitions', 'mechanism'])
      await assert.rejects(
        connect({ ...endpoint, options: { [option]: '0' } }, assert.ifError),
        new RegExp(`"${option}" cannot be "0"`),
      );
  });
});

describe(
  'a stage on confluent-kafka',
  needsWith([KAFKA_SERVER, 'redis-server'], 'confluent_kafka', 'redis'),
  () => {
    async function check({ args = '', ...wiring }, ...laws) {
      const env = { ...KAFKA_WIRES, URL: '${output.url}', DEAD: '${errors.name}' };
      const stage = {
        run: `${PYTHON} kafka_worker.py ${args}`,
        input: 'kafka',
        output: 'redis-list',
        errors: 'kafka',
        env,
        ...wiring,
      };
      return checkWired(
        wiredProject(stage, { files: ['kafka_worker.py'] }),
        await addressesOf('kafka', 'redis'),
        ...laws,
      );
    }

    test('keeps every law from Kafka to Redis, with no quiet period as evidence', async () => {
      const result = await check({});
      assertHeld(result, ...MESSAGE_LAWS, 'error-store', 'ordered', 'streaming');
      assert.doesNotMatch(JSON.stringify(result), /quiet period/);
    });

    test('loses nothing in transactions over several partitions, and keeps the order of each key', async () => {
      const topic = { transport: 'kafka', partitions: 3 };
      const result = await check(
        { args: 'transactions', input: topic, output: topic },
        'no-loss',
        'no-duplicates',
        'ordered',
      );
      assertHeld(result, 'no-loss', 'no-duplicates', 'ordered');
    });

    test('is sent tombstones and raw bytes by steps, and is caught if it spells a tombstone out', async () => {
      const row = { ...SEEN.input, type: ['object', 'null'] };
      const stageWith = (fault) => ({
        contract: 'seen',
        run: `${PYTHON} ../seen/kafka_deleter.py ${fault}`,
        input: 'kafka',
        output: 'kafka',
        env: KAFKA_WIRES,
        timeout: '20s',
      });
      const deletes = [
        'When upstream sends the bytes "{\\n\\x22id\\x22: 7}"',
        'And upstream sends a tombstone for the key "7"',
        'Then downstream receives: >> {"id": 7, "seen": true}',
        'And downstream receives a tombstone for the key "7"',
      ];
      const cwd = wiredProject(stageWith(''), {
        contract: { input: row, when: undefined, key: '/id' },
        files: ['kafka_deleter.py'],
        more: {
          'stages/spells/stage.json': stageWith('spells'),
          'features/a.feature': feature({ deletes }, 'Given the "seen" stage'),
          'features/b.feature': feature({ deletes }, 'Given the "spells" stage'),
        },
      });
      const { scenarios } = await report(['test'], { cwd, env: await addressesOf('kafka') });
      assert.deepEqual(
        scenarios.map(({ status }) => status),
        ['passed', 'failed'],
      );
      assert.match(JSON.stringify(scenarios[1]), /It is no tombstone/);
    });

    test('scales out over partitions, as copies join, freeze and die', async () => {
      const { OUT: _, ...env } = KAFKA_WIRES;
      const stage = { run: `${PYTHON} kafka_sharer.py`, input: { transport: 'kafka', partitions: 4 }, env };
      const contract = {
        promises: ['scales-out', { 'at-least-once': { redelivery: '2s' } }],
        maxBytes: 200,
        writes: undefined,
      };
      const cwd = wiredProject(stage, { contract, files: ['kafka_sharer.py'] });
      const result = await checkWired(cwd, await addressesOf('kafka'), 'scales-out');
      assertHeld(result, 'scales-out');
      assert.match(JSON.stringify(result), /Among 2 copies: \d+ messages sent, 0 lost/);
    });

    test('is not blamed when it commits by the clock and dies at SIGTERM', async () => {
      assertHeld(await check({ args: 'timed' }, 'no-loss'), 'no-loss');
    });
  },
);
