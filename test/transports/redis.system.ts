import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { needs, report } from '../support/cli.ts';
import { feature } from '../support/stages.ts';
import { channelSuite } from './channel-suite.ts';
import { addressesOf, assertHeld, MESSAGE_LAWS, needsWith } from './wired.ts';
import { checkRedis, redisProject } from './workers.ts';

for (const kind of ['list', 'stream', 'pubsub']) channelSuite(`redis-${kind}`, needs('redis-server'));

describe('a stage on redis-py', needsWith(['redis-server'], 'redis'), () => {
  for (const kind of ['list', 'stream', 'pubsub']) {
    test(`keeps every law on a ${kind}, with no quiet period as evidence`, async () => {
      const result = await checkRedis(kind, '');
      assertHeld(result, ...MESSAGE_LAWS, 'error-store', 'ordered', 'streaming');
      assert.match(result.law('framing').reason, /carries whole messages/);
      assert.equal(/has no headers/.test(result.notes.join()), kind !== 'stream');
      assert.doesNotMatch(JSON.stringify(result), /quiet period/);
    });
  }

  test('is caught when it drops a header that must pass through', async () => {
    const { law } = await checkRedis('stream', 'drops-headers', 'passthrough');
    assert.match(law('passthrough').reason, /header "trace-id" of a message was dropped/);
  });

  test('headers are sent and asserted, and a scenario about them is skipped where there are none', async () => {
    const sends = ['And upstream sets the header "tenant" to "acme"', 'When upstream sends: >> {"id": 1}'];
    const scenarios = {
      same: [...sends, 'Then every output has the header "tenant" set to "acme"'],
      other: [...sends, 'Then every output has the header "tenant" set to "umbrella"'],
      through: [...sends, 'Then the keys and headers pass through'],
      keyed: ['And upstream sets the key to "k"', sends[1], 'Then every output has the key "k"'],
    };
    const statuses = async (fault) => {
      const cwd = redisProject('stream', fault, {
        'features/a.feature': feature(scenarios, 'Given the "seen" stage'),
      });
      return (await report(['test'], { cwd, env: await addressesOf('redis') })).scenarios.map(
        ({ status }) => status,
      );
    };
    assert.deepEqual(await statuses(''), ['passed', 'failed', 'passed', 'skipped']);
    assert.deepEqual(await statuses('drops-headers'), ['failed', 'failed', 'failed', 'skipped']);
  });
});
