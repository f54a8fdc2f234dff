import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { FORMAT_CHECKS } from '../../src/contract/schema/formats.ts';
import { accepts } from '../../src/contract/schema/validator.ts';
import { fromNative } from '../../src/core/json/native.ts';
import { canonical, stringifyJson } from '../../src/core/json/stringify.ts';
import { hazardsWithin } from '../../src/generate/corpus/hazards.ts';
import { fits } from '../../src/generate/values/fits.ts';
import { sampleValue } from '../../src/generate/values/sample.ts';
import { generateValue } from '../../src/generate/values/value.ts';
import { ORDER, schemaOf } from './contracts.ts';

const SEEDS = [...Array(12).keys()];
const text = (rules: object) => ({ type: 'string', ...rules });
const list = (rules: object) => ({ type: 'array', ...rules });
const object = (rules: object) => ({ type: 'object', ...rules });

const SOLVABLE = {
  'a tree': { required: ['kids'], type: 'object', properties: { kids: list({ items: { $ref: '#' } }) } },
  'recursion in the first branch': {
    anyOf: [
      object({ required: ['a', 'b'], properties: { a: { $ref: '#' }, b: { $ref: '#' } } }),
      { const: 1 },
    ],
  },
  'overlapping branches': object({
    oneOf: [{ required: ['a'] }, { required: ['a', 'b'] }, { required: ['c'] }],
  }),
  'a condition': object({
    required: ['kind'],
    properties: { kind: { enum: ['a', 'b'] } },
    if: { properties: { kind: { const: 'a' } } },
    then: { required: ['x'] },
    else: { required: ['y'] },
  }),
  dependencies: object({
    required: ['a'],
    dependentRequired: { a: ['b'] },
    dependentSchemas: { b: { required: ['c'] } },
  }),
  'a backreference': text({ pattern: '^([a-f]{3})-\\1$' }),
  lookaheads: text({ pattern: '^(?=.*\\d)(?=.*[A-Z]).{8,}$' }),
  'a pattern and a length': text({ pattern: '^(ab|c)+\\d$', minLength: 40, maxLength: 41 }),
  'a pattern and a format': text({ pattern: '\\.png$', format: 'uri' }),
  'a Unicode class': text({ pattern: '^\\p{Script=Greek}+$' }),
  'two steps': {
    type: 'number',
    allOf: [{ multipleOf: 0.04 }, { multipleOf: 0.06 }],
    exclusiveMinimum: 0,
    maximum: 0.3,
  },
  'a narrow range': { type: 'number', exclusiveMinimum: 0.001, exclusiveMaximum: 0.0011 },
  'one fraction': { type: 'number', minimum: 0.12345, maximum: 0.12345 },
  'a range past 2^53': { type: 'integer', exclusiveMinimum: 2n ** 60n, maximum: 2n ** 60n + 1n },
  'a negative range': { type: 'integer', minimum: -5, exclusiveMaximum: -2 },
  'a closed map': object({
    minProperties: 3,
    patternProperties: { '^x-': { type: 'integer' } },
    additionalProperties: false,
  }),
  'named keys': object({ minProperties: 2, propertyNames: { enum: ['a', 'b'] } }),
  'a tuple': list({ prefixItems: [{ type: 'integer' }, text({})], items: false, minItems: 2 }),
  contains: list({ items: { type: 'integer' }, contains: { minimum: 1e6 }, minContains: 2, maxContains: 2 }),
  'unique items': list({ items: { enum: [1, 2, 3, 4, 5] }, uniqueItems: true, minItems: 5 }),
  ...Object.fromEntries(
    Object.entries(FORMAT_CHECKS).map(([format, rule]) => [
      `the format ${format}`,
      { type: rule.type ?? 'string', format },
    ]),
  ),
};

for (const [name, written] of Object.entries(SOLVABLE)) {
  test(`makes a value for ${name}, on every seed`, () => {
    const schema = schemaOf(written);
    for (const seed of SEEDS) {
      const { value, obstacle } = generateValue(schema, seed);
      assert.equal(obstacle, undefined);
      assert.ok(accepts(schema, value), stringifyJson(value));
    }
  });
}

test('finds what one schema allows and another refuses', () => {
  const before = object({ properties: { tags: list({ items: text({ maxLength: 9 }) }) } });
  const after = object({ properties: { tags: list({ items: text({ maxLength: 8 }) }) } });
  const { value } = generateValue({ allOf: [schemaOf(before), { not: schemaOf(after) }] }, 1);
  assert.equal(value.tags[0].length, 9);
});

test('a payload decodes, and fits its schema', () => {
  const schema = schemaOf(
    text({ contentEncoding: 'base64', contentMediaType: 'application/json', contentSchema: ORDER }),
  );
  for (const seed of SEEDS)
    assert.ok(
      accepts(
        schemaOf(ORDER),
        JSON.parse(Buffer.from(generateValue(schema, seed).value, 'base64').toString()),
      ),
    );
});

test('names the keyword and the place in the way, and falls back on examples', () => {
  const code = text({ pattern: '^(?=a)b$' });
  const schema = schemaOf(object({ required: ['code'], properties: { code } }));
  assert.deepEqual(generateValue(schema, 1), { obstacle: { keyword: 'pattern', path: ['code'] } });
  assert.throws(() => sampleValue(schema, 1), /"pattern" is in the way at \/code\n.*examples/);
  const image = text({ contentEncoding: 'base64', contentMediaType: 'image/png' });
  assert.equal(generateValue(schemaOf(image), 1).obstacle?.keyword, 'contentMediaType');
  assert.equal(generateValue(schemaOf({ ...image, examples: ['iVBORw=='] }), 1).value, 'iVBORw==');
});

test('samples are full, tame, repeatable, and differ by seed', () => {
  const schema = schemaOf({
    ...ORDER,
    properties: { ...ORDER.properties, lines: list({ items: text({}), maxItems: 1 }) },
  });
  const samples = SEEDS.map((seed) => sampleValue(schema, seed));
  for (const sample of samples) {
    assert.deepEqual(Object.keys(sample), Object.keys(ORDER.properties));
    assert.deepEqual(hazardsWithin(sample), []);
  }
  assert.equal(new Set(samples.map((sample) => canonical(sample))).size, SEEDS.length);
  assert.deepEqual(sampleValue(schema, 3), samples[3]);
});

const key = fc.constantFrom('a', 'b');
const small = fc.integer({ min: 0, max: 3 });
const { schema: schemas } = fc.letrec((tie) => ({
  schema: fc.oneof(
    { maxDepth: 3 },
    fc.record(
      {
        type: fc.constantFrom('string', 'integer', 'number', 'object', 'array', 'null'),
        minimum: small,
        exclusiveMaximum: small,
        maxLength: small,
        minItems: small,
        required: fc.uniqueArray(key),
      },
      { requiredKeys: [] },
    ),
    fc.record({ enum: fc.constant([1, 'a', null]) }),
    fc.record({ properties: fc.dictionary(key, tie('schema')), additionalProperties: fc.boolean() }),
    fc.record({ if: tie('schema'), then: tie('schema'), else: tie('schema') }),
    // With `minItems`, since ajv lets an empty array pass `contains` after a neighbour that passed it.
    fc.record({ contains: tie('schema'), minItems: fc.constant(1) }),
    ...['not', 'items'].map((keyword) => fc.record({ [keyword]: tie('schema') })),
    ...['allOf', 'anyOf', 'oneOf'].map((keyword) =>
      fc.record({ [keyword]: fc.tuple(tie('schema'), tie('schema')) }),
    ),
  ),
}));
const { value: values } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 2 },
    fc.constantFrom(0, 1, 2.5, 'a', 'long', null, true),
    fc.array(tie('value'), { maxLength: 3 }),
    fc.dictionary(key, tie('value')),
  ),
}));

test('the search judges values as the validator does, and finds one wherever chance does', () => {
  fc.assert(
    fc.property(schemas, fc.array(values, { minLength: 10 }), (written, tried) => {
      const schema = schemaOf(written);
      const candidates = tried.map(fromNative);
      for (const value of candidates) assert.equal(fits(schema, value), accepts(schema, value));
      if (candidates.some((value) => accepts(schema, value)))
        assert.equal(generateValue(schema, 1).obstacle, undefined);
    }),
    { seed: 1, numRuns: 200 },
  );
});
