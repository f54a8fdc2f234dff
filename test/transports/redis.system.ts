import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { needs, report } from '../support/cli.ts';
import { feature } from '../support/stages.ts';
import { channelSuite } from './channel-suite.ts';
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

for (const kind of ['list', 'stream', 'pubsub']) channelSuite(`redis-${kind}`, needs('redis-server'));

function worker(kind, fault, more) {
  const env = { URL: '${input.url}', IN: '${input.name}', OUT: '${output.name}', DEAD: '${errors.name}' };
  const stage = {
    run: `${PYTHON} redis_worker.py ${kind}`,
    input: `redis-${kind}`,
    output: `redis-${kind}`,
    errors: 'redis-list',
    env: { ...env, ...(kind === 'stream' && { GROUP: '${input.group}' }), FAULT: fault },
    ...(fault && { timeout: '2s' }),
  };
  return wiredProject(stage, {
    files: ['redis_worker.py'],
    contract: { passes: { headers: ['trace-id'] } },
    more,
  });
}

const check = async (kind, fault, ...laws) =>
  checkWired(worker(kind, fault), await addressesOf('redis'), ...laws);

describe('a stage on redis-py', needsWith(['redis-server'], 'redis'), () => {
  for (const kind of ['list', 'stream', 'pubsub']) {
    test(`keeps every law on a ${kind}, with no quiet period as evidence`, async () => {
      const result = await check(kind, '');
      assertHeld(result, ...MESSAGE_LAWS, 'error-store', 'ordered', 'streaming');
      assert.match(result.law('framing').reason, /carries whole messages/);
      assert.equal(/has no headers/.test(result.notes.join()), kind !== 'stream');
      assert.doesNotMatch(JSON.stringify(result), /quiet period/);
    });
  }

  test('is caught when it drops a header that must pass through', async () => {
    const { law } = await check('stream', 'drops-headers', 'passthrough');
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
      const cwd = worker('stream', fault, {
        'features/a.feature': feature(scenarios, 'Given the "seen" stage'),
      });
      return (await report(['test'], { cwd, env: await addressesOf('redis') })).scenarios.map(
        ({ status }) => status,
      );
    };
    assert.deepEqual(await statuses(''), ['passed', 'failed', 'passed', 'skipped']);
    assert.deepEqual(await statuses('drops-headers'), ['failed', 'failed', 'failed', 'skipped']);
  });

  test('is caught when it holds its last output back, which a fence would push out', async () => {
    assert.deepEqual((await check('list', 'lags', 'no-loss')).broken, ['no-loss']);
  });

  test('is caught when it repeats its last output after the fence', async () => {
    assert.deepEqual((await check('list', 'echoes-later', 'no-duplicates')).broken, ['no-duplicates']);
  });

  test('is caught when it repeats', async () => {
    assert.deepEqual((await check('pubsub', 'repeats', 'no-loss', 'no-duplicates')).broken, [
      'no-duplicates',
    ]);
  });

  test('is caught when it takes a poison message and loses it', async () => {
    const { law } = await check('list', 'swallows-poison', 'error-store');
    assert.match(law('error-store').reason, /did not reach the error store/);
  });

  test('is caught when it never acknowledges a poison message', async () => {
    const { law } = await check('stream', 'keeps-poison', 'error-store');
    assert.match(law('error-store').reason, /stayed with the broker/);
  });
});

describe('a stage that puts a failed message back on its queue', needsWith(['redis-server'], 'redis'), () => {
  async function retries(FAULT) {
    const names = {
      IN: '${input.name}',
      GROUP: '${input.group}',
      OUT: '${output.name}',
      DEAD: '${errors.name}',
    };
    const wires = { input: 'redis-list', output: 'redis-list', errors: 'redis-list' };
    const stage = {
      run: `${PYTHON} redis_requeuer.py`,
      ...wires,
      env: { URL: '${input.url}', ...names, FAULT },
    };
    const contract = {
      errors: { ...SEEN.errors, attempts: 3, requeues: true },
      services: { checker: { env: 'CHECKER' } },
      generate: 'examples',
      examples: 'posts.ndjson',
    };
    const more = {
      'contracts/posts.ndjson': '{"id":1,"text":"a"}\n{"id":2,"text":"b"}\n{"id":3,"text":"c"}\n{"id":4}\n',
    };
    const cwd = wiredProject(stage, { files: ['redis_requeuer.py'], contract, more });
    return checkWired(cwd, await addressesOf('redis'), 'retries');
  }

  test('keeps `retries` if its copies count together', async () => assertHeld(await retries(''), 'retries'));

  test('breaks it if each copy counts alone', async () => {
    const [{ cause, facts }] = (await retries('counts-alone')).law('retries').counterexamples;
    assert.match(`${cause} ${JSON.stringify(facts)}`, /Each copy counts.*copies/);
  });

  test('breaks it if it never gives up', async () => {
    assert.match((await retries('never-gives-up')).law('retries').reason, /had not given up/);
  });
});
