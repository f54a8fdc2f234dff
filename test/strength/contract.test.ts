import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { parse } from 'yaml';
import { loadContract } from '../../src/contract/load-contract.ts';
import { stageForCommand } from '../../src/contract/stage.ts';
import { subjectOf } from '../../src/contract/subject.ts';
import { messageFromValue } from '../../src/core/message.ts';
import { checkLaws } from '../../src/engine/check-laws.ts';
import { MemoryRunner } from '../../src/engine/running/memory-runner.ts';
import { Session } from '../../src/engine/session.ts';
import { lawNamed } from '../../src/laws/catalogue.ts';
import { contractStrength } from '../../src/tools/strength/contract-strength.ts';
import { scenarioStrength } from '../../src/tools/strength/scenario-strength.ts';
import { sessionStrength } from '../../src/tools/strength/session-strength.ts';
import { project } from '../support/cli.ts';

const small = { type: 'integer', minimum: 0, maximum: 1000 };
const input = { type: 'object', required: ['id', 'cents'], properties: { id: small, cents: small } };
const ORDERS = [
  { id: 1, cents: 20 },
  { id: 2, cents: 700 },
  { id: 3, cents: 0 },
];
const EVERY_DAMAGE = ['absent', 'constant', 'swapped', 'off by one'];

function contractOf(keys) {
  const root = project({ 'order.contract.json': { stage: 'order', input, output: {}, ...keys } });
  return loadContract(join(root, 'order.contract.json'));
}

/** The strength of a contract on a stage that is a function, by pointer. */
function measure(keys, stage, inputs = ORDERS) {
  const answers = inputs.map((value) => ({
    input: messageFromValue(value),
    outputs: [stage(value)].flat().map((output) => messageFromValue(output)),
  }));
  const fields = contractStrength(contractOf(keys), answers);
  return Object.fromEntries(fields.map(({ pointer, ...rest }) => [pointer, rest]));
}

test('each kind of guard notices what it can, and no more', () => {
  const tax = (order) => ({ ...order, tax: order.cents * 2 });
  const missed = (keys) => measure({ writes: ['/tax'], ...keys }, tax)['/tax'].missed;
  const rules = { tax: 'output.tax == input.cents * 2' };
  assert.deepEqual(missed({}), EVERY_DAMAGE);
  assert.deepEqual(missed({ output: { required: ['tax'] } }), ['constant', 'swapped', 'off by one']);
  assert.deepEqual(missed({ rules: { tax: 'output.tax >= input.cents * 2' } }), ['off by one']);
  assert.deepEqual(missed({ rules: { tax: `!has(output.tax) || ${rules.tax}` } }), ['absent']);
  assert.deepEqual(missed({ rules }), []);
  assert.deepEqual(missed({ rules, waive: { rules: 'not yet' } }), EVERY_DAMAGE);
});

test('fields that pass through or are volatile are no gap, unless passthrough is waived', () => {
  const stamp = (order) => ({ ...order, at: order.id * 7 });
  assert.deepEqual(measure({ volatile: ['/at'] }, stamp), {});
  const waived = measure({ volatile: ['/at'], waive: { 'passthrough /cents': 'rounded' } }, stamp);
  assert.deepEqual(Object.keys(waived), ['/cents']);
});

test('a suggested line that has no blank closes its gap', () => {
  const reshape = ({ id, cents }) => ({ ref: id, sum: { cents }, "it's.kind": 'order' });
  const before = Object.values(measure({ writes: [''] }, reshape));
  const lines = before.map(({ guard }) => parse(guard));
  assert.deepEqual(lines, [
    { carries: { '/ref': '/id' } },
    { carries: { '/sum/cents': '/cents' } },
    { rules: { "it's.kind": `output["it's.kind"] == "order"` } },
  ]);
  const keys = { carries: { ...lines[0].carries, ...lines[1].carries }, rules: lines[2].rules };
  assert.deepEqual(Object.values(measure(keys, reshape)), Array(3).fill({ missed: [] }));
});

test('a redacted value is not quoted, and a stage that calls a service is sent to a scenario', () => {
  const sign = (order) => ({ ...order, by: 'Ada' });
  const guard = (keys) => measure({ writes: ['/by'], ...keys }, sign)['/by'].guard;
  assert.equal(guard({ redact: ['/by'] }), "rules: { by: 'output.by == …' }");
  assert.match(guard({ services: { crm: { env: 'CRM_URL' } } }), /^a scenario/);
});

test('a filter is unguarded without "keeps", and an expand without a count', () => {
  const large = (order) => (order.cents > 10 ? order : []);
  assert.deepEqual(measure({ kind: 'filter' }, large), { '': { missed: ['absent'], guard: 'keeps: { … }' } });
  const keeps = { properties: { cents: { minimum: 11 } } };
  assert.deepEqual(measure({ kind: 'filter', keeps }, large), { '': { missed: [] } });
  const twice = (order) => [order, order];
  assert.deepEqual(measure({ kind: 'expand' }, twice)[''].missed, ['absent']);
  assert.deepEqual(measure({ kind: 'expand', rules: { two: 'size(outputs) == 2' } }, twice)[''].missed, []);
});

test('all that an aggregate puts out is written', () => {
  assert.deepEqual(Object.keys(measure({ kind: 'aggregate' }, ({ cents }) => ({ cents }))), ['/cents']);
});

test('a stage that answers {} to everything is unguarded', () => {
  assert.deepEqual(measure({ writes: [''] }, () => ({}))[''].missed, ['off by one']);
});

test('the items of a list, and the keys of a map, are one field', () => {
  const orders = Array.from({ length: 20 }, (_, id) => ({ id, cents: id }));
  const index = ({ id }) => ({ list: [{ n: id }, { n: 1 }], map: { [`key ${id}`]: id } });
  assert.deepEqual(Object.keys(measure({ writes: [''] }, index, orders)), ['/list/*/n', '/map/*']);
});

test('a scenario guards the fields that it names, and a count guards only the count', () => {
  const contract = contractOf({ kind: 'filter', writes: ['/tax', '/big', '/note'] });
  const outputs = [messageFromValue({ id: 1, tax: 40, big: false, note: 'x' })];
  const expectation = { messages: [{ value: { tax: 40, big: false } }], inOrder: true, partial: true };
  assert.deepEqual(scenarioStrength(contract, [{ outputs, expectation }]).slice(1), [
    { pointer: '/tax', missed: [] },
    { pointer: '/big', missed: ['constant'] },
  ]);
  assert.deepEqual(
    scenarioStrength(contract, [{ outputs }]).map(({ pointer }) => pointer),
    [''],
  );
  const ofOwnStep = scenarioStrength(contract, [{ outputs, isOfOwnStep: true }]);
  assert.deepEqual(ofOwnStep[1], { pointer: '/tax', missed: EVERY_DAMAGE, isTrusted: true });
});

test('a session is measured with no further start, and the unknown fields that it was sent are left out', async () => {
  const contract = contractOf({ writes: [''], rules: { tax: 'output.tax == input.cents * 2' } });
  let starts = 0;
  const start = () => {
    starts++;
    return (order) => [{ ...order, tax: order.cents * 2 }];
  };
  const subject = subjectOf(stageForCommand(contract, { shell: 'a function' }, process.cwd()));
  const session = new Session(new MemoryRunner(subject, 1, start));
  const judgements = [];
  for await (const each of checkLaws(session, [lawNamed('conforms')])) judgements.push(each);
  const startsBefore = starts;
  const { fields } = await sessionStrength(session, judgements);
  assert.equal(starts, startsBefore);
  assert.deepEqual(Object.fromEntries(fields.map(({ pointer, guard }) => [pointer, guard])), {
    '/id': 'carries: { /id: /id }',
    '/cents': 'carries: { /cents: /cents }',
    '/tax': undefined,
  });
});
