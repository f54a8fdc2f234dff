import assert from 'node:assert/strict';
import { test } from 'node:test';
import { joinAnswers, splitRequest } from '../../src/contract/services/bulk.ts';
import { batches } from '../../src/laws/calls/batches.ts';
import { boundedConcurrency } from '../../src/laws/calls/bounded-concurrency.ts';
import { caches } from '../../src/laws/calls/caches.ts';
import { noHeadOfLine } from '../../src/laws/calls/no-head-of-line.ts';
import { parallelRequests } from '../../src/laws/calls/parallel-requests.ts';
import { report } from '../support/cli.ts';
import { ERRORS, feature } from '../support/stages.ts';
import { flowProject, prove } from './prove.ts';

const integer = { type: 'integer', minimum: 1, maximum: 1_000_000 };
const having = (properties) => ({
  type: 'object',
  required: Object.keys(properties),
  properties,
  additionalProperties: false,
});
const USER = having({ team: integer });
const single = { users: { env: 'USERS', response: USER } };
const bulk = {
  users: { ...single.users, routes: { 'GET /users': { bulk: { keys: 'ids', answers: '/users' } } } },
};

function lookingUp(promises, services = single) {
  return {
    files: ['calls.mjs'],
    stage: { run: 'node calls.mjs', timeout: '2s', env: services === bulk ? { BULK: 'yes' } : {} },
    contract: {
      input: having({ id: integer, user: integer }),
      output: true,
      reads: ['/user'],
      carries: { '/id': '/id' },
      errors: { ...ERRORS, attempts: 2 },
      promises,
      services,
    },
  };
}

const BOUNDED = { 'bounded-concurrency': { calls: 3 } };

prove('bounded-concurrency', boundedConcurrency, {
  ...lookingUp([BOUNDED]),
  sound: ['sound', 'reads-all-first'],
  faulty: {
    'one-too-many': /had 4 calls in flight, and the contract allows 3/,
    'double-release': /calls in flight, and the contract allows 3/,
    'retries-freely': /had 4 calls in flight, and the contract allows 3/,
    'small-pool': /never had more than 2 calls in flight/,
  },
});

test('the limit of an HTTP input is not taken for the limit of the stage', async () => {
  const { stage, ...rest } = lookingUp([BOUNDED]);
  const lawWith = async (concurrency) => {
    const wired = { input: { transport: 'http', concurrency }, output: 'reply' };
    const env = { VARIANT: 'one-too-many', PORT: `\${input.port}` };
    const cwd = flowProject({ ...rest, stage: { ...stage, ...wired, env } });
    const args = ['check', 's', '--law', 'bounded-concurrency', '--seed', '1'];
    return (await report(args, { cwd })).law('bounded-concurrency');
  };
  const [narrow, wide] = await Promise.all([lawWith(3), lawWith(4)]);
  assert.deepEqual([narrow.status, wide.status], ['unknown', 'broken']);
  assert.match(narrow.reason, /concurrency=4/);
});

prove('no-head-of-line', noHeadOfLine, {
  ...lookingUp(['no-head-of-line']),
  sound: ['ordered'],
  faulty: { sequential: /came 1 place behind/, rounds: /came 3 places behind/ },
});

const two = { ...single, items: { env: 'ITEMS', response: having({ n: integer }) } };

prove('parallel-requests', parallelRequests, {
  ...lookingUp(['parallel-requests', { 'bounded-concurrency': { calls: 2, service: 'users' } }], two),
  on: 'stdio, beside a bound on another service',
  sound: [],
  faulty: { 'one-late': /not made until another/ },
});

prove('parallel-requests', parallelRequests, {
  ...lookingUp(['parallel-requests'], two),
  sound: ['sound', 'if-allowed', 'asks-leave', 'then-orders'],
  faulty: {
    'in-turn': /not made until another/,
    'leave-then-in-turn': /not made until another/,
    'tells-in-turn': /not made until another/,
  },
});

prove('caches', caches, {
  ...lookingUp(['caches']),
  faulty: {
    'last-only': /asked again for what/,
    'short-key': /did not get what it gets alone/,
    stampede: /while the first call was in flight/,
    'keeps-failures': /A look-up failed/,
  },
});

const cached = lookingUp(['caches']);

prove('caches', caches, {
  ...cached,
  on: 'HTTP with no stated concurrency',
  stage: { ...cached.stage, input: 'http', output: 'reply', env: { PORT: `\${input.port}` } },
  sound: [],
  faulty: { stampede: /while the first call was in flight/ },
});

prove('batches', batches, {
  ...lookingUp([{ batches: { size: 6 } }], bulk),
  faulty: {
    'batch-of-one': /went to "users" in \d+ requests/,
    oversized: /for 7 keys, and the contract allows 6/,
    'mixed-up': /did not get what it gets alone/,
  },
});

test('a stage that is concurrent, caches and batches keeps the message laws too', async () => {
  const cwd = flowProject(lookingUp([BOUNDED, 'no-head-of-line', 'caches', 'batches'], bulk));
  const { code, laws } = await report(['check', 's', '--seed', '1'], { cwd });
  const notHeld = laws.filter(({ status }) => status !== 'held').map(({ law }) => law);
  assert.deepEqual(
    [code, notHeld],
    [0, ['ordered', 'idempotent', 'streaming']],
    JSON.stringify(laws, null, 2),
  );
});

test('keys are found in a query or a body, and their answers are laid out as the route says', () => {
  const keysOf = (route, target, body) => splitRequest(route, target, body).keys;
  assert.deepEqual(keysOf({ keys: 'id' }, '/u?id=1%2C2&x=y&id=3'), ['1', '2', '3']);
  assert.deepEqual(keysOf({ keys: 'id', commas: false }, '/u?id=a,b'), ['a,b']);
  assert.deepEqual(keysOf({ keys: '' }, '/u', [1, 2]), [1, 2]);
  assert.deepEqual(splitRequest({ keys: '/in' }, '/q', { table: 't', in: [7] }), {
    keys: [7],
    target: '/q',
    body: { table: 't' },
  });
  const answer = () => ({ id: 0 });
  assert.deepEqual(joinAnswers({ answers: '/rows', id: '/id' }, ['2', '1'], answer), {
    rows: [{ id: 2 }, { id: 1 }],
  });
  assert.deepEqual(joinAnswers({ as: 'object' }, ['a', 5], answer), { a: { id: 0 }, 5: { id: 0 } });
});

test('scenarios count the calls in flight, and release them one at a time', async () => {
  const held = [
    'And the "users" service holds its answers',
    `When upstream sends: >> ${[1, 2, 3, 4].map((id) => JSON.stringify({ id, user: id })).join(' // ')}`,
  ];
  const scenarios = {
    'one at a time': [
      ...held,
      'Then 3 calls to "users" are in flight',
      'And 0 calls to "users" with "GET /users/4" are in flight',
      'When the "users" service releases 1 answer',
      'Then 1 call to "users" with "GET /users/4" is in flight',
      'And at most 3 calls to "users" were ever in flight',
      'And the "users" service was asked for 4 keys in 4 calls',
    ],
    'too many now': [...held, 'Then 2 calls to "users" are in flight'],
    'too many ever': [...held, 'Then at most 2 calls to "users" were ever in flight'],
    'too few keys': [held[1], 'Then the "users" service was asked for 5 keys in 4 calls'],
  };
  const cwd = flowProject({ ...lookingUp([]), more: { 'features/a.feature': feature(scenarios) } });
  const [passing, ...failing] = (await report(['test'], { cwd })).scenarios;
  assert.equal(passing.status, 'passed', JSON.stringify(passing));
  const expected = [
    /3 calls in flight, not 2/,
    /3 calls in flight, which is more than 2/,
    /4 keys in 4 calls, not 5/,
  ];
  for (const [at, pattern] of expected.entries()) assert.match(JSON.stringify(failing[at]), pattern);
});

test('a call that the stage has abandoned is not in flight', async () => {
  const steps = [
    'And the "users" service holds its answers',
    'When upstream sends: >> {"id": 1, "user": 1}',
    'Then the error store holds the message',
    'When the "users" service releases its answers',
    'Then the "users" service was called 2 times',
    'And at most 1 call to "users" was ever in flight',
  ];
  const cwd = flowProject({
    ...lookingUp([]),
    more: { 'features/a.feature': feature({ abandoned: steps }) },
  });
  const { code, scenarios } = await report(['test'], { cwd, env: { VARIANT: 'impatient' } });
  assert.equal(code, 0, JSON.stringify(scenarios));
});
