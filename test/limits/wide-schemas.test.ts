// A schema with thousands of properties, branches or values gets the right answer.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { loadSchemaValue } from '../../src/contract/schema/load.ts';
import { accepts, violation } from '../../src/contract/schema/validator.ts';
import { fits } from '../../src/generate/values/fits.ts';
import { inclusionOf } from '../../src/tools/diff/schemas/inclusion.ts';
import { inferSchema } from '../../src/tools/init/infer-schema.ts';

const load = (schema) => loadSchemaValue(schema, { file: 's.json', line: 1 });
const NAMES = Array.from({ length: 2500 }, (_, at) => `f${at}`);
const each = (value, names = NAMES) => Object.fromEntries(names.map((name) => [name, value]));
const [TEXT, FULL] = [{ type: 'string' }, each('x')];
const constants = NAMES.map((name) => ({ const: name }));

/** A schema, a value that fits it, and values that do not. */
const CASES = {
  properties: [{ properties: each(TEXT), additionalProperties: false }, FULL, { f2499: 1 }, { other: 'x' }],
  unevaluatedProperties: [{ properties: each(TEXT), unevaluatedProperties: false }, FULL, { other: 'x' }],
  required: [{ required: NAMES }, FULL, { f0: 'x' }],
  dependentRequired: [{ dependentRequired: each(['a']) }, { f2499: 1, a: 1 }, { f2499: 1 }],
  'one long dependency': [{ dependentRequired: { f0: NAMES } }, FULL, { f0: 'x' }],
  prefixItems: [{ prefixItems: constants, items: false }, NAMES, NAMES.with(2499, 'x'), [...NAMES, 'x']],
  enum: [{ enum: NAMES }, 'f2499', 'x'],
  anyOf: [{ anyOf: constants }, 'f2499', 'x'],
  oneOf: [{ oneOf: [...constants, constants[0], { const: 1 }, { const: 1 }] }, 'f2499', 'x', 'f0', 1],
  allOf: [{ allOf: constants.map((not) => ({ not })) }, 'x', 'f2499'],
};

for (const [name, [written, fitting, ...misfits]] of Object.entries(CASES)) {
  test(`${name}, 2,500 wide`, () => {
    const schema = load(written);
    assert.equal(violation(schema, fitting), undefined);
    for (const judge of [accepts, fits])
      assert.deepEqual(
        [fitting, ...misfits].filter((value) => judge(schema, value)),
        [fitting],
      );
  });
}

test('patternProperties is judged while it is wide, and refused past its limit', () => {
  const schema = load({ patternProperties: each(TEXT, NAMES.slice(-150)), additionalProperties: false });
  assert.deepEqual(
    [{ f2499: 'x' }, { f2499: 1 }, { other: 'x' }].map((value) => accepts(schema, value)),
    [true, false, false],
  );
  assert.throws(() => load({ patternProperties: each(TEXT) }), /s\.json:1: .* limit of 1000/);
});

test('diff sees a branch that is lost, or that comes to overlap, in a large union', () => {
  const tagged = (name) => ({ type: 'object', required: ['t'], properties: { t: { const: name } } });
  for (const branchOf of [tagged, (name) => ({ const: name })]) {
    const names = NAMES.slice(0, 40);
    const union = (list) => load({ oneOf: list.map(branchOf) });
    assert.deepEqual(
      [[...names, 'new'], names.slice(1), [...names, 'f7']].map(
        (list) => inclusionOf(union(names), union(list)).verdict,
      ),
      ['compatible', 'breaking', 'breaking'],
    );
  }
});

test('init drafts a schema that loads, however wide the traffic is', () => {
  const message = Object.fromEntries(Array.from({ length: 20_001 }, (_, at) => [`f${at}`, 'x']));
  const schema = load(inferSchema([message]));
  assert.deepEqual([accepts(schema, message), accepts(schema, { f0: 1 })], [true, false]);
});

test('a violation in a wide object has its place', () => {
  assert.deepEqual(violation(load(CASES.properties[0]), { f2499: 1 }).path, ['f2499']);
});

test('what one message had evaluated does not count for the next', () => {
  const schema = load({
    $ref: '#/$defs/base',
    $defs: { base: { properties: { a: true } } },
    anyOf: [{ properties: { b: TEXT } }, {}],
    unevaluatedProperties: false,
  });
  assert.deepEqual([accepts(schema, { b: 'x' }), accepts(schema, { b: 1 })], [true, false]);
});
