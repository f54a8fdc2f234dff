import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Meetings } from '../../src/contract/inputs/meetings.ts';
import { pipelineOf } from '../../src/contract/subject.ts';
import { messageFromValue } from '../../src/core/message.ts';
import { reasonOf, statusOf } from '../../src/core/verdict.ts';
import { checkLaws } from '../../src/engine/check-laws.ts';
import { MemoryRunner } from '../../src/engine/running/memory-runner.ts';
import { Session } from '../../src/engine/session.ts';
import { lawNamed } from '../../src/laws/catalogue.ts';
import { contractFindings } from '../../src/tools/diff/contract-diff.ts';
import { subjectFor } from '../findings/in-memory.ts';
import { CUSTOMER, join, joining } from './orders.ts';

const rules = { name: 'output.name == (has(inputs.customers) ? inputs.customers.name : "nobody")' };
const inner = subjectFor({ ...joining(), rules });
const lookup = subjectFor({ ...joining({ lookup: true, type: 'left' }), rules });

async function judged(subject, start, ...names) {
  const session = new Session(
    new MemoryRunner(subject, 1, typeof start === 'function' ? start : () => join(start)),
  );
  const laws = names.map((name) => lawNamed(name));
  const verdicts = [];
  for await (const { verdict } of checkLaws(session, laws))
    verdicts.push({ ...verdict, status: statusOf(verdict), reason: reasonOf(verdict) });
  return verdicts;
}
const statuses = (verdicts) => verdicts.map(({ status }) => status).join(' ');

test('a sound join and a sound lookup keep the laws', async () => {
  const laws = ['no-loss', 'no-duplicates', 'rules', 'joins', 'error-store', 'input-order'];
  assert.equal(statuses(await judged(inner, {}, ...laws)), 'held held held held held held');
  assert.equal(statuses(await judged(lookup, { left: true }, ...laws)), 'held held held held held skipped');
});

test('input-order gives the smallest pair, and no other law is blamed', async () => {
  const [loss, order] = await judged(inner, { lookup: true }, 'no-loss', 'input-order');
  assert.equal(loss.status, 'held');
  const [{ input, supplied, extent }] = order.faults;
  assert.deepEqual([input.length, supplied.length, supplied[0].after, extent], [1, 1, 1, 'shrunk']);
  assert.deepEqual(JSON.parse(input[0]).customer, JSON.parse(supplied[0].line).id);
  assert.deepEqual(Object.keys(JSON.parse(supplied[0].line)).sort(), ['id', 'name']);

  const [{ faults }] = await judged(inner, { keepsOne: true }, 'input-order');
  assert.equal(faults[0].input.length, 2);
});

test('joins finds the wrong partner, the wrong type of join and a table that is never updated', async () => {
  const reason = async (subject, options) => (await judged(subject, options, 'joins'))[0].reason;
  assert.match(
    await reason(subjectFor(joining()), { anyCustomer: true }),
    /with another key changed the result/,
  );
  assert.match(await reason(inner, { left: true }), /came out, though it had no partner/);
  assert.match(await reason(lookup, { lookup: true }), /With no partner from "customers": A message went in/);
  assert.match(await reason(lookup, { left: true, keepsFirst: true }), /still counted after another/);
  const deaf = await judged(subjectFor(joining({ type: 'left' })), { left: true, deaf: true }, 'joins');
  assert.deepEqual([statuses(deaf), /ever changed what came out/.test(deaf[0].reason)], ['unknown', true]);
});

test('a bad line on a named input must not stop the stage', async () => {
  const [{ faults }] = await judged(inner, { trusts: true }, 'error-store');
  assert.match(faults[0].summary, /bad line on the "customers" input, the stage exited with status 1/);
  assert.ok(faults[0].supplied.some(({ line }) => line === 'null'));
});

test('a join that loses a message with a partner is blamed, and one with nothing to meet is unknown', async () => {
  assert.equal(statuses(await judged(inner, { deaf: true }, 'no-loss')), 'broken');
  const unstated = await judged(
    subjectFor({ ...joining(), joins: undefined }),
    {},
    'no-loss',
    'conforms',
    'input-order',
  );
  assert.equal(statuses(unstated), 'unknown unknown unknown');
  for (const { reason } of unstated) assert.match(reason, /does not say how the "customers" input joins/);
  const textIds = { ...CUSTOMER, properties: { ...CUSTOMER.properties, id: { type: 'string' } } };
  const apart = subjectFor({ ...joining(), inputs: { customers: textIds } });
  assert.equal(statuses(await judged(apart, {}, 'no-loss', 'joins')), 'unknown unknown');
});

test('with "once", a partner is owed to only one message', async () => {
  const usesUp = () => {
    const [take, used] = [join(), new Set()];
    return (...given) => take(...given).filter(({ customer }) => used.size < used.add(customer).size);
  };
  assert.equal(statuses(await judged(inner, usesUp, 'no-loss')), 'broken');
  assert.equal(
    statuses(await judged(subjectFor(joining({ once: true })), usesUp, 'no-loss', 'input-order')),
    'held held',
  );
});

test('mistakes in "joins" are refused', () => {
  const refuses = (clauses, pattern) =>
    assert.throws(() => subjectFor({ ...joining(), ...clauses }), pattern);
  refuses({ joins: { custmers: {} } }, /names no input "custmers"/);
  refuses(joining({ on: { '/id': '/customer' } }), /"customers" input has no field \/customer/);
  refuses({ joins: undefined, rules }, /uses "inputs"/);
});

test('diff lets a named input widen, and no join change', () => {
  const changes = (clauses) =>
    contractFindings({
      before: inner.contract,
      after: subjectFor({ ...joining(), rules, ...clauses }).contract,
      sides: { from: 'old', to: 'new' },
      strict: false,
    }).map(({ weight, part }) => `${weight} ${part}`);
  assert.deepEqual(changes({ inputs: { customers: { ...CUSTOMER, required: ['id'] } } }), [
    'added inputs.customers',
  ]);
  assert.deepEqual(changes({ inputs: { customers: { ...CUSTOMER, required: ['id', 'name', 'city'] } } }), [
    'breaking inputs.customers',
  ]);
  assert.deepEqual(changes(joining({ lookup: true })), ['breaking joins.customers']);
});

test("a chain's messages meet where the key is carried to the join, and not where it is written", () => {
  const joinAfter = (clauses) => {
    const stages = [subjectFor(clauses), inner].map(({ stages: [stage] }) => stage);
    return pipelineOf({ name: 'p', file: 'p', order: 'fixed' }, stages).contract.joins.get('customers');
  };
  assert.deepEqual(joinAfter({ carries: { '/customer': '/cents' } }).mainKey, [['cents']]);
  assert.equal(joinAfter({ writes: ['/customer'] }), undefined);
});

test('a lookup is not owed a partner that an edge may not have brought in time', () => {
  const [order, ada] = [
    { id: 1, customer: 7 },
    { id: 7, name: 'Ada' },
  ].map((each) => messageFromValue(each));
  const isOwed = (mayRace) => {
    const meetings = new Meetings(subjectFor(joining({ lookup: true })).contract);
    meetings.add('customers', ada, undefined, mayRace);
    return meetings.of(order).isOwed;
  };
  assert.deepEqual([isOwed(false), isOwed(true)], [true, false]);
});
