import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { ROOT, report } from '../support/cli.ts';
import { addressesOf, needsWith } from '../transports/wired.ts';
import { KAFKA_SERVER } from '../transports/workers.ts';

test("the crawler example's features pass", needsWith([KAFKA_SERVER]), async () => {
  const result = await report(['test'], {
    cwd: join(ROOT, 'examples/crawler'),
    env: await addressesOf('kafka'),
  });
  const unpassed = result.scenarios.filter(({ status }) => status !== 'passed');
  assert.deepEqual([result.code, result.scenarios.length, unpassed], [0, 6, []]);
});
