import assert from 'node:assert/strict';
import { test } from 'node:test';
import { messagesOf } from '../../src/core/script/history.ts';
import { statusOf } from '../../src/core/verdict.ts';
import { checkLaws } from '../../src/engine/check-laws.ts';
import { MemoryRunner } from '../../src/engine/running/memory-runner.ts';
import { Session } from '../../src/engine/session.ts';
import { lawNamed } from '../../src/laws/catalogue.ts';
import { ORDER, subjectFor } from '../findings/in-memory.ts';

const LAWS = ['no-loss', 'message-order', 'deterministic'];

/** Checks a function whose histories say that it takes `messageMs` for each message. */
async function checkAtPace(messageMs, start = () => (message) => [message]) {
  const batches = [];
  class PacedRunner extends MemoryRunner {
    async run(script) {
      const history = await super.run(script);
      for (const [index, event] of history.events.entries()) event.at = (index * messageMs) / 2;
      batches.push(messagesOf(history, 'sent'));
      return history;
    }
  }
  const subject = subjectFor({ input: { ...ORDER, additionalProperties: true } });
  const session = new Session(new PacedRunner(subject, 1, start));
  const [statuses, cases, notes] = [[], [], []];
  for await (const { verdict, parts } of checkLaws(
    session,
    LAWS.map((name) => lawNamed(name)),
  )) {
    statuses.push(statusOf(verdict));
    cases.push(verdict.cases);
    notes.push(...parts.flatMap((part) => part.notes));
  }
  return { statuses, cases, batches, note: notes.find((note) => note.includes('ms a message')) };
}

const hazardsIn = (messages) => new Set(messages.map(({ hazard }) => hazard));

test('a fast stage is sent every message in each law', async () => {
  const { cases, note } = await checkAtPace(1);
  assert.deepEqual([new Set(cases).size, note], [1, undefined]);
});

test('a slow stage is sent every message once, then fewer with every hazard, and the report says so', async () => {
  const { statuses, cases, batches, note } = await checkAtPace(100);
  const [all, fewer] = batches;
  assert.deepEqual(statuses, ['held', 'held', 'held']);
  assert.deepEqual(cases, [all.length, 100, 100]);
  assert.equal(batches.filter(({ length }) => length > all.length / 2).length, 1);
  assert.deepEqual(hazardsIn(fewer), hazardsIn(all));
  assert.match(note, new RegExp(`All ${all.length} messages .* left out ${all.length - 100}\\.`));
});

test('a slow stage is still caught when one message leaks into the next', async () => {
  const { statuses } = await checkAtPace(100, () => {
    let last: unknown;
    return (message) => {
      const output = { ...message, cents: last ?? message.cents };
      last = message.cents;
      return [output];
    };
  });
  assert.equal(statuses[1], 'broken');
});

test('nothing is left out for a slow stage whose fault takes several messages', async () => {
  const { statuses, note } = await checkAtPace(100, () => {
    let count = 0;
    return (message) => (++count === 2 ? [] : [message]);
  });
  assert.deepEqual([statuses[0], note], ['broken', undefined]);
});
