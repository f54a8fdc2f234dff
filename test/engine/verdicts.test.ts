// What a verdict means, whichever laws are selected or waived.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import fc from 'fast-check';
import { checkInMemory } from '../../src/api/testing.ts';
import { combine, skipped, statusOf, unknown } from '../../src/core/verdict.ts';
import { project, report } from '../support/cli.ts';
import { seeded } from '../support/fuzz.ts';
import { oneStage } from '../support/stages.ts';

const INPUT = {
  type: 'object',
  required: ['id', 'text'],
  properties: { id: { type: 'integer' }, text: { type: 'string' } },
};
const QUICK = { 'long-line': 'slow', 'deep-nesting': 'slow' };
// `deterministic` waits for the clock to tick, so it is left to the zoo.
const LAWS = [
  'conforms',
  'no-loss',
  'no-duplicates',
  'passthrough',
  'message-order',
  'error-store',
  'idempotent',
  'streaming',
];

function contractWith({ waived = [], ...keys } = {}) {
  const waive = { ...QUICK, ...Object.fromEntries(waived.map((law) => [law, 'for the test'])) };
  const contract = {
    stage: 's',
    input: INPUT,
    id: '/id',
    promises: ['idempotent', 'streaming'],
    waive,
    ...keys,
  };
  return join(project({ 's.contract.json': contract }), 's.contract.json');
}

const isValid = (message) => typeof message?.text === 'string';
const counting = (work) => () => {
  let count = 0;
  return (message) => (isValid(message) ? work(message, count++) : []);
};

/** Each stage, and the laws under which its fault shows. */
const FAULTY = {
  'drops a required field': [counting(({ text: _, ...rest }) => [rest]), ['conforms', 'passthrough']],
  'drops nine in ten, and changes the ids of the rest': [
    counting((_, count) => (count % 10 === 0 ? [{ id: -7_777_000 - count, text: 'z' }] : [])),
    ['no-loss', 'passthrough'],
  ],
  'repeats each under another id': [
    counting((_, count) => [0, 1].map((copy) => ({ id: -7_777_000 - 2 * count - copy, text: 'z' }))),
    ['no-duplicates', 'passthrough'],
  ],
  'crashes on empty text': [
    counting((message) => [message.text === '' ? message.no.such : message]),
    ['no-loss'],
  ],
  'drops everything': [counting(() => []), ['no-loss']],
  'crashes on what is no object': [() => (message) => ('id' in message ? [message] : []), ['error-store']],
};

test('a fault never passes unless its own law is left out or waived', async () => {
  const choices = fc.record({
    name: fc.constantFrom(...Object.keys(FAULTY)),
    laws: fc.subarray(LAWS, { minLength: 1 }),
    waived: fc.subarray(LAWS),
    stateful: fc.boolean(),
  });
  await fc.assert(
    fc.asyncProperty(choices, async ({ name, laws, waived, stateful }) => {
      const [start, own] = FAULTY[name];
      const verdicts = await checkInMemory({ contract: contractWith({ waived, stateful }), start, laws });
      const judged = own.filter((law) => laws.includes(law) && !waived.includes(law));
      for (const law of judged) assert.notEqual(verdicts[law].status, 'held', law);
      if (judged.length > 0) assert.ok(Object.values(verdicts).some(({ status }) => status === 'broken'));
      for (const law of laws.filter((each) => waived.includes(each)))
        assert.equal(verdicts[law].status, 'skipped');
    }),
    seeded(40),
  );
});

test('a sound stage holds each law', async () => {
  const verdicts = await checkInMemory({
    contract: contractWith(),
    start: counting((message) => [message]),
    laws: LAWS,
  });
  assert.deepEqual(
    LAWS.map((law) => verdicts[law].status),
    LAWS.map(() => 'held'),
  );
});

test("a law that another's fault blocks is skipped only where that fault is reported", async () => {
  const [start] = FAULTY['drops everything'];
  const statusWith = async (laws) =>
    (await checkInMemory({ contract: contractWith(), start, laws })).conforms.status;
  assert.deepEqual(
    [await statusWith(['conforms', 'no-loss']), await statusWith(['conforms'])],
    ['skipped', 'unknown'],
  );
});

test('broken outranks unknown, which outranks held, and judging nothing is not holding', () => {
  const [held, broken, empty] = [
    { cases: 1, faults: [] },
    { cases: 1, faults: [{}] },
    { cases: 0, faults: [] },
  ];
  const cases = [
    [unknown('?'), broken],
    [held, unknown('?')],
    [skipped('-'), held],
    [skipped('-')],
    [held, empty],
  ];
  assert.deepEqual(
    cases.map((parts) => statusOf(combine(parts))),
    ['broken', 'unknown', 'held', 'skipped', 'unknown'],
  );
});

describe('in check', { concurrency: 2 }, () => {
  test('a promise that cannot be judged is unknown, unless its stage file waives it', async () => {
    const cwd = project({
      ...oneStage({ contract: { promises: ['scales-out'] }, stage: { run: 'cat' } }),
      'stages/t/stage.json': { contract: 's', run: 'cat', waive: { 'scales-out': 'only for local use' } },
    });
    const { code, laws, errors } = await report(['check', '--law', 'scales-out', '--law', 'conforms'], {
      cwd,
    });
    assert.deepEqual([code, ...laws.map(({ status }) => status)], [2, 'held', 'unknown', 'held', 'skipped']);
    assert.match(
      errors.join(),
      /^scales-out could not be judged on "s": copies cannot share stdin\n.*"waive"/,
    );
  });

  test('a promise that the contract gives no means to judge is an error there', async () => {
    const cwd = project(oneStage({ contract: { promises: ['caches'] } }));
    const { code, errors } = await report(['check'], { cwd });
    assert.equal(code, 2);
    assert.match(errors[0], /s.contract.json: "caches" is promised, but the contract has no "services"/);
  });

  test('a stage that holds its output back and then dies breaks streaming', async () => {
    const stage = { run: 'all=$(timeout 0.5 cat) || exit 7; printf "%s\\n" "$all"' };
    const cwd = project(oneStage({ contract: { promises: ['streaming'], waive: QUICK }, stage }));
    const { law } = await report(['check', '--law', 'streaming'], { cwd });
    assert.match(law('streaming').reason, /held back .* exited with status 7/);
  });

  test("one stage's waiver does not excuse the rest of its pipeline", async () => {
    const adding = (field) => `sed -u 's/}$/,"${field}":1}/'`;
    const files = (name, run, waive = {}) => ({
      [`contracts/${name}.contract.json`]: {
        stage: name,
        input: INPUT,
        id: '/id',
        waive: { ...QUICK, ...waive },
      },
      [`stages/${name}/stage.json`]: { contract: name, run },
    });
    const cwd = project({
      ...files('stamps', adding('stamp'), { passthrough: 'it stamps' }),
      ...files('faulty', adding('oops')),
      ...files('sound', 'cat'),
      'contracts/bad.pipeline.json': { pipeline: 'bad', stages: ['stamps', 'faulty'] },
      'contracts/good.pipeline.json': { pipeline: 'good', stages: ['stamps', 'sound'] },
    });
    const [bad, good] = await Promise.all(
      ['bad', 'good'].map((name) => report(['check', name, '--law', 'passthrough'], { cwd })),
    );
    assert.deepEqual([bad.code, good.code, good.law('passthrough').status], [1, 0, 'held']);
    assert.deepEqual(bad.law('passthrough').counterexamples[0].facts.slice(0, 2), [
      ['stage', 'faulty'],
      ['at', '/oops'],
    ]);
  });
});
