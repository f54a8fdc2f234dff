// What can and cannot be said of outputs that are not tied to their inputs.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { copyOf, lazyMessage } from '../../src/core/message.ts';
import { Noise } from '../../src/engine/baseline/noise.ts';
import { followLead } from '../../src/engine/shrinking/follow-lead.ts';
import { shrink } from '../../src/engine/shrinking/shrink.ts';
import { contrast } from '../../src/judge/checks/comparison/contrast.ts';
import { judgeRun, totalsOf } from '../../src/judge/checks/judge-run.ts';
import { checkOrder } from '../../src/judge/checks/order.ts';
import { contractOf, historyOf, messageOf, subjectFor } from './written.ts';

const numbered = (count, make) => Array.from({ length: count }, (_, n) => make(n));
const inputs = numbered(4, (n) => ({ n }));
const reshaped = (count) => numbered(count, (n) => ({ other: n }));
const ABOVE_ONE = { properties: { n: { minimum: 2 } } };

for (const [clauses, outputs, expected, mayHideLoss = false] of [
  [{}, 4, []],
  [{}, 2, ['no-loss lost']],
  [{}, 6, ['no-duplicates repeated']],
  [{ kind: 'filter' }, 2, []],
  [{ kind: 'filter' }, 5, ['no-duplicates repeated']],
  [{ kind: 'filter', keeps: ABOVE_ONE }, 2, []],
  [{ kind: 'filter', keeps: ABOVE_ONE }, 1, ['no-loss lost']],
  [{ kind: 'filter', keeps: ABOVE_ONE }, 3, ['no-loss kept']],
  [{ kind: 'expand', when: ABOVE_ONE }, 1, ['no-loss lost']],
  [{ kind: 'expand', when: ABOVE_ONE }, 9, [], true],
]) {
  test(`${outputs} reshaped outputs of 4 inputs under ${JSON.stringify(clauses)} give [${expected}]`, () => {
    const [history, subject] = [historyOf(inputs, reshaped(outputs)), subjectFor(contractOf(clauses))];
    const found = judgeRun(history, subject).filter(({ law }) => law !== 'passthrough');
    assert.deepEqual(
      [found.map(({ law, kind }) => `${law} ${kind}`), totalsOf(history, subject).mayHideLoss],
      [expected, mayHideLoss],
    );
  });
}

test('outputs with new ids are not all put down to the one message that they resemble', () => {
  const history = historyOf([{ id: 1 }, { id: 2, text: 'a' }], [{ id: 8 }, { id: 9 }]);
  const laws = judgeRun(history, subjectFor(contractOf({ id: '/id' }))).map(({ law }) => law);
  assert.deepEqual([...new Set(laws)], ['passthrough']);
});

test('an output that damage has made like a later message is not out of order', () => {
  const contract = contractOf({ kind: 'filter' });
  const [a, b] = [{ type: 'a' }, { type: 'b' }];
  assert.deepEqual(checkOrder(historyOf([{ ...a, more: 1 }, b, a], [a, b, a]), contract), []);
  assert.equal(checkOrder(historyOf([a, b], [b, a]), contract).length, 1);
});

const RESHAPES = contractOf({ writes: [''] });
const many = numbered(40, (n) => ({ n }));
const sessionWith = (more = {}) => ({
  contract: RESHAPES,
  subject: subjectFor(RESHAPES),
  hurriedIf: (_, work) => work(),
  listRationMs: Infinity,
  shrinkingMs: 0,
  ...more,
});

test('a guess at which outputs belong together is a lead, and names no place in the report', () => {
  const older = many.map(({ n }) => ({ key: n, error: 'e' }));
  const newer = many.map(({ n }) => ({ key: n })).reverse();
  const found = contrast([historyOf(many, older)], [historyOf(many, newer)], RESHAPES, []);
  assert.deepEqual(
    [...new Set(found.map(({ isLead, place, at }) => `${isLead} ${place} ${at[0][0]}`))],
    ['true error unpaired'],
  );
});

test('noise is learnt from a guess only as far as it goes', async () => {
  const run = (time, order) => historyOf(many, order(many.map(({ n }) => ({ key: n, time: time + n }))));
  const noise = new Noise(
    sessionWith({ recall: () => run(0, (all) => all), afresh: () => run(1000, (all) => all.reverse()) }),
  );
  await noise.probe([]);
  assert.deepEqual([noise.places, noise.isPervasive], [[['time']], false]);
});

test('a lead is followed to the two messages of a cache fault, and to the place that differs', async () => {
  const through = (messages) => {
    const cache = new Map();
    const values = messages.map(({ value }) => value);
    for (const { n } of values) if (!cache.has(n % 37)) cache.set(n % 37, n);
    return historyOf(
      values,
      values.map(({ n }) => ({ key: n, name: `n${n}`, price: cache.get(n % 37) })),
    );
  };
  const experiment = async (messages) => {
    const history = through(messages);
    const found = contrast([through(messages.toReversed())], [history], RESHAPES, []);
    return { history, findings: found.map((each) => ({ ...each, law: 'message-order', facts: each.at })) };
  };
  const messages = many.map(messageOf);
  const { history, findings } = await experiment(messages);
  const followed = await followLead(sessionWith(), experiment, { messages, history, finding: findings[0] });
  assert.deepEqual(
    [followed.messages.length, followed.finding.facts, followed.finding.isLead],
    [2, [['at', '/price']], false],
  );
});

test('an input is called smallest only if shrinking ran to its end', async () => {
  const messages = many.map(messageOf);
  const [finding, history] = [{ law: 'no-loss', kind: 'lost', facts: [], suspects: [] }, historyOf([], [])];
  const experiment = async ({ length }) => ({ history, findings: length >= 9 ? [finding] : [] });
  const shrunk = async (listRationMs) => {
    const evidence = { messages, finding, history };
    const { fault } = await shrink(sessionWith({ listRationMs }), experiment, evidence, 'the list');
    return [fault.extent, fault.input.length];
  };
  assert.deepEqual(await shrunk(Infinity), ['shrunk', 9]);
  assert.deepEqual(await shrunk(-1), ['confirmed', 40]);
});

test('a copy of a message that was never parsed has its value', () => {
  assert.deepEqual(copyOf(lazyMessage(Buffer.from('[1]'))).value, [1]);
});
