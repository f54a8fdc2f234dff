// Runs on Kafka, written out. Each message is [key, value], and the value null is a tombstone.
import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { STDIO } from '../../src/contract/ports/wiring.ts';
import { stageForCommand } from '../../src/contract/stage.ts';
import { subjectOf } from '../../src/contract/subject.ts';
import { messageFrom } from '../../src/core/message.ts';
import { asSpeltNull } from '../../src/core/tombstone.ts';
import { Repeats } from '../../src/engine/running/repeats.ts';
import { badLines } from '../../src/generate/corpus/bad-lines.ts';
import { withSharedKeys } from '../../src/generate/corpus/shared-keys.ts';
import { withTombstones } from '../../src/generate/corpus/tombstones.ts';
import { contrast } from '../../src/judge/checks/comparison/contrast.ts';
import { judgeRun } from '../../src/judge/checks/judge-run.ts';
import { checkOrder, showsOrder } from '../../src/judge/checks/order.ts';
import { contractOf, messageOf } from './written.ts';

const ROW = { type: ['object', 'null'], properties: { id: { type: 'integer' } } };
const SPELT = Symbol('the text null');

function onKafka(clauses, [input, output] = [1, 1]) {
  const topic = (partitions) => ({ transport: 'kafka', options: { partitions: String(partitions) } });
  const stage = stageForCommand(contractOf({ input: ROW, output: ROW, ...clauses }), { shell: '' }, '.');
  return subjectOf({ ...stage, wiring: { ...STDIO, input: topic(input), output: topic(output) } });
}

function runOf(sent, received) {
  const envelopeOf = ([key, value]) => ({ key, isTombstone: value === null });
  const outputOf = (each) => {
    const message = { ...messageOf(each[1] === SPELT ? null : each[1]), envelope: envelopeOf(each) };
    return each[1] === SPELT ? messageFrom(asSpeltNull(message)) : message;
  };
  const events = [
    ...sent.map((each) => ({
      type: 'sent',
      stage: 0,
      message: messageOf(each[1]),
      envelope: envelopeOf(each),
    })),
    ...received.map((each) => ({ type: 'received', stage: 0, message: outputOf(each) })),
  ];
  return { events, log: [], caveats: [] };
}

const row = (id, more = {}) => [String(id), { id, ...more }];
const gone = (id) => [String(id), null];

describe('tombstones', () => {
  const sent = [row(1), row(2), gone(1), gone(2)];
  const kinds = (subject, received, inputs = sent) =>
    [...new Set(judgeRun(runOf(inputs, received), subject).map(({ law, kind }) => `${law} ${kind}`))].sort();

  test('must pass, each for its own key', () => {
    for (const clauses of [{ id: '/id' }, {}]) {
      const subject = onKafka({ key: '/id', writes: ['/seen'], ...clauses });
      const after = (...rest) => kinds(subject, [row(1), row(2), ...rest]);
      assert.deepEqual(after(gone(2), gone(1)), []);
      assert.deepEqual(after(gone(1)), ['no-loss lost']);
      assert.deepEqual(after(gone(1), gone(1)), ['no-duplicates repeated', 'no-loss lost']);
      assert.deepEqual(after(gone(1), ['2', SPELT]), ['conforms not-json', 'passthrough spelt-null']);
      assert.deepEqual(after(gone(1), [undefined, null]), ['conforms keyless-tombstone']);
      assert.deepEqual(after(gone(1), ["b'2'", null]), ['passthrough tombstone-key']);
      assert.deepEqual(kinds(subject, [row(1), gone(2)], [row(1), row(2)]), ['passthrough deleted']);
      assert.deepEqual(kinds(subject, [row(1), gone(1)], [row(1)]), [
        'no-duplicates repeated',
        'passthrough deleted',
      ]);
    }
  });

  test('may have other keys where all messages do, and may be dropped by a filter', () => {
    const prefixed = sent.map(([key, value]) => [`row-${key}`, value]);
    assert.deepEqual(kinds(onKafka({ id: '/id' }), prefixed), []);
    const filter = onKafka({ kind: 'filter', keeps: { type: 'object' } });
    assert.deepEqual(kinds(filter, [row(1), row(2)]), []);
    assert.deepEqual(kinds(filter, sent), ['no-loss kept']);
  });

  test('may become values, or come of them, where the stage may write all', () => {
    for (const clauses of [{}, { id: '/id' }, { id: '/id', carries: { '/id': '/id' } }]) {
      const subject = onKafka({ key: '/id', writes: [''], ...clauses });
      const soft = (id) => row(id, { deleted: true });
      assert.deepEqual(kinds(subject, [row(1), row(2), soft(1), soft(2)]), []);
      assert.deepEqual(kinds(subject, [row(1), gone(2)], [row(1), row(2)]), []);
      assert.deepEqual(kinds(subject, [row(1), row(2), soft(1)]), ['no-loss lost']);
      assert.deepEqual(kinds(subject, [row(1), gone(1)], [row(1)]), ['no-duplicates repeated']);
    }
  });

  test('are repeats after a kill only if their own key has had them all', () => {
    const { contract } = onKafka({ id: '/id' });
    const repeats = new Repeats(runOf(sent, [row(1), row(2), gone(1)]), contract);
    assert.deepEqual(
      runOf([], [gone(1), gone(2)]).events.map((answer) => repeats.has(answer)),
      [true, false],
    );
  });

  test('are compared by key', () => {
    const { contract } = onKafka({ writes: [''] });
    const runs = [gone(1), gone(2)].map((output) => [runOf([row(1)], [output])]);
    assert.deepEqual(
      contrast(...runs, contract, []).map(({ before, after }) => [before, after]),
      [['a tombstone for the key "1"', 'a tombstone for the key "2"']],
    );
  });

  test('are generated for earlier keys if the schema names null, and are otherwise a bad line', () => {
    const rows = Array.from({ length: 100 }, (_, at) => messageOf({ id: 500 + at }));
    const deleted = (clauses) =>
      withTombstones(onKafka(clauses).contract, rows).flatMap(({ value, key }, at) =>
        value ? [] : [[at, key]],
      );
    assert.deepEqual(deleted({ key: '/id' }), [
      [3, '502'],
      [49, '542'],
      [85, '582'],
      [86, '582'],
    ]);
    for (const clauses of [
      { input: {} },
      { input: { type: 'object' } },
      { waive: { tombstone: 'never sent' } },
    ])
      assert.deepEqual(deleted(clauses), []);
    const { contract } = onKafka({ input: { type: 'object', additionalProperties: false } });
    assert.deepEqual(
      badLines(contract, 1).flatMap(({ value, key }) => (value === null ? [key] : [])),
      ['1'],
    );
  });
});

describe('order on partitions', () => {
  const [a1, a2, b1] = [
    ['a', { id: 1 }],
    ['a', { id: 2 }],
    ['b', { id: 3 }],
  ];
  const overtakes = (partitions, received, sent = [a1, b1, a2]) =>
    checkOrder(runOf(sent, received), onKafka({ id: '/id' }, partitions).contract).length > 0;

  test('holds within each key, and not between keys', () => {
    for (const partitions of [
      [3, 3],
      [3, 1],
      [1, 3],
    ]) {
      assert.equal(overtakes(partitions, [b1, a1, a2]), false);
      assert.equal(overtakes(partitions, [a2, b1, a1]), true);
      assert.equal(overtakes(partitions, [['a', null], a1], [a1, ['a', null]]), true);
    }
    assert.equal(overtakes([1, 1], [b1, a1, a2]), true);
  });

  test('is not seen in outputs that have no key', () => {
    const run = runOf(
      [a1, a2],
      [a2, a1].map(([, value]) => [undefined, value]),
    );
    const shows = (partitions) => showsOrder(run, onKafka({ id: '/id' }, partitions).contract);
    assert.deepEqual([shows([3, 3]), shows([3, 1])], [false, true]);
  });

  test('is tried on messages that share keys, in the field that holds the key if there is one', () => {
    const rows = Array.from({ length: 10 }, (_, id) => messageOf({ id, user: `u${id}` }));
    const shared = (clauses) => withSharedKeys(onKafka(clauses).contract, rows, 2).slice(6);
    assert.deepEqual(
      shared({ key: '/user' }).map(({ value }) => value.user),
      ['u0', 'u0', 'u1', 'u1'],
    );
    assert.deepEqual(
      shared({}).map(({ key }) => key),
      ['1', '1', '2', '2'],
    );
  });
});
