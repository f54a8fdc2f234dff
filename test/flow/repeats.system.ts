import assert from 'node:assert/strict';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { Project } from '../../src/contract/project.ts';
import { subjectOf } from '../../src/contract/subject.ts';
import { messageFromValue } from '../../src/core/message.ts';
import { judgeRun } from '../../src/judge/checks/judge-run.ts';
import { deduplicates } from '../../src/laws/flow/deduplicates.ts';
import { fillsGaps } from '../../src/laws/flow/fills-gaps.ts';
import { uniqueJobs } from '../../src/laws/flow/unique-jobs.ts';
import { rangeAsked } from '../../src/rig/services/replay-route.ts';
import { needs, ROOT, report, stagecheck } from '../support/cli.ts';
import { ERRORS, feature } from '../support/stages.ts';
import { addressesOf, assertHeld, MESSAGE_LAWS, needsWith, PYTHON } from '../transports/wired.ts';
import { flowProject, prove } from './prove.ts';

const mailer = (promise, VARIANT) => ({
  contract: {
    when: { required: ['text'] },
    promises: [promise, 'streaming'],
    services: { mailer: {} },
    errors: { ...ERRORS, attempts: 2 },
  },
  stage: { run: `${PYTHON} -S repeats.py`, env: { PORT: '${mailer.port}', VARIANT } },
  files: ['repeats.py'],
});

const subscriber = (VARIANT, stage = {}) => ({
  contract: {
    input: {
      type: 'object',
      required: ['id', 'seq'],
      properties: { id: { type: 'integer' }, seq: { type: 'integer' } },
    },
    promises: [{ 'fills-gaps': { sequence: '/seq', service: 'feed' } }, 'ordered', 'streaming'],
    services: { feed: {} },
    errors: { ...ERRORS, attempts: 2 },
  },
  stage: {
    run: `${PYTHON} -S subscriber.py`,
    timeout: '2s',
    ...stage,
    env: { PORT: '${feed.port}', VARIANT, ...stage.env },
  },
  files: ['subscriber.py'],
});

const check = (files, ...args) => report(['check', 's', '--seed', '1', ...args], { cwd: flowProject(files) });

// The sound variants of these two go through a whole check below.
const sound = process.env.SOAK ? ['sound'] : [];

prove('deduplicates', deduplicates, {
  ...mailer('deduplicates'),
  sound,
  faulty: {
    'mails-again': /had its side effect twice/,
    'by-bytes': /same id and other bytes came out twice/,
    'gives-up-claim': /after a failed try came out twice/,
    ...(process.env.SOAK && {
      'short-memory': /much later came out twice/,
      'forgets-running': /came out twice/,
    }),
  },
});

prove('deduplicates', deduplicates, {
  on: 'more messages than are generated',
  ...mailer({ deduplicates: { within: 1001 } }),
  sound: [],
  faulty: { 'remembers-1000': /much later came out twice/ },
});

prove('unique-jobs', uniqueJobs, {
  ...mailer('unique-jobs'),
  sound: ['unique'],
  faulty: { 'keeps-all': /while it waited came out twice/, 'never-forgets': /was not done again/ },
});

prove('fills-gaps', fillsGaps, {
  ...subscriber(),
  sound,
  faulty: {
    'off-by-one': /before one that arrived, a message came out twice/,
    'asks-once': /first request for a replay failed/,
    'polls-in-vain': /last message was lost.*to ask for a lost message/,
    ...(process.env.SOAK && {
      'takes-late': /late, a message came out twice/,
      'ignores-gaps': /before one that arrived/,
    }),
  },
});

describe('the other laws and commands', { ...needs('python3'), concurrency: 2 }, () => {
  test('a stage that deduplicates keeps every law', async () => {
    const result = await check(mailer('deduplicates', 'sound'));
    assertHeld(result, ...MESSAGE_LAWS, 'framing', 'error-store', 'retries', 'deduplicates');
  });

  test('it is still caught when it drops a message that is no repeat', async () => {
    assert.deepEqual((await check(mailer('deduplicates', 'by-text'), '--law', 'no-loss')).broken, [
      'no-loss',
    ]);
  });

  test('it passes a replay of traffic with repeats, and a load', async () => {
    const traffic = '{"id":1}\n{"id":2,"text":"a"}\n{"id":1,"text":"b"}\n{"id":2,"text":"a"}\n';
    const cwd = flowProject({ ...mailer('deduplicates', 'sound'), more: { 't.ndjson': traffic } });
    const replayed = await stagecheck(['replay', 's', 't.ndjson'], { cwd });
    assert.equal(replayed.code, 0, replayed.output);
    assert.match(replayed.output, /Left out: 2 repeats/);
    const loaded = await stagecheck(['load', 's', '--messages', '300'], { cwd });
    assert.equal(loaded.code, 0, loaded.output);
  });

  test('a subscriber that polls keeps every law', needsWith(['redis-server'], 'redis'), async () => {
    const onRedis = {
      run: `${PYTHON} subscriber.py`,
      input: 'redis-pubsub',
      timeout: '20s',
      env: { REDIS_PORT: '${input.port}', CHANNEL: '${input.name}' },
    };
    const result = await check(subscriber('sound', onRedis));
    assertHeld(result, ...MESSAGE_LAWS, 'error-store', 'ordered', 'fills-gaps');
  });

  test('a redelivery to a subscriber keeps its number', async () => {
    const files = subscriber('sound');
    files.contract = {
      ...files.contract,
      id: '/seq',
      promises: [...files.contract.promises, 'deduplicates'],
    };
    assertHeld(await check(files, '--law', 'deduplicates'), 'deduplicates');
  });

  test('a scenario loses messages, and is refused a restart with no broker', async () => {
    const [one, two, three] = [1, 2, 3].map((n) => `{"id": ${n}, "seq": ${n}}`);
    const gap = [`When upstream sends: >> ${one}`, `And upstream loses: >> ${two}`];
    const scenarios = {
      filled: [
        ...gap,
        `And upstream sends: >> ${three}`,
        `Then downstream receives: >> ${one} // ${two} // ${three}`,
        'When the lost message arrives late',
        'Then downstream receives nothing',
        'And the "feed" service was called 1 time',
      ],
      polled: [...gap, `Then downstream receives: >> ${one}`],
      restarted: ['When the broker restarts'],
    };
    const cwd = flowProject({ ...subscriber('sound'), more: { 'features/a.feature': feature(scenarios) } });
    const result = await report(['test'], { cwd });
    assert.deepEqual(
      result.scenarios.map(({ status }) => status),
      ['passed', 'failed', 'error'],
      JSON.stringify(result.scenarios),
    );
    assert.match(JSON.stringify(result), /has no broker to restart/);
  });
});

describe('the Gearman example', needs('gearmand', 'gearman', 'gojq', 'curl'), () => {
  const cwd = join(ROOT, 'examples/jobs');

  test('keeps its features', async () => {
    const { code, output } = await stagecheck(['test'], { cwd });
    assert.equal(code, 0, output);
    assert.match(output, /6 scenarios: 6 passed/);
  });

  test("is refused the restart of a server that is the user's own", async () => {
    const env = await addressesOf('gearman');
    const { code, output } = await stagecheck(['test', '--name', 'restart'], { cwd, env });
    assert.equal(code, 2, output);
    assert.match(output, /the gearman server is your own/);
  });
});

test('a replay route takes its range from the query or the path', () => {
  assert.deepEqual(rangeAsked('/r?a={from}&b={to}', '/r?b=5&a=2'), [2, 5]);
  assert.deepEqual(rangeAsked('/r/{from}', '/r/7'), [7, Infinity]);
  assert.equal(rangeAsked('/r?a={from}', '/r?a=x'), undefined);
  assert.equal(rangeAsked('/r/{from}', '/other/7'), undefined);
});

describe('a promise to drop repeats', () => {
  const promising = (...promises) =>
    subjectOf(new Project(flowProject({ contract: { promises }, stage: { run: 'cat' } })).stage('s'));
  const [first, twin, other] = [{ id: 1 }, { id: 1, text: 'b' }, { id: 2 }];
  const kindsFor = (subject, ...received) => {
    const events = Object.entries({ sent: [first, first, twin, other], received }).flatMap(([type, values]) =>
      values.map((value) => ({ type, stage: 0, message: messageFromValue(value) })),
    );
    return judgeRun({ events, log: [], caveats: [] }, subject).map(({ kind }) => kind);
  };

  test('lets any one message of an id stand for all, and excuses no other loss', () => {
    const subject = promising('deduplicates');
    assert.deepEqual(kindsFor(subject, first, other), []);
    assert.deepEqual(kindsFor(subject, twin, other), []);
    assert.deepEqual(kindsFor(subject, other), ['lost']);
    assert.deepEqual(kindsFor(subject, first), ['lost']);
    assert.deepEqual(kindsFor(promising(), first, other), ['lost', 'lost']);
  });

  test('is made in one way only', () => {
    assert.throws(() => promising('deduplicates', 'unique-jobs'), /cannot both be kept/);
  });
});
