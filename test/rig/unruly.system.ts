import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { Project } from '../../src/contract/project.ts';
import { subjectOf } from '../../src/contract/subject.ts';
import { messageFromBytes } from '../../src/core/message.ts';
import { badEnding, messagesOf } from '../../src/core/script/history.ts';
import { batchScript } from '../../src/core/script/script.ts';
import { Runner } from '../../src/engine/running/runner.ts';
import { TimeBudget } from '../../src/rig/ending/time-budget.ts';
import { Replicas } from '../../src/rig/process/replicas.ts';
import { Recorder } from '../../src/rig/recorder.ts';
import { infer } from '../../src/tools/init/infer.ts';
import { Batches } from '../../src/tools/pipe/batches.ts';
import { project, report, stagecheck } from '../support/cli.ts';
import { eventually, isGone } from '../support/processes.ts';
import { feature, oneStage } from '../support/stages.ts';

const MESSAGES = ['{"id":1}', '{"id":2}'].map((text) => messageFromBytes(Buffer.from(text)));
const API = { services: { api: { env: 'API' } } };

function stageOf(stage, contract = {}, code = '') {
  return new Project(project(oneStage({ stage: { timeout: '60s', ...stage }, contract, code }))).stage('s');
}

function run(stage) {
  const runner = new Runner(subjectOf(stage), 1);
  return runner.openRig().then((rig) => runner.perform(rig, batchScript([], MESSAGES)));
}

const pidIn = ({ folder }) => readFileSync(join(folder, 'pid'), 'utf8');
/** Goes on only once the child has left the group. */
const escaped = (child, how = '') =>
  `mkfifo gate; (${how} setsid sh -c 'echo $$ > pid; echo > gate; ${child}' &); read _ < gate`;

describe('a stage that is never silent and never done is stopped', { concurrency: true }, () => {
  const drip = (text) => `cat; while printf '${text}'; do sleep 0.05; done`;
  for (const [name, stage, contract, code] of [
    ['outputs', { run: drip('{"id":1}\\n') }],
    ['outputs of an expand', { run: drip('{"id":1}\\n') }, { kind: 'expand' }],
    [
      'outputs of a daemon',
      { run: drip('{"id":1}\\n').replace('cat; ', ''), stop: 'signal' },
      { kind: 'aggregate' },
    ],
    ['a line with no end', { run: drip('.') }],
    ['blank lines', { run: drip('\\n') }],
    ['error records', { run: `${drip('{"message":"a","error":"b"}\\n')} >&2` }],
    [
      'calls',
      {},
      API,
      `import { get } from 'node:http'; setInterval(() => get(process.env.API, (a) => a.resume()), 50);`,
    ],
  ]) {
    test(name, { timeout: 120_000 }, async () => {
      const history = await run(stageOf({ timeout: '500ms', ...stage }, contract, code));
      // On a busy machine it may fall silent first.
      assert.match(badEnding(history).why, /^(endless|hang)$/);
    });
  }
});

test('without headway a stage has five timeouts, and more for each message that it may be working on', () => {
  const secondsAllowed = (kind, answers, after) => {
    const recorder = new Recorder(subjectOf(stageOf({}, { kind })), []);
    const timeBudget = new TimeBudget(recorder, { patienceMs: 1000, messageMs: 1000 });
    const give = () => recorder.passed(1, MESSAGES[0], {});
    recorder.fed(10, 100);
    for (let seconds = 1; ; seconds++) {
      if (seconds <= answers || after === 'messages') give();
      else if (after === 'a file') recorder.grew(1);
      if (timeBudget.spend(1000)) return seconds - 1;
    }
  };
  assert.equal(secondsAllowed('map', 0, 'bytes'), 5);
  assert.equal(secondsAllowed('map', 0, 'a file'), 5 + 10);
  assert.equal(secondsAllowed('map', 10, 'messages'), 10 + 5);
  assert.equal(secondsAllowed('expand', 10, 'bytes'), 10 + 5);
  assert.equal(secondsAllowed('expand', 10, 'messages'), 10 + 5 + 10);
});

describe('a flood is stopped, and only its start is kept', () => {
  const calls = `import { request } from 'node:http'; const body = Buffer.alloc(2 ** 22, 'a');
    (function call() { request(process.env.API, { method: 'POST' }, (a) => a.resume().on('end', call)).end(body); })();`;
  for (const [name, stage, contract, code] of [
    ['of outputs', { run: `yes '{"id":1}'` }],
    ['of long outputs', { run: 'yes $(printf %060000d 0)' }],
    ['of binary', { run: 'cat /dev/urandom' }],
    ['of error records', { run: `yes '{"message":"a","error":"b"}' >&2` }],
    ['of large calls', {}, API, calls],
  ]) {
    test(name, async () => {
      const history = await run(stageOf(stage, contract, code));
      assert.equal(badEnding(history).why, 'flood');
      assert.ok(history.events.length < 120);
      assert.ok(Buffer.concat(messagesOf(history, 'received').map(({ bytes }) => bytes)).length < 2 ** 21);
    });
  }

  test('of calls that succeed', () => {
    const recorder = new Recorder(subjectOf(stageOf({}, API)), []);
    const call = { type: 'requested', service: 'api', target: '/', body: MESSAGES[0], failed: false };
    recorder.fed(2, 20);
    const halts = Array.from({ length: 10_401 }, () => recorder.requested(call)?.why);
    assert.equal(halts.indexOf('flood'), 10_400);
  });
});

test('a child that has left the process group ends with the stage', async () => {
  const stage = stageOf({ run: `${escaped('exec sleep 600')}; cat` });
  assert.equal(badEnding(await run(stage)), undefined);
  await eventually(() => isGone(pidIn(stage)));
});

test('a child that cannot be found, and logs for ever, does not hold up the run', {
  timeout: 60_000,
}, async () => {
  const child = 'while echo a >&2; do sleep 0.02; done';
  const stage = stageOf({ run: `${escaped(child, 'env -i')}; exec sleep 600`, timeout: '1s' });
  assert.equal(badEnding(await run(stage)).why, 'hang');
});

test('a stage that floods its log is a hang, and the log stays short', async () => {
  const history = await run(stageOf({ run: 'yes 123456789 >&2', timeout: '200ms' }));
  assert.deepEqual([badEnding(history).why, history.log.length <= 2000], ['hang', true]);
});

test('a stage that stops itself is a hang', async () => {
  assert.equal(badEnding(await run(stageOf({ run: 'kill -STOP $$', timeout: '200ms' }))).why, 'hang');
});

for (const step of ['build', 'setup', 'teardown']) {
  test(`a ${step} that never ends, or floods its log, is stopped`, async () => {
    const stuck = stageOf({ run: 'cat', [step]: "trap '' TERM; sleep 600", setupTimeout: '100ms' });
    await assert.rejects(run(stuck), new RegExp(`the ${step} of "s" .* had not finished after 0.1 s`));
    const loud = stageOf({ run: 'cat', [step]: 'head -c 70000000 /dev/zero; sleep 600' });
    await assert.rejects(
      run(loud),
      ({ message }) => /logged more than 64 MiB/.test(message) && message.length < 3000,
    );
  });
}

test('a setup that fails is torn down, and its own failure is told', async () => {
  const stage = stageOf({ run: 'cat', setup: 'exit 3', teardown: 'touch torn; exit 4' });
  await assert.rejects(run(stage), /the setup of "s" .* status 3/);
  assert.ok(existsSync(join(stage.folder, 'torn')));
});

test('releasing one stream leaves the other held', async (t) => {
  const lines = [];
  const launch = { program: 'sh', args: ['-c', 'echo out; echo err >&2; exec sleep 600'], env: process.env };
  const listener = { line: (stream) => lines.push(stream), wrote() {}, exited() {} };
  const replicas = new Replicas(stageOf({}), launch, listener);
  t.after(() => replicas.kill());
  replicas.hold('stdout', true);
  replicas.hold('stderr', true);
  replicas.hold('stderr', false);
  await replicas.add();
  await eventually(() => lines.length > 0 && replicas.isBackedUp);
  assert.deepEqual(lines, ['stderr']);
});

test('a batch of pipe fails if it never ends, or floods', async () => {
  const failureOf = async (script, timeoutMs) =>
    (await new Batches({ command: ['sh', '-c', script], accepted: [0], timeoutMs }).run([Buffer.from('a')]))
      .failure;
  assert.match(await failureOf("trap '' TERM; sleep 600", 100), /had not finished after 0.1 s/);
  assert.match(await failureOf('yes $(printf %060000d 0)', 600_000), /more for one batch than can be held/);
});

test('a stage that floods whatever it is sent is told of once, and not tried on every law', async () => {
  const cwd = project(oneStage({ stage: { run: `cat; yes '{"id":1}'`, timeout: '60s' } }));
  const { code, law } = await report(['check', 's', '--law', 'no-loss', '--law', 'framing', '--seed', '1'], {
    cwd,
  });
  assert.deepEqual([code, law('no-loss').status, law('framing').status], [1, 'broken', 'skipped']);
});

test('init drafts nothing from a flood', async () => {
  const drafting = infer(
    { name: 'a', implementation: { command: `yes '{"id":1}'` }, timeoutMs: 60_000 },
    MESSAGES,
    () => {},
  );
  await assert.rejects(drafting, /given one message, the command wrote \d+ bytes/);
});

test('no byte of a stage, or of its setup, drives the terminal', async () => {
  const noise = "printf '\\033[2J\\007\\377\\302\\233\\n'";
  const files = oneStage({ stage: { run: `cat > /dev/null; ${noise}; ${noise} >&2` } });
  const cwd = project({
    ...files,
    'stages/t/stage.json': { contract: 's', run: 'cat', setup: `${noise}; exit 1` },
    'features/a.feature': feature({
      a: ['When upstream sends: >> {"id": 1}', 'Then downstream receives: >> {"id": 1}'],
    }),
    'features/b.feature': feature({ b: ['When upstream sends: >> {"id": 1}'] }, 'Given the "t" stage'),
  });
  const { output } = await stagecheck(['test'], { cwd });
  assert.match(output, /\\u001b\[2J/);
  assert.doesNotMatch(output.replaceAll('\n', ''), /\p{Cc}/u);
});
