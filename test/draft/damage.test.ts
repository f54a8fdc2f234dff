import assert from 'node:assert/strict';
import { test } from 'node:test';
import { shellWords, stageForCommand } from '../../src/contract/stage.ts';
import { subjectOf } from '../../src/contract/subject.ts';
import { messageFromValue } from '../../src/core/message.ts';
import { MemoryRunner } from '../../src/engine/running/memory-runner.ts';
import { Runner } from '../../src/engine/running/runner.ts';
import { Session } from '../../src/engine/session.ts';
import { inferErrors } from '../../src/tools/init/infer-errors.ts';
import { inferWrites } from '../../src/tools/init/infer-writes.ts';
import { samplesOf } from '../../src/tools/init/observe.ts';
import { guessRules, rulesOf } from '../../src/tools/init/rules/infer-rules.ts';
import { draftSampleScenario } from '../../src/tools/init/scenarios.ts';
import { contractOf } from '../generate/contracts.ts';

const TRAFFIC = [1, 2, 3].map((n) => ({ name: `ann${n}`, city: `rome${n}`, cents: n, plan: 'free' }));

function sessionOf(run, keys = {}) {
  const stage = stageForCommand(
    contractOf({ input: { type: 'object' }, ...keys }),
    { shell: 'a function' },
    '.',
  );
  return new Session(new MemoryRunner(subjectOf(stage), 1, () => run));
}

const observedBy = (run, values) =>
  values.map((value) => ({
    input: messageFromValue(value),
    outputs: run(value).map((output) => messageFromValue(output)),
  }));

/** Like a reader of CSV, the stage passes on no field that it does not know. */
function stageOf(change: (message) => object) {
  const run = ({ name, city, cents, plan }) => {
    const known = { name, city, cents, plan };
    return [{ ...known, ...change(known) }];
  };
  return { session: sessionOf(run), observed: (values) => observedBy(run, values) };
}

for (const [what, change, unusual, writes] of [
  ['CRLF that becomes LF', (m) => ({ name: m.name.replace('\r\n', '\n') }), { name: 'a\r\nb' }, []],
  ['a text that is cut short', (m) => ({ name: m.name.slice(0, 8) }), { name: 'a much longer name' }, []],
  ['a number that wraps', (m) => ({ cents: m.cents % 65_536 }), { cents: 70_000 }, []],
  ['a change of case', (m) => ({ name: m.name.toLowerCase() }), { name: 'Ann' }, [['name']]],
  [
    'what another field decides',
    (m) => (m.plan === 'gold' ? { cents: 0 } : {}),
    { plan: 'gold' },
    [['cents']],
  ],
])
  test(`seen only in a generated message, ${what} is ${writes.length > 0 ? '' : 'not '}in "writes"`, async () => {
    const { session, observed } = stageOf(change);
    const generated = observed([...TRAFFIC, { ...TRAFFIC[0], ...unusual }]);
    assert.deepEqual(await inferWrites(session, generated, samplesOf(observed(TRAFFIC))), writes);
  });

test('with fixed columns, a change in the traffic is meant unless every column suffers it', async () => {
  const traffic = [...TRAFFIC, { ...TRAFFIC[0], name: ' ann ' }];
  const writesOf = (...keys: string[]) => {
    const { session, observed } = stageOf((m) => Object.fromEntries(keys.map((key) => [key, m[key].trim()])));
    return inferWrites(session, observed(traffic));
  };
  assert.deepEqual(await writesOf('name'), [['name']]);
  assert.deepEqual(await writesOf('name', 'city', 'plan'), []);
});

test('a sample of the traffic becomes a scenario, unless its outputs depend on the rest', async () => {
  const { session, observed } = stageOf(() => ({}));
  const [{ inputs, expected }] = await draftSampleScenario(session, observed(TRAFFIC));
  assert.deepEqual([inputs, expected], [TRAFFIC, TRAFFIC]);
  let count = 0;
  const counting = stageOf(() => ({ count: count++ }));
  assert.deepEqual(await draftSampleScenario(counting.session, counting.observed(TRAFFIC)), []);
});

test('a stripped secret is meant, and gets a rule; any other dropped field is damage', async () => {
  const traffic = TRAFFIC.map((user) => ({ user: { ...user, password: 'x1' } }));
  const without =
    (key: string) =>
    ({ user: { [key]: _, ...user } }) => [{ user }];
  const writesOf = (run) => inferWrites(sessionOf(run), observedBy(run, traffic));
  assert.deepEqual(await writesOf(without('city')), []);
  assert.deepEqual(
    await writesOf(({ user: { name, city, cents, plan } }) => [{ user: { name, city, cents, plan } }]),
    [],
  );
  const run = without('password');
  assert.deepEqual(await writesOf(run), [['user', 'password']]);
  const questions = await guessRules(
    sessionOf(run, { writes: ['/user/password'] }),
    observedBy(run, traffic),
    [],
  );
  assert.deepEqual(rulesOf(questions), { 'no-user-password': '!has(output.user.password)' });
});

test('a stage that quotes a bad line and exits has no error store', async () => {
  const script = `require('readline').createInterface({ input: process.stdin }).on('line', (line) => {
    try { JSON.parse(line); console.log(line); } catch { console.error(line); process.exit(1); } });`;
  const command = { shell: shellWords([process.execPath, '-e', script]) };
  const stage = stageForCommand(contractOf({ input: { type: 'object' } }), command, '.');
  const session = new Session(new Runner(subjectOf(stage), 1));
  assert.deepEqual(await inferErrors(session, messageFromValue({ a: 1 })), { invalid: 'exit' });
});
