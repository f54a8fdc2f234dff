import assert from 'node:assert/strict';
import { test } from 'node:test';
import { corpusOf } from '../../src/generate/corpus/corpus.ts';
import { contractOf } from './contracts.ts';

const line = {
  type: 'object',
  required: ['sku', 'count'],
  properties: { sku: { type: 'string' }, count: { type: 'integer', minimum: 0 }, gift: { type: 'boolean' } },
};
const input = {
  type: 'object',
  properties: {
    text: { type: 'string' },
    code: { type: 'string', maxLength: 12 },
    link: { type: 'string', pattern: '^https://' },
    paid: { type: 'number' },
    due: { type: 'number' },
    lines: { type: 'array', items: line },
    aside: { type: 'string' },
  },
};
const reads = ['/text', '/code', '/link', '/paid', '/due', '/lines'];
const valuesOf = (keys: object = {}) =>
  corpusOf(contractOf({ input, reads, ...keys }), 1)
    .messages.filter(({ hazard }) => hazard !== 'long-line')
    .map(({ value }) => value);
const values = valuesOf();
const textsAt = (key: string, among = values) => among.map((value) => value[key] ?? '');

function splitsAt(texts: string[], from: number, to: number): boolean {
  const wide = texts.map((text) => Buffer.from(text)).filter(({ length }) => length > from);
  const cuts = Array.from({ length: to - from + 1 }, (_, index) => from + index);
  return cuts.every((cut) => wide.some((bytes) => bytes[cut] >> 6 === 2));
}

test('every cut of a text field lands inside a character, in bytes and in UTF-16 units', () => {
  assert.ok(splitsAt(textsAt('text'), 1, 4096));
  assert.ok(splitsAt(textsAt('code'), 1, 36));
  assert.ok(splitsAt(textsAt('link'), 40, 4096));
  assert.ok(splitsAt(textsAt('aside'), 1, 512));
  for (const cut of [1, 140, 255, 2048])
    assert.ok(
      textsAt('text').some((text) => /[\ud800-\udbff]$/.test(text.slice(0, cut))),
      String(cut),
    );
});

test('wide text survives a waiver of emoji, and stays short enough for an address', () => {
  assert.ok(splitsAt(textsAt('text', valuesOf({ waive: { emoji: 'x' } })), 1, 4096));
  const asked = textsAt('text', valuesOf({ services: { api: { env: 'API_URL' } } }));
  assert.ok(splitsAt(asked, 1, 1024));
  assert.ok(asked.every((text) => encodeURIComponent(text).length < 8000));
});

test('with long lines waived, no line of wide text outgrows a block of 4,096 bytes', () => {
  const { messages } = corpusOf(contractOf({ input, reads: ['/text'], waive: { 'long-line': 'x' } }), 1);
  const wide = messages.filter(({ origin }) => origin.includes('-byte characters'));
  assert.ok(wide.length > 0 && wide.every(({ bytes }) => bytes.length < 4096));
});

test('a key under "reads" comes again in another case, later, with another value', () => {
  const twin = values.find((value) => 'Text' in value);
  assert.ok(Object.keys(twin).indexOf('Text') > Object.keys(twin).indexOf('text'));
  assert.notEqual(twin.Text.length, twin.text.length);
  assert.ok(values.some(({ PAID, paid }) => typeof PAID === 'number' && PAID !== paid));
  for (const keys of [{ reads: undefined }, { waive: { 'mixed-case-keys': 'x' } }])
    assert.ok(valuesOf(keys).every((value) => !('Text' in value)));
});

test('read fields get round numbers, equal values, ties, and blanks in later items', () => {
  for (const round of [10, 100, 255, 1000]) assert.ok(values.some(({ paid }) => paid === round));
  assert.ok(values.some(({ paid, due }) => paid !== undefined && paid === due));
  const lists = values.map(({ lines = [] }) => lines);
  assert.ok(lists.some(([a, b, c]) => a?.count > 0 && b?.count === 0 && c?.count > 0));
  assert.ok(lists.some(([a, b, c]) => a?.gift && b?.gift === false && !c));
  assert.ok(lists.some(([a, b]) => b && a.count === b.count && a.sku !== b.sku));
});
