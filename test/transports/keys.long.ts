// Tombstones, order within each key and fixed names, in whole checks on Kafka.
import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { report } from '../support/cli.ts';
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

const TOPIC = { transport: 'kafka', partitions: 3 };
const TRAFFIC = Array.from({ length: 300 }, (_, at) =>
  at % 7 === 6 ? 'null' : `{"id":${at % 5},"text":"${at}"}`,
);

function projectWith(fault, wiring = {}, type = ['object', 'null']) {
  return wiredProject(
    {
      run: `${PYTHON} kafka_deleter.py ${fault}`,
      input: TOPIC,
      output: TOPIC,
      env: KAFKA_WIRES,
      timeout: '5s',
      ...wiring,
    },
    {
      contract: {
        input: { ...SEEN.input, type },
        when: undefined,
        errors: undefined,
        key: '/id',
        maxBytes: 300,
      },
      files: ['kafka_deleter.py'],
      more: { 'traffic.ndjson': `${TRAFFIC.join('\n')}\n` },
    },
  );
}

describe('a stage that passes tombstones on', needsWith([KAFKA_SERVER], 'confluent_kafka'), () => {
  test('keeps every law under fixed names, on a private broker', async () => {
    const wiring = {
      input: { ...TOPIC, name: 'rows', group: 'marker' },
      output: { ...TOPIC, name: 'rows.seen' },
      env: { BROKERS: KAFKA_WIRES.BROKERS },
    };
    assertHeld(await checkWired(projectWith('', wiring), {}), ...MESSAGE_LAWS, 'ordered');
  });

  const faults = {
    crashes: 'no-loss',
    drops: 'no-loss',
    spells: 'conforms',
    unkeys: 'conforms',
    reverses: 'ordered',
  };
  for (const [fault, law] of Object.entries(faults))
    test(`breaks ${law} if it ${fault}, in check and in replay`, async () => {
      const [cwd, env] = [projectWith(fault), await addressesOf('kafka')];
      assert.deepEqual((await checkWired(cwd, env, law)).broken, [law]);
      assert.ok((await report(['replay', 'seen', 'traffic.ndjson'], { cwd, env })).broken.includes(law));
    });

  test('breaks error-store if it crashes on one that its schema refuses', async () => {
    const result = await checkWired(
      projectWith('crashes', {}, 'object'),
      await addressesOf('kafka'),
      'error-store',
    );
    assert.match(result.law('error-store').counterexamples[0].summary, /^A tombstone.* stopped the stage/);
  });
});
