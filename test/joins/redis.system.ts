import { test } from 'node:test';
import { report } from '../support/cli.ts';
import { addressesOf, assertHeld, needsWith } from '../transports/wired.ts';
import { lookupOn } from './on-broker.ts';
import { joining } from './orders.ts';

test(
  'a lookup that is slow to read its table is not blamed for a loss',
  needsWith(['redis-server'], 'redis'),
  async () => {
    const [cwd, env] = [lookupOn('redis-stream', joining({ lookup: true })), await addressesOf('redis')];
    assertHeld(await report(['check', 's', '--seed', '1', '--law', 'no-loss'], { cwd, env }), 'no-loss');
  },
);
