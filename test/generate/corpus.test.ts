import assert from 'node:assert/strict';
import { test } from 'node:test';
import { hasWorkFor } from '../../src/contract/contract.ts';
import { HAZARD_NAMES } from '../../src/contract/promises/names.ts';
import { accepts } from '../../src/contract/schema/validator.ts';
import { parseJson } from '../../src/core/json/parse.ts';
import { walk } from '../../src/core/json/pointer.ts';
import { canonical } from '../../src/core/json/stringify.ts';
import { ExactNumber, isObject } from '../../src/core/json/value.ts';
import { messageFromValue } from '../../src/core/message.ts';
import { badLines } from '../../src/generate/corpus/bad-lines.ts';
import { corpusOf, someMessages } from '../../src/generate/corpus/corpus.ts';
import { coverageOf } from '../../src/generate/corpus/coverage.ts';
import { isWaivedHazard } from '../../src/generate/corpus/hazards.ts';
import { contractOf, ORDER, schemaOf } from './contracts.ts';

const FILTER = {
  kind: 'filter',
  input: ORDER,
  id: '/id',
  when: { required: ['total'] },
  keeps: { properties: { total: { minimum: 100 } } },
  reads: ['/total', '/note'],
};
const filter = contractOf(FILTER);
const { messages } = corpusOf(filter, 1);
const generated = (keys: object, examples?: unknown[]) => corpusOf(contractOf(keys, examples), 1).messages;
const valuesOf = (keys: object, examples?: unknown[]) => generated(keys, examples).map(({ value }) => value);

test('every message is valid, and its bytes spell its value', () => {
  for (const { bytes, value, origin, generated } of messages) {
    assert.ok(generated && origin && accepts(filter.input, value), origin);
    assert.equal(canonical(parseJson(bytes.toString()), 'exact'), canonical(value, 'exact'), origin);
  }
});

test('a hazard that a database rules out is listed with the reason', () => {
  const sink = { ...filter, inapplicable: { nul: 'Postgres cannot store it' } };
  const { missed } = coverageOf(sink, corpusOf(sink, 1).messages);
  assert.deepEqual(missed, ['the hazard nul: Postgres cannot store it']);
});

test('reaches every goal, and each side of a threshold', () => {
  assert.deepEqual(coverageOf(filter, messages).missed, []);
  const totals = messages.map(({ value }) => value.total);
  for (const total of [undefined, 0, 99.999999, 100, 5000]) assert.ok(totals.includes(total), String(total));
});

test('the seed changes the filler, and not what is tried', () => {
  const other = corpusOf(filter, 2).messages;
  assert.deepEqual(
    other.map(({ origin }) => origin),
    messages.map(({ origin }) => origin),
  );
  assert.notDeepEqual(other[0].value, messages[0].value);
  assert.equal(corpusOf(filter, 1).messages, messages);
  assert.deepEqual(corpusOf(contractOf(FILTER), 1).messages.slice(0, -2), messages.slice(0, -2));
});

test('plain messages lead, each hazard comes early, and long lines come last', () => {
  assert.equal(messages[0].hazard, undefined);
  const early = messages
    .slice(0, 50)
    .filter(({ value }) => value.total >= 100)
    .map(({ hazard }) => hazard);
  assert.deepEqual(
    HAZARD_NAMES.filter((name) => !early.includes(name)),
    ['long-line', 'invalid-utf8'],
  );
  assert.equal(
    messages.findIndex(({ bytes }) => bytes.length > 2 ** 20),
    messages.length - 2,
  );
});

test('a hazard is tried in known and unknown fields, at every depth, and outside "when"', () => {
  const places = messages
    .filter(({ hazard }) => hazard === 'emoji')
    .flatMap(({ value }) =>
      [...walk(value)]
        .filter(([, part]) => typeof part === 'string' && part.includes('😀'))
        .map(([path]) => `${hasWorkFor(filter, value) ? 'inside' : 'outside'} /${path.join('/')}`),
    )
    .join('\n');
  for (const place of [
    /inside \/note$/m,
    /inside \/lines\/0\/[^/]+$/m,
    /inside \/[^/]+\/value$/m,
    /inside .*\/1\/value$/m,
    /outside .*\/1\/value$/m,
  ])
    assert.match(places, place);
});

test('places that cannot matter share a message, but a plain unknown field comes first and alone', () => {
  assert.ok(messages.length <= 750, String(messages.length));
  assert.equal(messages.find(({ hazard }) => hazard === 'unknown-fields').origin, 'unknown-fields at /extra');
  assert.ok(messages.some(({ origin }) => /^int64 .* more$/.test(origin)));
  assert.ok(messages.some(({ origin }) => origin === 'empty-string at /note'));
});

test('ids repeat only where that is the point', () => {
  const seen = new Set();
  const repeats = messages.filter(({ value }) => seen.size === seen.add(canonical(value.id)).size);
  assert.deepEqual(
    repeats.map(({ origin }) => origin).filter((origin) => !origin.includes('at /id')),
    ['an exact repeat', 'the same id with other content'],
  );
});

test('with no id, a tiny schema still gives hundreds of messages that differ outside "writes"', () => {
  const input = {
    type: 'object',
    required: ['on'],
    properties: { on: { type: 'boolean' }, out: { type: 'string' } },
  };
  const contents = valuesOf({ input, writes: ['/out'], waive: { 'long-line': 'a reason' } }).map(
    ({ out: _, ...rest }) => canonical(rest),
  );
  assert.ok(contents.length >= 550);
  assert.equal(new Set(contents).size, contents.length - 1);
});

test('a schema with few values repeats them, and a bare value may be a message', () => {
  const values = valuesOf({ input: { enum: ['a', 'b', 3] } });
  assert.ok(values.length >= 550);
  assert.deepEqual(new Set(values), new Set(['a', 'b', 3]));
});

test('nothing unfair stands where the stage reads or writes', () => {
  const values = valuesOf({
    input: { type: 'object' },
    reads: ['/extra'],
    writes: ['/meta/seen', '/remarks'],
  });
  assert.ok(values.some(({ meta }) => meta !== undefined));
  for (const { meta = {}, extra, remarks } of values) {
    assert.ok(isObject(meta));
    assert.equal(extra, undefined);
    for (const old of [meta.seen, remarks]) assert.ok([undefined, 73, 'stale'].includes(old));
  }
});

test('old values under "writes" are made from the output schema', () => {
  const output = { properties: { score: { type: 'integer', minimum: 1, maximum: 3 } } };
  const scores = valuesOf({ input: ORDER, output, writes: ['/score'] }).map(({ score }) => score);
  assert.deepEqual(new Set(scores), new Set([undefined, 1, 2, 3]));
});

test('no unknown field goes where the output schema would refuse it', () => {
  const output = { ...ORDER, additionalProperties: false };
  const values = valuesOf({ input: ORDER, output });
  const schema = schemaOf(output);
  for (const value of values) assert.ok(accepts(schema, value));
  assert.ok(values.some(({ lines }) => lines?.[0]?._internal !== undefined));
});

test('keeps to maxBytes, reaches it, and sends no control message', () => {
  const made = generated({
    input: ORDER,
    maxBytes: 300,
    control: { properties: { status: { const: 'new' } } },
  });
  assert.ok(made.length >= 550);
  assert.equal(Math.max(...made.map(({ bytes }) => bytes.length)), 300);
  assert.ok(made.every(({ value }) => value.status !== 'new'));
});

test('a waived hazard appears nowhere, not even as the end of a range', () => {
  const names = HAZARD_NAMES.filter((name) => name !== 'unknown-fields');
  const input = { ...ORDER, properties: { ...ORDER.properties, id: { type: 'integer', format: 'int64' } } };
  const contract = contractOf({
    input,
    id: '/id',
    waive: Object.fromEntries(names.map((name) => [name, 'a reason'])),
  });
  const made = corpusOf(contract, 1).messages;
  assert.ok(made.length >= 550);
  for (const { value, hazard, origin } of made) {
    assert.ok([undefined, 'unknown-fields'].includes(hazard), origin);
    for (const [path, part] of walk(value)) assert.ok(!isWaivedHazard(contract, part, path.at(-1)), origin);
  }
  assert.ok(coverageOf(contract, made).missed.includes('the least number (0) at /total: waived'));
});

test('a waiver excuses its own hazard, and no known field by its name', () => {
  const input = { properties: { userId: {} } };
  const contract = contractOf({
    input,
    waive: { int64: 'x', 'mixed-case-keys': 'x', 'unknown-fields': 'x' },
  });
  assert.ok(isWaivedHazard(contract, new ExactNumber('9007199254740993'), 'userId'));
  assert.ok(isWaivedHazard(contract, 'text', 'other'));
  assert.ok(!isWaivedHazard(contract, 7, 'userId'));
  assert.ok(!isWaivedHazard(contract, null, '0'));
  for (const value of corpusOf(contract, 1).messages.map((message) => message.value))
    assert.ok(Object.keys(value).every((key) => key === 'userId'));
});

test('"numbers: exact" adds decimals that no double holds', () => {
  const hasLong = (keys: object) => generated(keys).some(({ bytes }) => /\d\.\d{20}/.test(bytes.toString()));
  assert.deepEqual([hasLong({ input: ORDER }), hasLong({ input: ORDER, numbers: 'exact' })], [false, true]);
});

test('hazards go inside a payload, which always decodes', () => {
  const data = {
    type: 'string',
    contentEncoding: 'base64',
    contentMediaType: 'application/json',
    contentSchema: ORDER,
  };
  const values = valuesOf({ input: { type: 'object', required: ['data'], properties: { data } } });
  const payloads = values.map((value) => parseJson(Buffer.from(value.data, 'base64').toString()));
  const order = schemaOf(ORDER);
  assert.ok(payloads.every((payload) => accepts(order, payload)));
  assert.ok(payloads.some(({ note }) => note === '😀'));
});

test('a value that other fields depend on is reached with those fields', () => {
  const input = {
    ...ORDER,
    if: { properties: { status: { const: 'sent' } } },
    then: { required: ['carrier'] },
  };
  assert.ok(
    valuesOf({ input, reads: ['/status'] }).some(({ status, carrier }) => status === 'sent' && carrier),
  );
});

test('"generate: examples" invents no value in a known field', () => {
  const examples = [
    { id: 1, status: 'new', note: 'a=1' },
    { id: 2, status: 'paid', note: 'b=2', total: 5 },
  ];
  const made = generated({ input: ORDER, id: '/id', generate: 'examples' }, examples);
  for (const key of Object.keys(ORDER.properties))
    assert.deepEqual(
      new Set(made.map(({ value }) => value[key])),
      new Set(examples.map((example) => example[key])),
    );
  assert.ok(made.length >= 550 && made.some(({ hazard }) => hazard === 'int64'));
});

test('says what is in the way when nothing can be made', () => {
  const input = {
    type: 'object',
    required: ['code'],
    properties: { code: { type: 'string', pattern: '^(?=a)b$' } },
  };
  const corpus = corpusOf(contractOf({ input }), 1);
  assert.deepEqual(corpus.messages, []);
  assert.match(corpus.notes.join(), /"pattern" is in the way at \/code.*"examples"/);
});

test('gives just as many messages as are asked for', () => {
  for (const count of [1, 100, 3000]) assert.equal(someMessages(filter, 1, count).length, count);
});

test('coverage is measured on the messages', () => {
  const { goals, missed } = coverageOf(filter, [messageFromValue({ id: 1, status: 'paid' })]);
  assert.deepEqual(
    goals.find(({ name }) => name === 'enum values'),
    { name: 'enum values', reached: 1, total: 3 },
  );
  assert.ok(missed.includes('/note present') && !missed.includes('/note absent'));
});

test('invalid messages break the input where the stage looks, under ids of their own', () => {
  const invalid = badLines(filter, 1).filter(({ origin }) => origin);
  assert.equal(badLines(filter, 1), badLines(filter, 1));
  assert.ok(invalid.every(({ value }) => !accepts(filter.input, value) && hasWorkFor(filter, value)));
  for (const origin of [
    'nothing at /id',
    'null at /total',
    'a wrong type at /note',
    'a number out of range at /total',
  ])
    assert.ok(
      invalid.some((message) => message.origin === origin),
      origin,
    );
  const ids = invalid.filter(({ origin }) => !origin.endsWith('/id')).map(({ value }) => value.id);
  assert.equal(new Set(ids).size, ids.length);
  assert.ok(messages.every(({ value }) => !ids.includes(value.id)));
});
