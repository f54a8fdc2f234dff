import assert from 'node:assert/strict';
import { test } from 'node:test';
import { toCel } from '../../src/contract/rules/cel-values.ts';
import { compileRule } from '../../src/contract/rules/rule.ts';
import { messageFromValue } from '../../src/core/message.ts';
import { focusedSchema } from '../../src/tools/init/focused-schema.ts';
import { inferCarries } from '../../src/tools/init/infer-carries.ts';
import { sortTraffic } from '../../src/tools/init/infer-control.ts';
import { formatOfTraffic, readRecorded } from '../../src/tools/init/infer-formats.ts';
import { inferSchema, withKinds } from '../../src/tools/init/infer-schema.ts';
import { outputSchema } from '../../src/tools/init/output-schema.ts';
import { presenceCandidates, valueCandidates } from '../../src/tools/init/rules/candidates.ts';
import { valuesNearThresholds } from '../../src/tools/init/rules/cases.ts';
import { fieldOf } from '../../src/tools/init/rules/field.ts';

const INPUTS = Array.from({ length: 30 }, (_, index) => ({
  n: index * index * 37 + 3,
  qty: 1 + ((index * 5) % 7),
  name: `Ann${'a'.repeat(index % 4)} ${index}`,
  level: ['low', 'high', 'mid'][index % 3],
  at: new Date(1.7e12 + index * 98_765_432).toISOString(),
  tags: Array.from({ length: index % 5 }, (_, tag) => `t${tag}`),
  ...(index % 4 ? {} : { 'opt-in': `x${index}` }),
}));
const samplesOf = (compute, inputs = INPUTS) =>
  inputs.map((input) => ({ input, output: JSON.parse(JSON.stringify({ y: compute(input) })) }));
const fieldsOf = (samples) => [
  fieldOf('output', ['y'], samples),
  Object.keys(INPUTS[0]).map((key) => fieldOf('input', [key], samples)),
];
const holds = (text, samples) => {
  const rule = compileRule('y', text);
  return samples.every(({ input, output }) => !rule.test({ input: toCel(input), output: toCel(output) }));
};
const bestRule = (samples) =>
  valueCandidates(...fieldsOf(samples), samples, samples).find(({ text }) => holds(text, samples))?.text;

for (const [what, sound, faulty] of [
  ['a constant', () => 'v2', () => 'v1'],
  ['a scaling with an offset', (m) => (m.n * 9) / 5 + 32, (m) => (m.n * 9) / 5 + 31],
  ['a rounded scaling', (m) => Math.round(m.n * 160.9) / 100, (m) => Math.round(m.n * 161) / 100],
  ['a whole division', (m) => Math.floor(m.n / 60), (m) => Math.round(m.n / 60)],
  ['a product', (m) => m.n * m.qty, (m) => m.n + m.qty],
  ['a concatenation', (m) => `${m.name}#${m.n}`, (m) => `${m.name}-${m.n}`],
  ['a change of case', (m) => m.name.toUpperCase(), (m) => m.name],
  ['a size', (m) => m.tags.length, (m) => m.tags.length + 1],
  ['a table', (m) => m.level === 'high', (m) => m.level !== 'low'],
  ['milliseconds', (m) => Date.parse(m.at), (m) => Date.parse(m.at) + 3_600_000],
  ['an optional source', (m) => m['opt-in']?.toUpperCase(), () => undefined],
]) {
  test(`the rule for ${what} passes the stage, and fails a faulty one`, () => {
    const rule = bestRule(samplesOf(sound));
    assert.ok(rule);
    assert.equal(holds(rule, samplesOf(faulty)), false, rule);
  });
}

test('no rule is guessed for a flag that never came up, or for a hash', () => {
  assert.equal(bestRule(samplesOf(() => false)), undefined);
  assert.equal(bestRule(samplesOf((m) => (m.n * 7919) % 1009)), undefined);
});

test('a threshold is drafted only once probes have found its exact place', () => {
  for (const [compute, rule] of [
    [(m) => m.n >= 2500, 'output.y == (input.n >= 2500)'],
    [(m) => m.n > 2500, 'output.y == (input.n > 2500)'],
  ]) {
    const samples = samplesOf(compute);
    const [target, [source]] = fieldsOf(samples);
    assert.equal(bestRule(samples), undefined);
    const probes = valuesNearThresholds(source, target, samples).map((n) => ({ ...INPUTS[0], n }));
    assert.equal(bestRule([...samples, ...samplesOf(compute, probes)]), rule);
  }
});

test('a field that is there exactly when an input field is', () => {
  const samples = samplesOf((m) => m['opt-in'] && 1);
  assert.equal(
    presenceCandidates(...fieldsOf(samples), samples)[0].text,
    'has(output.y) == ("opt-in" in input)',
  );
});

test('an optional field is carried, unless a probe shows that it is changed', () => {
  const real = samplesOf((m) => m['opt-in']).toReversed();
  assert.deepEqual(inferCarries([[]], real), { '/y': '/opt-in' });
  assert.deepEqual(inferCarries([[]], real, [{ input: { 'opt-in': ' x' }, output: { y: 'x' } }]), {});
});

test('an output field is required only if no generated message went without it', () => {
  assert.deepEqual(outputSchema({}, [[]], [{ a: 1, b: 2 }], [{ a: null, stray: 1 }]), {
    type: 'object',
    required: ['a'],
    properties: { a: { type: ['null', 'number'] }, b: { type: 'number' } },
  });
});

test('ranges leave room, by what the numbers are', () => {
  const { properties } = inferSchema([{ id: 7, count: 12, delta: -4200, at: 1_700_000_000 }]);
  assert.deepEqual(
    Object.values(properties).map(({ minimum, maximum }) => [minimum, maximum]),
    [
      [0, 2 ** 53 - 1],
      [0, 1e6],
      [-1e7, 1e7],
      [0, 4_102_444_800],
    ],
  );
});

test('each kind of message requires its own fields', () => {
  const values = INPUTS.map(({ n }, index) => (index % 2 ? { type: 'refund', n } : { type: 'view' }));
  const [only, ...others] = withKinds(inferSchema(values), values).allOf;
  assert.deepEqual([only.if.properties.type.const, only.then.required, others], ['refund', ['n'], []]);
});

test("Singer's SCHEMA and STATE are set apart, and data of a type named so is not", () => {
  const sort = (values) => sortTraffic(values.map((value) => messageFromValue(value)));
  const { data, preamble, controls } = sort([
    { type: 'SCHEMA' },
    { type: 'RECORD', record: 1 },
    { type: 'STATE' },
  ]);
  assert.deepEqual(
    [data, preamble, controls].map(([{ value }]) => value.type),
    ['RECORD', 'SCHEMA', 'STATE'],
  );
  assert.equal(
    sort([
      { type: 'log', text: 'a' },
      { type: 'metric', text: 'b' },
    ]).data.length,
    2,
  );
});

test('traffic is read as CSV with typed columns, or as text, and broken JSON is refused', () => {
  const read = (file, text) =>
    readRecorded(Buffer.from(text), file, formatOfTraffic(Buffer.from(text), file)).map(({ value }) => value);
  assert.deepEqual(read('a.csv', 'n;zip\n1.5;007\n2;12\n'), [
    { n: 1.5, zip: '007' },
    { n: 2, zip: '12' },
  ]);
  assert.deepEqual(read('a.log', '[10:00] up\n'), ['[10:00] up']);
  assert.throws(() => read('a.log', '{"a":\n{"a":1}\n'), /JSON/);
});

test('a copy that a generated message shows to be damaged is still carried', () => {
  const real = samplesOf((m) => m.name);
  for (const [name, y] of [
    ['a\r\nb', 'a\nb'],
    ['NA', null],
    ['007', '7'],
  ])
    assert.deepEqual(inferCarries([[]], real, [{ input: { name }, output: { y } }]), { '/y': '/name' }, name);
});

test('later probes of a wide schema keep the fields that are read or required', () => {
  const unused = Object.fromEntries(Array.from({ length: 600 }, (_, index) => [`f${index}`, 'x']));
  const schema = inferSchema([
    { id: 1, user: { name: 'a', nick: 'b', ...unused }, note: 'c' },
    { id: 2, user: { name: 'a' } },
    { id: 3, user: { name: 'a', ...unused } },
  ]);
  const uses = { reads: [['user', 'nick']], writes: [[]], carries: [] };
  const { properties } = focusedSchema(schema, uses);
  assert.deepEqual(Object.keys(properties), ['id', 'user']);
  assert.deepEqual(Object.keys(properties.user.properties), ['name', 'nick']);
  assert.equal(focusedSchema(inferSchema(INPUTS), uses), undefined);
});
