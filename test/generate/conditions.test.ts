import assert from 'node:assert/strict';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { allowedOutputs } from '../../src/contract/allowed-outputs.ts';
import { hasWorkFor } from '../../src/contract/contract.ts';
import { isValidInput } from '../../src/contract/validity.ts';
import { corpusOf } from '../../src/generate/corpus/corpus.ts';
import { contractOf, messageOf } from '../outcomes/written.ts';

const object = (properties) => ({ type: 'object', required: Object.keys(properties), properties });
const holding = (body) => object({ body: { type: 'string', ...body } });
const LATE = holding({ contentSchema: { properties: { delay: { minimum: 15 } } } });

test('"keeps" looks inside a payload, and messages are made on both sides of it', () => {
  const input = holding({ contentEncoding: 'base64', contentSchema: object({ delay: { type: 'integer' } }) });
  const contract = contractOf({ kind: 'filter', input, keeps: LATE });
  const fates = corpusOf(contract, 1).messages.map((message) => {
    const { delay } = JSON.parse(Buffer.from(message.value.body, 'base64'));
    return `${delay >= 15} ${allowedOutputs(contract, message)}`;
  });
  assert.deepEqual([...new Set(fates)].sort(), ['false 0,0', 'true 1,1']);
});

test('"when" looks inside a payload, also under "not", and the input schema still does not', () => {
  const contract = contractOf({ input: LATE, when: { not: LATE } });
  const bodies = ['{"delay":3}', '{"delay":20}', gzipSync('{"delay":20}').toString('base64'), 'no JSON'];
  assert.deepEqual(
    bodies.map((body) => hasWorkFor(contract, { body })),
    [true, false, false, true],
  );
  assert.ok(isValidInput(contract, messageOf({ body: '{"delay":3}' })));
});

test('a field of one branch goes on another only if unknown fields may be sent', () => {
  const record = object({ type: { const: 'record' }, text: { type: 'string' } });
  const hasMixed = (waive) => {
    const input = { oneOf: [record, object({ type: { const: 'state' } })] };
    const when = { properties: { type: { const: 'record' } } };
    const { messages } = corpusOf(contractOf({ input, when, waive }), 1);
    return messages.some(({ value }) => value.type === 'state' && 'text' in value);
  };
  assert.deepEqual([hasMixed({}), hasMixed({ 'unknown-fields': 'rebuilt' })], [true, false]);
});
