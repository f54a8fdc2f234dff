import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Project } from '../../src/contract/project.ts';
import { whyUnfelt, whyUngauged } from '../../src/contract/promises/intake.ts';
import { backPressure } from '../../src/laws/flow/back-pressure.ts';
import { buffers } from '../../src/laws/flow/buffers.ts';
import { pulls } from '../../src/laws/flow/pulls.ts';
import { needs, report } from '../support/cli.ts';
import { MESSAGE, oneStage, runScenarios } from '../support/stages.ts';
import { flowProject, prove } from './prove.ts';

const QUEUED = { files: ['intake.py'], stage: { run: 'exec python3 -S intake.py' }, ...needs('python3') };

prove('back-pressure', backPressure, {
  ...QUEUED,
  contract: { promises: [{ 'back-pressure': { messages: 6 } }] },
  faulty: {
    unbounded: /took 38 messages, and its bound is 6/,
    roomy: /its bound is 6/,
    pauses: /took 38 messages/,
    drops: /were lost/,
  },
});

prove('buffers', buffers, {
  ...QUEUED,
  stage: { ...QUEUED.stage, timeout: '2s' },
  contract: { promises: [{ buffers: { messages: 24, messageBytes: 1_000_000, megabytes: 28 } }] },
  sound: ['spools'],
  faulty: { unbounded: /MB of memory, and may hold 28 MB/, small: /stopped taking after 1\d of 24/ },
});

prove('buffers', buffers, {
  ...needs('python3'),
  on: 'two outputs',
  files: ['fork.py'],
  contract: { outputs: { copies: MESSAGE }, promises: [{ buffers: { messages: 30 } }] },
  stage: { run: 'exec python3 -S fork.py', timeout: '2s', env: { COPIES: '${outputs.copies.name}' } },
  faulty: { 'one-writer': /held up another: the "copies" output got \d of 30/ },
});

prove('pulls', pulls, {
  on: 'a Redis list',
  brokers: ['redis'],
  ...needs('python3', 'redis-server'),
  files: ['puller.py'],
  contract: {
    promises: [{ pulls: { capacity: 2 } }],
    services: { slow: { env: 'SLOW_URL', response: { type: 'object' } } },
  },
  stage: {
    run: 'exec python3 -S puller.py',
    input: 'redis-list',
    env: { HOST: '${input.host}', PORT: '${input.port}', IN: '${input.name}' },
  },
  faulty: {
    greedy: /took 14 messages, and its capacity is 2/,
    'warms-up': /took 10 messages/,
    'one-ahead': /took 3 messages/,
  },
});

test('cat keeps a bound of 1 where no message can be padded, and a short burst proves no buffer', async () => {
  const input = { ...MESSAGE, properties: { id: { type: 'integer' } }, additionalProperties: false };
  const promises = [
    { 'back-pressure': { messages: 1 } },
    { buffers: { messages: 1000 } },
    { pulls: { capacity: 1 } },
  ];
  const cwd = flowProject({ contract: { input, promises }, stage: { run: 'cat' } });
  const { law } = await report(
    ['check', 's', '--seed', '1', '--law', 'back-pressure', '--law', 'buffers', '--law', 'pulls'],
    { cwd },
  );
  assert.equal(law('back-pressure').status, 'held');
  assert.match(law('buffers').reason, /transports alone may hold/);
  assert.match(law('pulls').reason, /not a queue/);
});

test('a burst of shorter messages than were promised proves no buffer', needs('python3'), async () => {
  const properties = { id: { type: 'integer' }, text: { const: 'x'.repeat(10_000) } };
  const input = { ...MESSAGE, required: ['id', 'text'], properties, additionalProperties: false };
  const promises = [{ buffers: { messages: 200, messageBytes: 1_000_000, megabytes: 100 } }];
  const stage = { ...QUEUED.stage, env: { VARIANT: 'unbounded' } };
  const cwd = flowProject({ contract: { input, promises }, stage, files: QUEUED.files });
  const { law } = await report(['check', 's', '--seed', '1', '--law', 'buffers'], { cwd });
  assert.match(law('buffers').reason, /no message of 1000000 bytes could be made/);
});

test('scenarios stall the consumer, and count what is taken', async () => {
  const stalled = ['When downstream stalls', 'And upstream sends 30 messages of 48 KB'];
  const stage = { run: 'tee "$COPIES"', timeout: '1s', env: { COPIES: '${outputs.copies.name}' } };
  const { named } = await runScenarios(oneStage({ contract: { outputs: { copies: MESSAGE } }, stage }), {
    named: [
      'When the "copies" output stalls',
      'And upstream sends 30 messages of 48 KB',
      'Then the stage has taken at most 12 messages',
      'And the "copies" output resumes',
      'Then the "copies" output receives 30 messages',
    ],
    resumes: [
      ...stalled,
      'Then the stage has taken at most 12 messages',
      'And the stage has held at most 50 MB of memory',
      'And downstream receives nothing',
      'And downstream resumes',
      'Then the stage has taken every message',
      'And downstream receives 30 messages',
    ],
    'too many': [...stalled, 'Then the stage has taken at most 1 message'],
    'too few': [...stalled, 'Then the stage has taken every message'],
    'too large': [...stalled, 'Then the stage has held at most 0 MB of memory'],
    'fits the pipe': ['When upstream sends 5 generated messages', 'Then the stage has taken every message'],
  });
  const told = (name) => JSON.stringify(named[name]);
  assert.equal(named.resumes.status, 'passed', told('resumes'));
  assert.equal(named.named.status, 'passed', told('named'));
  assert.match(told('too many'), /has taken \d messages, not at most 1/);
  assert.match(told('too few'), /has taken \d messages, not at least 30/);
  assert.match(told('too large'), /may hold 0 MB/);
  assert.match(told('fits the pipe'), /cannot fail/);
});

test('the streams of a container are not gauged, whether its image is named or built', () => {
  for (const stage of [{ image: 'cat' }, { dockerfile: 'Dockerfile' }]) {
    const cwd = flowProject({ stage, more: { 'stages/s/Dockerfile': 'FROM scratch\n' } });
    const contained = new Project(cwd).stage('s');
    assert.match(whyUngauged(contained, 'at most') ?? '', /container/);
    assert.match(whyUnfelt(contained, contained.wiring.output) ?? '', /container/);
  }
});

test("a container's ZeroMQ sockets are not gauged either, but its HTTP requests are", () => {
  const reasons = (wire) => {
    const stage = new Project(flowProject({ stage: { image: 'cat', input: wire, output: wire } })).stage('s');
    return [whyUngauged(stage, 'at most'), whyUnfelt(stage, stage.wiring.output)];
  };
  for (const reason of reasons('zeromq-push')) assert.match(reason ?? '', /container's connections/);
  assert.deepEqual(reasons('http'), [undefined, undefined]);
});
