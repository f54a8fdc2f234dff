import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { Project } from '../../src/contract/project.ts';
import { messageFromValue } from '../../src/core/message.ts';
import { tallyOf } from '../../src/judge/checks/flow/tally.ts';
import { atLeastOnce } from '../../src/laws/flow/at-least-once.ts';
import { gracefulStop } from '../../src/laws/flow/graceful-stop.ts';
import { scalesOut } from '../../src/laws/flow/scales-out.ts';
import { needs, report } from '../support/cli.ts';
import { feature } from '../support/stages.ts';
import { addressesOf } from '../transports/wired.ts';
import { flowProject, prove } from './prove.ts';
import { promising, REDIS, STDIO } from './survivor.ts';

prove('graceful-stop', gracefulStop, {
  ...promising({ 'graceful-stop': { within: '1s' } }, STDIO),
  faulty: { 'has-no-handler': /Sent SIGTERM .* lost/, 'ignores-sigterm': /still running 1 s after SIGTERM/ },
});
prove('graceful-stop', gracefulStop, {
  ...promising('graceful-stop', REDIS),
  faulty: { 'skips-last-acknowledgement': /repeated 1 message/ },
});

prove('at-least-once', atLeastOnce, {
  ...promising('at-least-once', STDIO),
  sound: ['writes-in-halves'],
  faulty: { 'marks-seen-first': /Killed while it waited .* lost 1 message/ },
});
const remembering = promising('at-least-once', STDIO);
prove('at-least-once', atLeastOnce, {
  ...remembering,
  on: 'stdio, for a stateful filter',
  contract: { ...remembering.contract, kind: 'filter', stateful: true },
  faulty: { 'marks-seen-first': /Killed while it waited .* lost 1 message/ },
});

prove('scales-out', scalesOut, {
  ...promising('scales-out', REDIS),
  faulty: {
    steals: /the stage repeated/,
    'stands-by': /do not share the work/,
    'acknowledges-first': /killed and restarted.* lost/,
  },
});

test('a repeat hides no loss among the outputs of an expand, or of a named output', () => {
  const { contract } = new Project(
    flowProject({ contract: { kind: 'expand', writes: ['/part'] }, stage: { run: 'cat' } }),
  ).stage('s');
  const sent = { type: 'sent', stage: 0, message: messageFromValue({ id: 1 }) };
  const run = (where, parts) => ({
    events: [
      sent,
      ...parts.map((part) => ({ ...where, stage: 0, message: messageFromValue({ id: 1, part }) })),
    ],
  });
  for (const where of [{ type: 'received' }, { type: 'emitted', output: 'links' }]) {
    const counts = (...parts) => {
      const { lost, repeated, redone } = tallyOf(run(where, ['a', 'b']), run(where, parts), contract, false);
      return [lost.length, repeated.length, redone.length];
    };
    assert.deepEqual(counts('b', 'a'), [0, 0, 0]);
    assert.deepEqual(counts('a', 'a'), [1, 0, 0]);
    assert.deepEqual(counts('a', 'a', 'b'), [0, 1, 0]);
    assert.deepEqual(counts('a', 'b', 'a', 'b'), [0, 1, 1]);
  }
});

describe('the steps that disturb a stage', { ...needs('python3', 'redis-server'), concurrency: 3 }, () => {
  const HELD = [
    'And the "lookup" service holds its answers',
    'When upstream sends: >> {"id":1}',
    'Then the "lookup" service was called 1 time',
  ];
  const RELEASE = 'And the "lookup" service releases its answers';
  const RECEIVES = 'Then downstream receives: >> {"id":1}';

  async function run(promise, stage, VARIANT, scenarios, given, more) {
    const settings = promising(promise, stage);
    const cwd = flowProject({
      ...settings,
      stage: { ...stage, env: { ...stage.env, VARIANT } },
      more: { ...settings.more, ...more, 'features/a.feature': feature(scenarios, given) },
    });
    const result = await report(['test'], { cwd, env: await addressesOf('redis') });
    return (name, status, words = /./) => {
      const scenario = result.scenarios.find((each) => each.name === name);
      assert.equal(scenario.status, status, JSON.stringify(scenario));
      assert.match(JSON.stringify([scenario, result.errors]), words);
    };
  }

  test('on a broker', async () => {
    const is = await run('at-least-once', REDIS, 'sound', {
      restarted: [...HELD, 'When the stage is killed', RELEASE, 'And the stage is restarted', RECEIVES],
      'left down': [...HELD, 'When the stage is killed', 'Then no message is lost'],
      cut: [
        ...HELD,
        'When the stage is cut off from its broker',
        RELEASE,
        'And the stage is reconnected to its broker',
        RECEIVES,
      ],
      frozen: [
        'And 2 copies of the stage run',
        'When copy 1 is frozen',
        'And copy 2 is killed',
        'And another copy joins',
        'And upstream sends: >> {"id":1}',
        'And copy 1 is thawed',
        'And copy 2 is restarted',
        RECEIVES,
      ],
      counted: [
        ...HELD,
        'When the stage is killed',
        'Then nothing is lost, and at most 0 messages are repeated',
      ],
      'no such copy': ['When copy 2 is killed'],
    });
    for (const name of ['restarted', 'cut', 'frozen']) is(name, 'passed');
    is('left down', 'failed', /nothing came out/);
    is('counted', 'failed', /1 lost and 0 repeated/);
    is('no such copy', 'error', /there is no copy 2/);
  });

  test('a stated redelivery is waited for in full, though the broker shows nothing left', async () => {
    const { GROUP: _, ...env } = REDIS.env;
    const stage = { ...REDIS, input: 'redis-list', timeout: '1s', env };
    const restarted = [...HELD, 'When the stage is killed', RELEASE, 'And the stage is restarted', RECEIVES];
    const is = await run({ 'at-least-once': { redelivery: '10s' } }, stage, 'sound', { restarted });
    is('restarted', 'passed');
  });

  test('repeats after a kill are allowed by the promise alone', async () => {
    const repeat = [
      ...HELD,
      'When the stage is sent SIGTERM',
      RELEASE,
      'Then the stage exits with status 0',
      'When the stage is killed',
      'And the stage is restarted',
      'Then nothing is lost, though messages may be repeated',
      'And no message is duplicated',
    ];
    for (const [promise, status, words] of [
      ['at-least-once', 'passed'],
      ['graceful-stop', 'failed', /came out twice/],
    ]) {
      const is = await run(promise, REDIS, 'skips-last-acknowledgement', { repeat });
      is('repeat', status, words);
    }
  });

  test('on standard input, for one stage of a pipeline', async () => {
    const more = {
      'stages/first/stage.json': { contract: 's', run: 'cat' },
      'contracts/p.pipeline.json': { pipeline: 'p', stages: ['first', 's'] },
    };
    const scenarios = {
      restarted: [
        ...HELD,
        'When the "s" stage is killed',
        RELEASE,
        'And the "s" stage is restarted',
        RECEIVES,
      ],
      unnamed: ['When the stage is killed'],
      'no broker': ['When the "s" stage is cut off from its broker'],
    };
    const is = await run(
      'at-least-once',
      STDIO,
      'writes-in-halves',
      scenarios,
      'Given the "p" pipeline',
      more,
    );
    is('restarted', 'passed');
    is('unnamed', 'error', /a pipeline has several stages/);
    is('no broker', 'skipped', /has no broker/);
  });
});
