import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { checkInMemory } from '../../src/api/testing.ts';
import { loadContract } from '../../src/contract/load-contract.ts';
import { toCel } from '../../src/contract/rules/cel-values.ts';
import { compileRule } from '../../src/contract/rules/rule.ts';
import { parseJson } from '../../src/core/json/parse.ts';
import { blocksIn, read } from '../docs/pages.ts';
import { project, report, stagecheck } from '../support/cli.ts';
import { nodeStage, oneStage, runScenarios } from '../support/stages.ts';

const PAGE = blocksIn('docs/reference/rules.md', read('docs/reference/rules.md'));
const MANUAL = project(
  Object.fromEntries(PAGE.filter(({ title }) => title).map(({ title, text }) => [title, text])),
);
const ORDER = {
  type: 'object',
  required: ['id', 'cents'],
  properties: {
    id: { type: 'integer', minimum: 0, maximum: 1e6 },
    cents: { type: 'integer', minimum: 0, maximum: 1e6 },
    price: { type: 'number', minimum: 0, maximum: 1e6 },
  },
};
const fileOf = (keys) =>
  join(project({ 'c.contract.json': { stage: 'c', input: ORDER, ...keys } }), 'c.contract.json');
const judge = async (contract, stage) =>
  (await checkInMemory({ contract, laws: ['rules'], start: () => (m) => [stage(m)].flat() })).rules;

for (const [text, input, output] of [
  ['output == input + 1', '18446744073709551615', '18446744073709551616'],
  ['output != input', '9007199254740993', '9007199254740992'],
  ['output == input * 1.609', '3', '4.827'],
  ['output == input * 1.609', '9223372036854775807', '14840405607299334000'],
  ['output != input', '5', '5.0004'],
  ['output != input * 1.609', '0.0001', '0'],
  ['output == input / 2', '5', '2'],
  [
    'output == math.round(input) && math.least(input, 1) == input && math.greatest(input, 1) == 1',
    '-2.5',
    '-3',
  ],
  ['timestamp(output) == timestamp(input)', '1700000000', '"2023-11-14t23:13:20.0000000000+01:00"'],
  ['output == timestamp(input).getFullYear()', '"0001-01-01T00:00:00Z"', '1'],
  ['output == timestamp(input).getDayOfYear()', '"2024-12-31T23:00:00Z"', '365'],
  ['output == timestamp(input).getHours("Europe/Oslo")', '"2024-07-01T22:30:00Z"', '0'],
  ['output == timestamp(input).getHours("-03:30")', '"2024-07-01T22:30:00Z"', '19'],
  ['output == json(input).n', `"${btoa('{"n":9007199254740993}')}"`, '9007199254740993'],
  ['output == string(base64.decode(input))', `"${btoa('text')}"`, '"text"'],
  ['has(output.a) && "a" in output && !has(input.a)', '{}', '{"a":null}'],
  ['output != input', '9007199254740993', '9007199254740992.0'],
  [
    'output == input.substring(0, 2) && input.indexOf("b") == 2 && input.charAt(1) == "😀"',
    '"a😀b"',
    '"a😀"',
  ],
  ['output == input.__proto__ && !has(input.constructor)', '{"__proto__":1}', '1'],
])
  test(`${text} holds of ${input} and ${output}`, () => {
    const bindings = { input: toCel(parseJson(input)), output: toCel(parseJson(output)) };
    assert.equal(compileRule('r', text).test(bindings), undefined);
    assert.deepEqual(compileRule('r', `!(${text})`).test(bindings), {});
  });

for (const [rule, complaint] of [
  ['output.a ==', /contract\.json:\d+: the rule "r" is not CEL/],
  ['output.a == inptu.a', /"inptu", which is not defined\s+Did you mean "input"/],
  ['output.a == sise(input)', /"sise", which is no function\s+Did you mean "size"/],
  ['output.a.startsWith(1, 2)', /in a way that it cannot be called/],
  ['input.cents > 0', /says nothing of the output/],
])
  test(`the rule ${rule} is refused`, () => {
    assert.throws(() => loadContract(fileOf({ rules: { r: rule } })), complaint);
  });

for (const [text, input, output, isOfInput] of [
  ['timestamp(output) > timestamp(input)', '"2023-02-28T00:00:00Z"', '"2023-02-30T00:00:00Z"', false],
  ['string(base64.decode(output)) == input', '"hi"', '"a!G*k"', false],
  ['output <= input', 'null', '1', true],
  ['output <= input', '1', 'null', false],
  ['output.matches("(") && input == 1', '1', '"a"', true],
])
  test(`${text} cannot be evaluated on ${input} and ${output}`, () => {
    const failure = compileRule('r', text).test({
      input: toCel(parseJson(input)),
      output: toCel(parseJson(output)),
    });
    assert.deepEqual([typeof failure.error, failure.isOfInput], ['string', isOfInput], failure.error);
  });

test('with nothing to pair by, a stale value and a rare wrong one are caught, and a sound filter is not', async () => {
  const start = () => {
    let before = null;
    return ({ cents }) => [{ twice: [before ?? cents, (before = cents)][0] * 2 }];
  };
  const { rules } = await checkInMemory({ contract: fileOf(RESHAPED), laws: ['rules'], start });
  assert.deepEqual([rules.status, rules.faults[0].input.length], ['broken', 2]);
  const filter = fileOf({ ...RESHAPED, kind: 'filter' });
  const keeps =
    (isWrong) =>
    ({ cents }) =>
      cents % 2 ? [{ twice: cents * 2 + Number(isWrong(cents)) }] : [];
  assert.equal(
    (
      await judge(
        filter,
        keeps(() => false),
      )
    ).status,
    'held',
  );
  assert.equal(
    (
      await judge(
        filter,
        keeps((cents) => cents % 50 === 7),
      )
    ).status,
    'broken',
  );
});

const DOUBLE = { writes: ['/twice'], rules: { twice: 'output.twice == input.cents * 2' } };
const RESHAPED = { writes: [''], output: true, rules: DOUBLE.rules };
const HALF = { writes: ['/half'], rules: { half: '!has(input.price) || output.half == input.price / 2' } };
const COPIES = { kind: 'expand', id: '/id', rules: { count: 'size(outputs) == input.cents % 3' } };
for (const [name, keys, stage, status, reason] of [
  ['a right value', DOUBLE, (m) => ({ ...m, twice: m.cents * 2 }), 'held'],
  [
    'a value that is wrong once',
    DOUBLE,
    (m) => ({ ...m, twice: m.cents * 2 || 1 }),
    'broken',
    /does not hold/,
  ],
  ['a missing field', DOUBLE, (m) => m, 'broken', /cannot be evaluated on what came out/],
  ['a whole number that may be a fraction', HALF, (m) => ({ ...m, half: (m.price ?? 0) / 2 }), 'held'],
  [
    'an optional field with no guard',
    { ...HALF, rules: { half: 'output.half == input.price / 2' } },
    (m) => ({ ...m, half: (m.price ?? 0) / 2 }),
    'unknown',
    /has\(input/,
  ],
  ['a right value, with nothing to pair by', RESHAPED, (m) => ({ twice: m.cents * 2 }), 'held'],
  ['a wrong value, with nothing to pair by', RESHAPED, (m) => ({ twice: m.cents * 2 || 1 }), 'broken'],
  [
    'a message outside "when"',
    { ...DOUBLE, when: { required: ['price'] } },
    (m) => ('price' in m ? { ...m, twice: m.cents * 2 } : m),
    'held',
  ],
  ['the right number of outputs', COPIES, (m) => Array(m.cents % 3).fill(m), 'held'],
  ['one output for none', COPIES, (m) => Array(m.cents % 3 || 1).fill(m), 'broken'],
  ['a filter that keeps nothing', { ...DOUBLE, kind: 'filter' }, () => [], 'unknown'],
  [
    'a rule about keys, where there are none',
    { rules: { key: 'outputKey == inputKey + "x"' } },
    (m) => m,
    'skipped',
    /has no keys/,
  ],
])
  test(`${name} is ${status}`, async () => {
    const verdict = await judge(fileOf(keys), stage);
    assert.equal(verdict.status, status, verdict.reason);
    if (reason) assert.match(verdict.reason, reason);
    if (status === 'broken') assert.equal(verdict.faults[0].input.length, 1);
  });

test('a rule that could judge only a few messages says how many', async () => {
  const keys = { kind: 'expand', writes: [''], output: {}, rules: { two: 'size(outputs) == 2' } };
  const { status, cases, note } = await judge(fileOf(keys), () => [{ a: 1 }, { b: 2 }]);
  assert.equal(status, 'held');
  assert.match(
    note,
    new RegExp(`"two" was judged on only ${cases} of \\d{3} messages.*give the contract an "id"`),
  );
});

test("the manual's batch envelope tells a sound handler from one that fails the rest of the batch", async () => {
  const contract = join(MANUAL, 'contracts/batch.contract.yaml');
  const isPoison = ({ body }) => JSON.parse(body).quantity < 0;
  const handler =
    (failed, name = ({ id }) => id) =>
    ({ batch, records }) => ({ batch, failures: failed(records).map((record) => ({ id: name(record) })) });
  const kinds = async (stage) => (await judge(contract, stage)).faults.map(({ kind }) => kind);
  assert.equal(
    (
      await judge(
        contract,
        handler((records) => records.filter(isPoison)),
      )
    ).status,
    'held',
  );
  assert.deepEqual(
    await kinds(
      handler(
        (records) => records.filter(isPoison),
        ({ body }) => body,
      ),
    ),
    ['failures-name-records'],
  );
  assert.deepEqual(await kinds(handler((records) => (records.some(isPoison) ? records : []))), [
    'only-poison-fails',
  ]);
});

test("the manual's threshold tells > from >=", async () => {
  const contract = join(MANUAL, 'contracts/order.contract.yaml');
  assert.equal((await judge(contract, (m) => ({ ...m, big: m.cents >= 100000 }))).status, 'held');
  const { faults } = await judge(contract, (m) => ({ ...m, big: m.cents > 100000 }));
  assert.deepEqual(
    faults.map(({ kind, input }) => [kind, JSON.parse(input[0]).cents]),
    [['big', 100000]],
  );
});

const FILES = {
  ...oneStage({
    contract: { input: ORDER, ...DOUBLE },
    code: nodeStage('out({ ...m, twice: m.cents === 4321 ? 0 : m.cents * 2 })'),
  }),
  't.ndjson': Array.from({ length: 5000 }, (_, id) => `{"id":${id},"cents":${id}}\n`).join(''),
};

test('replay finds the one message that breaks a rule, and shows the rule with its values', async () => {
  const { broken, law } = await report(['replay', 's', 't.ndjson'], { cwd: project(FILES) });
  assert.deepEqual([broken, law('rules').cases], [['rules'], 5000]);
  assert.match(
    JSON.stringify(law('rules').counterexamples),
    /0 == 4321 \* 2.*0 with 8642.*once, as at t\.ndjson:4322/,
  );
});

test('replay does not blame a stage that only reorders outputs with no id', async () => {
  const run = `${JSON.stringify(process.execPath)} stage.mjs | sort`;
  const files = {
    ...FILES,
    ...oneStage({
      contract: { input: ORDER, id: undefined, ...RESHAPED },
      stage: { run },
      code: nodeStage('out({ twice: m.cents * 2 })'),
    }),
  };
  const { law } = await report(['replay', 's', 't.ndjson'], { cwd: project(files) });
  assert.equal(law('rules').status, 'unknown');
});

test('a scenario checks the rules unasked', async () => {
  const sends = (cents) => [
    `When upstream sends: >> {"id":1,"cents":${cents}}`,
    'Then downstream receives 1 message',
  ];
  const { named } = await runScenarios(FILES, { right: sends(1), wrong: sends(4321) });
  assert.deepEqual([named.right.status, named.wrong.status], ['passed', 'failed']);
});

test('a scenario is an error where a rule cannot be evaluated, and fails on a rule about all the outputs', async () => {
  const rules = { few: 'size(outputs) < input.cents', typo: 'input.id == 1 || output.id == input.idd' };
  const sends = (id, cents) => [
    `When upstream sends: >> {"id":${id},"cents":${cents}}`,
    'Then downstream receives 1 message',
  ];
  const files = oneStage({ contract: { input: ORDER, kind: 'expand', rules } });
  const { scenarios } = await runScenarios(files, { a: sends(1, 2), b: sends(1, 1), c: sends(2, 2) });
  assert.deepEqual(
    scenarios.map(({ status }) => status),
    ['passed', 'failed', 'error'],
  );
});

test('diff weighs a rule that is gone, changed, new or only respelt', async () => {
  const old = fileOf(DOUBLE);
  const codes = await Promise.all(
    [
      {},
      { twice: 'output.twice == input.cents * 3' },
      { ...DOUBLE.rules, more: 'output.twice > -1' },
      { other: 'output.twice==input.cents*2' },
    ].map(async (rules) => (await stagecheck(['diff', old, fileOf({ ...DOUBLE, rules })])).code),
  );
  assert.deepEqual(codes, [1, 2, 0, 0]);
});
