import assert from 'node:assert/strict';
import { test } from 'node:test';
import { corpusOf } from '../../src/generate/corpus/corpus.ts';
import { hazardsWithin } from '../../src/generate/corpus/hazards.ts';
import { contractOf, ORDER } from './contracts.ts';

const input = { ...ORDER, properties: { ...ORDER.properties, gift: { type: 'boolean' } } };
const reads = ['/status', '/gift', '/note', '/lines'];
const made = (keys: object = {}) => corpusOf(contractOf({ input, id: '/id', reads, ...keys }), 1).messages;
const valuesWith = (name: string, keys?: object) =>
  made(keys).flatMap(({ hazard, value }) => (hazard === name ? [value] : []));

test('each fork gets unknown fields, and all hazards at once', () => {
  const forks = { status: ['new', 'paid', 'sent'], gift: [true, false, undefined], note: [null, undefined] };
  for (const keys of [{}, { reads: undefined }, { when: { properties: { status: { const: 'paid' } } } }]) {
    const [plain, packed] = [valuesWith('unknown-fields', keys), valuesWith('many-hazards', keys)];
    for (const [key, values] of Object.entries(forks))
      for (const value of values) {
        const takes = (message) => message[key] === value;
        assert.ok(
          plain.filter(takes).some(({ extra, lines }) => extra?.parts && lines?.[1]?.extra),
          `${key} ${value}`,
        );
        assert.ok(
          packed.filter(takes).some((each) => hazardsWithin(each).includes('int64')),
          `${key} ${value}`,
        );
      }
  }
});

test('forks keep to waivers and closed objects, and filler holds unknown fields', () => {
  const packed = valuesWith('many-hazards', { waive: { int64: 'x' } });
  assert.ok(packed.length > 0 && packed.every((each) => !hazardsWithin(each).includes('int64')));
  assert.deepEqual(valuesWith('many-hazards', { waive: { 'unknown-fields': 'x' } }), []);
  const closed = valuesWith('many-hazards', { output: { ...input, additionalProperties: false } });
  assert.ok(
    closed.length > 0 && closed.every((each) => Object.keys(each).every((key) => key in input.properties)),
  );
  assert.ok(made().some(({ origin, value }) => origin === 'drawn by lot' && value.trace_ref));
});

test('a hazard stands beside an array of several items, and in a later item', () => {
  const values = valuesWith('emoji').filter(({ lines }) => lines?.length > 1);
  const has = (value) => hazardsWithin(value).includes('emoji');
  assert.ok(values.some(({ lines }) => !has(lines)));
  assert.ok(values.some(({ lines }) => has(lines[0]) && has(lines.at(-1))));
});

test('an undescribed place under "writes" gets old values only where that is fair', () => {
  const oldAt = (keys: object) =>
    new Set(made({ writes: ['/n'], ...keys }).flatMap(({ value }) => value.n ?? []));
  assert.deepEqual(oldAt({}), new Set([73, 'stale']));
  for (const keys of [
    { reads: undefined },
    { reads: ['/n'] },
    { writes: ['/n', '/n/deep'], output: { type: 'object', properties: { n: false } } },
    { output: { ...input, additionalProperties: false } },
  ])
    assert.ok(!oldAt(keys).has('stale'), JSON.stringify(keys));
});
