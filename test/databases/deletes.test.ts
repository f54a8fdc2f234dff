import assert from 'node:assert/strict';
import { test } from 'node:test';
import { messageFromValue } from '../../src/core/message.ts';
import { messagesOf } from '../../src/core/script/history.ts';
import { tombstoneFor } from '../../src/core/tombstone.ts';
import { statusOf } from '../../src/core/verdict.ts';
import { checkLaws } from '../../src/engine/check-laws.ts';
import { MemoryRunner } from '../../src/engine/running/memory-runner.ts';
import { Session } from '../../src/engine/session.ts';
import { judgeRun } from '../../src/judge/checks/judge-run.ts';
import { lawNamed } from '../../src/laws/catalogue.ts';
import { ORDER, subjectFor } from '../findings/in-memory.ts';

/** A session on a sink whose rows at the end of a run are `rowsAfter(messages)`. */
function sinkSession(rowsAfter, contract = {}, files = {}) {
  const plain = subjectFor({ input: { ...ORDER, type: ['object', 'null'] }, ...contract }, files);
  const asSink = { query: { columns: [] }, dropsRepeats: true, tombstones: { input: true, output: false } };
  class Sink extends MemoryRunner {
    async run(script) {
      const history = await super.run(script);
      const rows = rowsAfter(messagesOf(history, 'sent'));
      const received = rows.map((row) => ({ type: 'received', stage: 0, message: messageFromValue(row) }));
      return { ...history, events: history.events.toSpliced(-1, 0, ...received) };
    }
  }
  return new Session(new Sink({ ...plain, contract: { ...plain.contract, ...asSink } }, 1, () => () => []));
}

const applying = (onTombstone) => (messages) => {
  const table = new Map();
  for (const { value, key } of messages) value ? table.set(String(value.id), value) : onTombstone(table, key);
  return [...table.values()];
};
const sound = applying((table, key) => table.delete(key));

async function verdicts(session, ...names) {
  const all = [];
  const laws = names.map((name) => lawNamed(name));
  for await (const { verdict } of checkLaws(session, laws)) all.push(verdict);
  return all;
}

test('a sink that deletes keeps the laws, though its examples delete a row', async () => {
  const files = { 'e.ndjson': '{"id":3,"cents":1}\nnull\n{"id":43,"cents":1}\n' };
  const session = sinkSession(sound, { examples: ['e.ndjson'] }, files);
  const all = await verdicts(session, 'no-loss', 'deletes', 'message-order');
  assert.deepEqual(all.map(statusOf), ['held', 'held', 'held']);
});

test('deletes catches a sink that ignores tombstones, deletes too much, or deletes last', async () => {
  const deletesLast = (messages) =>
    sound(messages.toSorted((a, b) => Number(a.value === null) - Number(b.value === null)));
  for (const [sink, kind, lines] of [
    [applying(() => {}), 'undeleted', 2],
    [applying((table, key) => table.has(key) && table.clear()), 'undeleted', 3],
    [deletesLast, 'deleted late', 2],
  ]) {
    const [{ faults }] = await verdicts(sinkSession(sink, { key: '/id' }), 'deletes');
    assert.deepEqual([faults[0].kind, faults[0].input.length], [kind, lines]);
  }
});

test('deletes does not hold for a sink that loses rows at every tombstone', async () => {
  const [verdict] = await verdicts(sinkSession(applying((table) => table.clear())), 'deletes');
  assert.equal(statusOf(verdict), 'unknown');
});

test('a row that a tombstone has deleted is no loss, and any other is', async () => {
  const sent = [1, 2].map((id) => messageFromValue({ id, cents: 1 })).concat(tombstoneFor('1'));
  const lossesOf = async (session) =>
    judgeRun(await session.run(sent), session.subject).map(({ kind }) => kind);
  assert.deepEqual(await lossesOf(sinkSession(sound)), []);
  assert.deepEqual(await lossesOf(sinkSession(applying((table) => table.clear()))), ['lost']);
});
