import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { report } from '../support/cli.ts';
import { feature } from '../support/stages.ts';
import { addressesOf, assertHeld, needsWith } from '../transports/wired.ts';
import { KAFKA_SERVER } from '../transports/workers.ts';
import { lookupOn } from './on-broker.ts';
import { CUSTOMER, joining } from './orders.ts';

const TABLE = {
  ...joining({ lookup: true }),
  inputs: { customers: { ...CUSTOMER, type: ['object', 'null'] } },
};

describe('a lookup on Kafka', needsWith([KAFKA_SERVER], 'confluent_kafka'), () => {
  const run = async (args, fault, files) =>
    report([...args, '--seed', '1'], {
      cwd: lookupOn('kafka', TABLE, fault, files),
      env: await addressesOf('kafka'),
    });

  test('a scenario deletes a partner with a tombstone', async () => {
    const deletes = [
      'When the "customers" input sends: >> {"id": 7, "name": "Ada"}',
      'And upstream sends: >> {"id": 1, "customer": 7}',
      'And the "customers" input sends a tombstone for the key "7"',
      'And upstream sends: >> {"id": 2, "customer": 7}',
      'Then downstream receives: >> {"id": 1, "customer": 7, "name": "Ada"}',
    ];
    const { scenarios } = await run(['test'], '', { 'features/a.feature': feature({ deletes }) });
    assert.equal(scenarios[0].status, 'passed', scenarios[0].reason);
  });

  test('joins holds, unless tombstones are ignored', async () => {
    assertHeld(await run(['check', 's', '--law', 'joins']), 'joins');
    const { law } = await run(['check', 's', '--law', 'joins'], 'ignores-tombstones');
    assert.match(law('joins').counterexamples[0].summary, /still counted after a tombstone/);
  });
});

test(
  'on Redis, a lookup that claims to take its inputs in any order is found out',
  needsWith(['redis-server'], 'redis'),
  async () => {
    const [cwd, env] = [lookupOn('redis-stream', joining()), await addressesOf('redis')];
    assert.deepEqual(
      (await report(['check', 's', '--seed', '1', '--law', 'input-order'], { cwd, env })).broken,
      ['input-order'],
    );
  },
);
