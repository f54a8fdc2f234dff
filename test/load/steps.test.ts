import assert from 'node:assert/strict';
import { test } from 'node:test';
import { nodeStage, oneStage, runScenarios } from '../support/stages.ts';

const PACED = 'When upstream sends 20 messages a second for 0.25 seconds';
const FREE = 'When upstream sends as fast as it can for 0.2 seconds';

test('the steps for load pass, fail, or say that they cannot tell', async () => {
  const code = nodeStage(
    'await new Promise((wake) => setTimeout(wake, 5)); if (m.text !== "lose") out(line)',
  );
  const files = {
    ...oneStage({ contract: { promises: ['ordered', 'streaming'] }, code }),
    'lossy.ndjson': '{"id":1}\n{"id":2,"text":"lose"}\n',
  };
  const memory = process.platform === 'linux' ? 'failed' : 'error';
  const cases = {
    generous: [
      'passed',
      'And the load is shared by 2 copies of "s"',
      PACED,
      'Then the throughput is at least 0.001 messages a second',
      'And 99.9% of the messages come out within 600000 ms',
      'And the backlog stays under 6 messages',
    ],
    throughput: ['failed', PACED, 'Then the throughput is at least 21 messages a second'],
    latency: ['failed', PACED, 'Then 50% of the messages come out within 1 ms'],
    backlog: ['failed', PACED, 'Then the backlog stays under 1 message'],
    memory: [memory, PACED, 'Then the memory stays under 1 MB'],
    loss: ['failed', 'And the load comes from "lossy.ndjson"', PACED],
    untimed: ['error', FREE, 'Then 50% of the messages come out within 600000 ms'],
    unloaded: ['error', 'Then the memory stays under 100000 MB'],
    unrecorded: ['error', PACED, 'Then downstream receives nothing'],
  };
  const each = (pick) =>
    Object.fromEntries(Object.entries(cases).map(([name, steps]) => [name, pick(steps, name)]));
  const { named } = await runScenarios(
    files,
    each(([, ...steps]) => steps),
  );
  assert.deepEqual(
    each((_, name) => named[name].status),
    each(([status]) => status),
  );
  assert.match(named.loss.reason, /3 messages went in, and never came out/);
});
