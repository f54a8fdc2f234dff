import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { Project } from '../../src/contract/project.ts';
import { waitAfter } from '../../src/contract/services/retrying.ts';
import { firstHaste, patienceWith } from '../../src/judge/checks/calls/waits.ts';
import { retries } from '../../src/laws/calls/retries.ts';
import { needs, PYTHON, report } from '../support/cli.ts';
import { ERRORS, feature } from '../support/stages.ts';
import { flowProject, prove } from './prove.ts';

const INPUT = {
  type: 'object',
  required: ['id'],
  properties: { id: { const: 1 } },
  additionalProperties: false,
};
const stating = (errors, env = {}, stage = {}) => ({
  contract: {
    input: INPUT,
    output: { type: 'object' },
    writes: ['/found'],
    // It spares the runs that look for state.
    stateful: true,
    errors: { ...ERRORS, attempts: 3, ...errors },
    services: { lookup: { env: 'LOOKUP_URL', routes: { 'GET /items/*': { body: { name: 'a thing' } } } } },
  },
  stage: { run: `${PYTHON} -S retrying.py`, env, ...stage },
  files: ['retrying.py'],
});

describe('what a contract states of its retries', { concurrency: 2 }, () => {
  prove('retries', retries, {
    on: 'stdio, with waits',
    ...stating({ backoff: { first: '100ms', factor: 6, jitter: 0.2 }, retryAfter: true }, { FIRST: '0.1' }),
    faulty: {
      eager: /Try [23] .* "errors.backoff" says at least (80|480) ms/,
      flat: /Try 3 .* at least 480 ms/,
      'wrong-unit': /Retry-After: 1.* tried again in \d+ ms/,
      'gives-up-on-429': /not tried again/,
    },
  });
  prove('retries', retries, {
    on: 'stdio, with permanent failures',
    ...stating({ permanent: [404, 410] }),
    faulty: {
      'retries-410': /status 410, a request was tried 3 times, .* permanent/,
      'drops-404': /status 404, a message did not reach the error store/,
    },
  });
  prove('retries', retries, {
    on: 'stdio, with passing faults',
    ...stating(
      { transient: ['reset', 'hang', 'cut-body', 'not-json'], callTimeout: '500ms' },
      { CALL_TIMEOUT: '0.5' },
      { timeout: '3s' },
    ),
    faulty: {
      reconnects: /reset connection, a request was tried 12 times/,
      'no-timeout': /once with no answer/,
      'swallows-body': /once with a body cut short/,
    },
  });
  prove('retries', retries, {
    on: 'stdio, with a call timeout and no "hang"',
    ...stating({ callTimeout: '100ms' }, {}, { timeout: '8s' }),
    sound: [],
    faulty: { 'no-timeout': /waited .* "errors.callTimeout" says 100 ms/ },
  });
});

test('the steps play each fault, and a stated wait is no stall', needs('python3'), async () => {
  const sent = 'When upstream sends: >> {"id": 1}';
  const found = 'Then downstream receives: >> {"id": 1, "found": {"name": "a thing"}}';
  const cwd = flowProject({
    ...stating({ callTimeout: '2500ms' }, { VARIANT: 'sound', CALL_TIMEOUT: '2.5' }, { timeout: '2s' }),
    more: {
      'features/a.feature': feature({
        waits: [
          'And the "lookup" service asks for a wait of 3 seconds 1 time',
          sent,
          found,
          'And the "lookup" service was called 2 times',
        ],
        hangs: ['And the "lookup" service never answers 1 time', sent, found],
        breaks: [
          'And the "lookup" service cuts its answer short 1 time',
          'And the "lookup" service answers with a page of HTML 1 time',
          sent,
          found,
          'And the "lookup" service was called 3 times',
        ],
        'breaks too often': ['And the "lookup" service cuts its answer short 3 times', sent, found],
        own: ['And the lookup fails by "not-json"', sent, 'Then the error store holds the message'],
        misspelt: ['And the lookup fails by "hung"'],
      }),
      'steps/own.ts': `import { Given, stage } from 'stagecheck';
        Given('the lookup fails by {string}', function (status) {
          return stage(this).service('lookup').fails({ status });
        });`,
    },
  });
  const { scenarios } = await report(['test'], { cwd });
  assert.deepEqual(
    scenarios.map(({ status }) => status),
    ['passed', 'passed', 'passed', 'failed', 'passed', 'error'],
    JSON.stringify(scenarios),
  );
  assert.match(scenarios.at(-1).reason, /Did you mean "hang"/);
});

test('a wait is too short only below its least, which grows to a cap and allows for jitter', () => {
  const backoff = { firstMs: 100, factor: 3, maxMs: 500, jitter: 0.5 };
  const hasteAt = (...times) =>
    firstHaste(
      times.map((at) => ({ at, key: 'GET /', failed: true })),
      (failures) => waitAfter(backoff, failures)[0],
    )?.failures;
  assert.equal(hasteAt(0, 49, 199, 449), undefined);
  assert.equal(hasteAt(0, 9000, 9150, 20_000), undefined);
  assert.equal(hasteAt(0, 47, 1000), 1);
  assert.equal(hasteAt(0, 9000, 9140), 2);
  assert.equal(hasteAt(0, 50, 200, 440), 3);
});

test('a call is given up when the stage hangs up, tries again or is done with the message', () => {
  const hung = { type: 'requested', call: 1, key: 'GET /', at: 100 };
  const after = (...events) => patienceWith({ events: [hung, ...events] }, hung, 50);
  const others = [
    { type: 'requested', key: 'GET /other', at: 110 },
    { type: 'answered', call: 2, at: 120 },
  ];
  assert.equal(after(...others, { type: 'answered', call: 1, at: 3100 }, { type: 'exited', at: 9000 }), 3000);
  assert.equal(after({ ...hung, call: 2, at: 650 }, { type: 'answered', call: 1, at: 9000 }), 500);
  assert.equal(after({ type: 'stored', at: 600 }, { type: 'halted', at: 9000 }), 500);
});

test('statements that cannot hold are refused', () => {
  for (const [errors, problem] of [
    [{ attempts: 1, backoff: { first: '1s' } }, /needs a second try/],
    [{ attempts: undefined, permanent: [404] }, /needs "attempts"/],
    [{ transient: ['hang'] }, /callTimeout/],
    [{ transient: ['hung'] }, /cannot be "hung"/],
    [{ permanent: [503] }, /503, which is a passing failure/],
    [{ permanent: [429], retryAfter: true }, /429, which is a passing failure/],
    [{ backoff: { first: '2s', max: '1s' } }, /below its "first"/],
    [{ backoff: { first: '0ms' } }, /cannot be "0ms"/],
  ])
    assert.throws(() => new Project(flowProject(stating(errors))).stage('s'), problem);
});
