// Most of these faults show only at a timeout, which each step of shrinking waits out again.
import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { needs, project, report } from '../support/cli.ts';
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
import { checkHttp, checkPika, checkRedis, KAFKA_SERVER, KAFKA_WIRES, pikaProject } from './workers.ts';

describe('a stage on redis-py', needsWith(['redis-server'], 'redis'), () => {
  test('is caught when it holds its last output back, which a fence would push out', async () => {
    assert.deepEqual((await checkRedis('list', 'lags', 'no-loss')).broken, ['no-loss']);
  });

  test('is caught when it repeats its last output after the fence', async () => {
    assert.deepEqual((await checkRedis('list', 'echoes-later', 'no-duplicates')).broken, ['no-duplicates']);
  });

  test('is caught when it repeats', async () => {
    assert.deepEqual((await checkRedis('pubsub', 'repeats', 'no-loss', 'no-duplicates')).broken, [
      'no-duplicates',
    ]);
  });

  test('is caught when it takes a poison message and loses it', async () => {
    const { law } = await checkRedis('list', 'swallows-poison', 'error-store');
    assert.match(law('error-store').reason, /did not reach the error store/);
  });

  test('is caught when it never acknowledges a poison message', async () => {
    const { law } = await checkRedis('stream', 'keeps-poison', 'error-store');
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

describe('a stage on pika', needsWith(['rabbitmq-server'], 'pika'), () => {
  test('is caught when it acknowledges a poison message and loses it', async () => {
    const { law } = await checkPika({ env: { FAULT: 'swallows-poison' }, timeout: '1s' }, 'error-store');
    assert.match(law('error-store').reason, /did not reach the error store/);
  });

  test('is caught by check and by replay when its acknowledgements are one behind', async () => {
    const stage = { env: { FAULT: 'acknowledges-late' }, timeout: '2s' };
    const cwd = pikaProject(stage);
    project({ 'posts.ndjson': '{"id":1,"text":"a"}\n' }, cwd);
    const env = await addressesOf('rabbitmq');
    const results = await Promise.all([
      checkWired(cwd, env, 'no-loss'),
      report(['replay', 'seen', 'posts.ndjson'], { cwd, env }),
    ]);
    for (const { law } of results) assert.match(law('no-loss').reason, /unacknowledged/);
  });

  test('is caught when it hands a poison message back for ever', async () => {
    const { law } = await checkPika({ env: { FAULT: 'hands-back-poison' }, timeout: '1s' }, 'error-store');
    assert.match(law('error-store').reason, /stayed with the broker/);
  });
});

describe('a stage on Python’s http.server', needs('python3'), () => {
  // A filter may drop any message, so counting outputs would show none of these.
  for (const [fault, reason] of [
    ['throws', /broke off a request/],
    ['crashes', /exited with status 3/],
    ['refuses', /refused a valid message \(status 500\)/],
    ['hangs', /never answered a request/],
  ]) {
    test(`is caught as a filter that ${fault}`, async () => {
      const { law } = await checkHttp(
        { env: { FAULT: fault }, timeout: '2s', contract: { kind: 'filter' } },
        'no-loss',
      );
      assert.match(law('no-loss').reason, reason);
    });
  }
});

describe('kcat | jq | kcat', needsWith([KAFKA_SERVER, 'kcat', 'gojq', 'jq']), () => {
  async function check(JQ, ...laws) {
    const stage = {
      run: 'sh kcat.sh',
      input: 'kafka',
      output: 'kafka',
      env: { ...KAFKA_WIRES, JQ },
      timeout: '3s',
    };
    const contract = { errors: undefined, promises: ['ordered'] };
    return checkWired(
      wiredProject(stage, { contract, files: ['kcat.sh'] }),
      await addressesOf('kafka'),
      ...laws,
    );
  }

  test('keeps every law with gojq, though it holds back its output and its commits until it is stopped', async () => {
    assertHeld(await check('gojq'), ...MESSAGE_LAWS, 'error-store', 'ordered');
  });

  test('is caught with jq 1.6, which rounds big integers', async () => {
    assert.deepEqual((await check('jq', 'passthrough')).broken, ['passthrough']);
  });
});
