import assert from 'node:assert/strict';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { Session } from '../../src/engine/session.ts';
import { StreamWriter, watermarkMessage } from '../../src/generate/events/stream-writer.ts';
import { edgeStream, lateStream } from '../../src/generate/events/streams.ts';
import { ledgerOf, membersOf } from '../../src/judge/windows/ledger.ts';
import { shortfallOf } from '../../src/laws/windows/judge-aggregate.ts';
import { project } from '../support/cli.ts';
import { contractWith } from './written.ts';

const MINUTES = { window: { tumbling: '1m' }, watermark: { delay: '5s' } };
const written = (contract, stream = edgeStream) => stream(new StreamWriter(contract, 1));
const examples = (...values) => ({
  examples: [
    join(project({ 'some.jsonl': values.map((each) => JSON.stringify(each)).join('\n') }), 'some.jsonl'),
  ],
});

describe('the events at the edges', () => {
  const paid = { when: { properties: { status: { const: 'paid' } } } };
  const fields = { till: { type: 'string' }, status: { enum: ['paid', 'void'] }, at: { type: 'number' } };
  const contract = contractWith({ ...MINUTES, unit: 's', key: ['/key', '/till'] }, fields, paid);
  const messages = written(contract);
  const windows = [...ledgerOf(contract, messages).windows.values()];
  const amounts = windows.map((window) => membersOf(window).map(({ message }) => message.value.value));

  for (const [slip, nameOf] of Object.entries({
    joined: (key) => key.join(''),
    'joined with a colon': (key) => key.join(':'),
    'folded to one case': (key) => JSON.stringify(key).toLowerCase(),
    trimmed: (key) => JSON.stringify(key.map((part) => part.trim())),
  })) {
    test(`have keys that are mixed up when ${slip}`, () =>
      assert.ok(new Set(windows.map(({ start, key }) => start + nameOf(key))).size < windows.length));
  }
  test('have sums that 32 bits do not hold', () =>
    assert.ok(amounts.some((each) => each.reduce((a, b) => a + b) > 2 ** 32)));
  test('have prices', () => assert.ok(amounts.flat().includes(19.99)));
  test('have fractions of a second', () => assert.ok(messages.some(({ value }) => value.at % 60 === 59.75)));
  test('have two that are alike', () =>
    assert.ok(new Set(messages.map(({ bytes }) => `${bytes}`)).size < messages.length));
  test('have messages outside "when" among them', () =>
    assert.ok(messages.some(({ value }) => value.status === 'void')));
  test('have only the fields that the contract names', () =>
    assert.ok(messages.every(({ value }) => value.status === 'void' || Object.keys(value).length === 5)));
});

test('a schema of whole seconds in milliseconds gets late events too', () => {
  const contract = contractWith(MINUTES, { at: { type: 'integer', multipleOf: 1000 } });
  assert.ok(ledgerOf(contract, written(contract, lateStream)).events.some(({ isLate }) => isLate));
});

test('date-times are written as the schema, the examples or the watermark has them', () => {
  const form = /^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d\.\d{3}$/;
  const at = '2024-05-01 12:00:00.000';
  const aggregate = { ...MINUTES, unit: 'date-time', watermark: { message: { mark: at }, time: '/mark' } };
  const some = examples({ key: 'a', at, value: 1 });
  for (const contract of [
    contractWith(aggregate, { at: { type: 'string', pattern: form.source } }, some),
    contractWith(aggregate, { at: { type: 'string' } }, { ...some, generate: 'examples' }),
  ]) {
    const messages = written(contract);
    assert.ok(messages.length > 50);
    for (const { value } of messages) assert.match(value.at, form);
    assert.equal(watermarkMessage(contract, 0n).value.mark, '1970-01-01 00:00:00.000');
  }
});

test('the same events are always closed by the same event', () => {
  const writer = new StreamWriter(contractWith(MINUTES), 1);
  const events = [writer.make(0n, 0)];
  assert.equal(writer.closed(events)[1], writer.closed(events)[1]);
});

test('a schema that refuses most times is told of, and one that refuses those before 1970 is not', async () => {
  const shortfall = (at) =>
    shortfallOf(
      new Session({ seed: 1, subject: { contract: contractWith(MINUTES, { at }), stages: [] } }),
      'windows',
    );
  assert.match(
    (await shortfall({ type: 'integer', minimum: 0, maximum: 5000 })).problem,
    /refuses \d+ of the/,
  );
  assert.equal(await shortfall({ type: 'integer', minimum: 0 }), undefined);
});
