import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { checkInMemory } from '../../src/api/testing.ts';
import { project, stagecheck } from '../support/cli.ts';

const CONTRACT = {
  stage: 'double',
  input: {
    type: 'object',
    required: ['id', 'n'],
    additionalProperties: false,
    properties: {
      id: { type: 'integer', minimum: 1, maximum: 1_000_000 },
      n: { type: 'integer', minimum: 0, maximum: 1000 },
      size: { type: 'integer', minimum: 0, maximum: 100_000 },
      twice: { type: 'integer', minimum: 0, maximum: 2000 },
    },
  },
  id: '/id',
  reads: ['/n'],
  writes: ['/twice'],
  examples: ['examples.ndjson'],
  errors: { original: '/line', reason: '/why', invalid: 'drop' },
  promises: ['ordered', 'idempotent', 'streaming'],
};

const STAGE = `
import { appendFileSync, mkdirSync, rmdirSync } from 'node:fs';
import { createInterface } from 'node:readline';
appendFileSync('starts', '.');
if (process.env.LOCKS) {
  try { mkdirSync('lock'); } catch { appendFileSync('clashes', '.'); process.exit(3); }
  process.on('exit', () => rmdirSync('lock'));
}
await new Promise((resolve) => setTimeout(resolve, Number(process.env.START_MS ?? 0)));
for await (const line of createInterface({ input: process.stdin })) {
  if (process.env.STORES_BLANKS && line === '') console.error('{"line":"","why":"empty"}');
  let message;
  try { message = JSON.parse(line); } catch { continue; }
  if (typeof message?.n !== 'number') continue;
  if (process.env.CAPS && message.size > 4321) message.size = 4321;
  console.log(JSON.stringify({ ...message, twice: 2 * message.n }));
}`;

function projectWith(stage = {}) {
  return project({
    'contracts/double.contract.json': CONTRACT,
    'contracts/examples.ndjson': '{"id":1,"n":2}\n{"id":2,"n":3,"size":7}\n{"id":3,"n":0}\n',
    'stages/double/stage.yaml': JSON.stringify({ contract: 'double', run: 'node stage.mjs', ...stage }),
    'stages/double/stage.mjs': STAGE,
    'stages/double/clashes': '',
  });
}

async function check(stage, ...args) {
  const cwd = projectWith(stage);
  const { code, stdout } = await stagecheck(['check', '--json', '--seed', '1', ...args], { cwd });
  const count = (file) => readFileSync(join(cwd, 'stages/double', file), 'utf8').length;
  return { code, report: JSON.parse(stdout), starts: count('starts'), clashes: count('clashes') };
}

describe('early runs', { concurrency: 2 }, () => {
  test('a sound stage is started 8 times, and never twice at once if it is exclusive', async () => {
    const { code, starts, clashes } = await check({ exclusive: true, env: { LOCKS: '1', START_MS: '100' } });
    assert.deepEqual({ code, starts, clashes }, { code: 0, starts: 8, clashes: 0 });
  });

  test('a stage that allows reuse is started 6 times', async () => {
    const { code, starts } = await check({ reuse: true });
    assert.deepEqual({ code, starts }, { code: 0, starts: 6 });
  });

  test('a stage that holds a lock is not blamed for our overlap', async () => {
    const { code, clashes } = await check({ env: { LOCKS: '1', START_MS: '50' } }, '--law', 'message-order');
    assert.deepEqual([code, clashes > 0], [0, true]);
  });

  test('a record that belongs to no message is not lost in a shared process', async () => {
    const { report } = await check({ env: { STORES_BLANKS: '1' } }, '--law', 'framing');
    assert.equal(report.laws[0].status, 'broken');
  });

  test('a slow stage has its fault shrunk and bounded in few starts', async () => {
    const { report, starts } = await check({ env: { CAPS: '1', START_MS: '300' } }, '--law', 'passthrough');
    assert.deepEqual(
      report.findings.map(({ trigger }) => trigger),
      [{ at: '/size', is: '> 4321' }],
    );
    assert.ok(starts <= 10, `${starts} starts`);
  });
});

test('a message that comes out differently the second time is not hidden by a shared process', async () => {
  const start = () => {
    const seen = new Set();
    return (message) => {
      const key = JSON.stringify(message);
      return [{ ...message, twice: seen.size === seen.add(key).size ? 0 : 2 * message.n }];
    };
  };
  const contract = join(projectWith(), 'contracts/double.contract.json');
  const verdicts = await checkInMemory({ contract, start, laws: ['message-order', 'ordered', 'idempotent'] });
  assert.equal(verdicts['message-order'].status, 'broken');
});
