import assert from 'node:assert/strict';
import { test } from 'node:test';
import { report } from '../support/cli.ts';
import { addressesOf, assertHeld, needsWith } from '../transports/wired.ts';
import { lookupOn } from './on-broker.ts';
import { joining } from './orders.ts';

test(
  'a lookup that is slow to read its table loses nothing, and is no join in any order',
  needsWith(['redis-server'], 'redis'),
  async () => {
    const env = await addressesOf('redis');
    const check = (contract, law) =>
      report(['check', 's', '--seed', '1', '--law', law], { cwd: lookupOn('redis-stream', contract), env });
    assertHeld(await check(joining({ lookup: true }), 'no-loss'), 'no-loss');
    assert.deepEqual((await check(joining(), 'input-order')).broken, ['input-order']);
  },
);
