import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { loadSchemaFile } from '../../src/contract/schema/load.ts';
import { accepts, violation } from '../../src/contract/schema/validator.ts';
import { parseJson } from '../../src/core/json/parse.ts';
import { formatPointer } from '../../src/core/json/pointer.ts';
import { project } from '../support/cli.ts';

const draft = (name) =>
  `"$schema": "${name.length === 1 ? `https://json-schema.org/draft-0${name}/schema#` : `http://json-schema.org/draft/${name}/schema`}"`;

/** Each case: the files (or one schema), a value that fits, and one that does not. */
const cases = {
  'a maximum past 2^53': ['{"maximum": 9007199254740992}', '9007199254740992', '9007199254740993'],
  'the same, in a property': [
    '{"properties": {"a": {"items": {"maximum": 9223372036854775807}}}}',
    '{"a":[9223372036854775807]}',
    '{"a":[9223372036854775808]}',
  ],
  'a const past 2^53': ['{"const": 9007199254740993}', '9007199254740993', '9007199254740992'],
  'an enum past 2^53, in YAML': [
    { 's.yaml': 'enum: [9007199254740993, { constructor: 1 }]' },
    '{"constructor":1}',
    '9007199254740992',
  ],
  'unique items past 2^53': [
    '{"uniqueItems": true}',
    '[9007199254740992,9007199254740993]',
    '[{"a":1,"b":2},{"b":2,"a":1.0}]',
  ],
  'an empty array after one that contains': [
    '{"items": {"contains": {"type": "integer"}}}',
    '[[0],[1]]',
    '[[0],[]]',
  ],
  'a union beside patternProperties': [
    '{"patternProperties": {"^a": {"type": "string"}}, "oneOf": [{"required": ["z"], "additionalProperties": {"type": "null"}}, {}]}',
    '{"a":"x"}',
    '{"a":1}',
  ],
  'prices in cents': ['{"multipleOf": 0.01}', '19.99', '19.995'],
  'a required name that every object inherits': ['{"required": ["constructor"]}', '{"constructor":1}', '{}'],
  'a property named __proto__': [
    '{"properties": {"__proto__": {"type": "string"}}}',
    '{"__proto__":"a"}',
    '{"__proto__":1}',
  ],
  'an unevaluated name that every object inherits, beside a reference': [
    '{"$ref": "#/$defs/a", "unevaluatedProperties": false, "$defs": {"a": {"properties": {"a": true}}}}',
    '{"a":1}',
    '{"constructor":1}',
  ],
  'the same, beside a union': [
    '{"anyOf": [{"properties": {"a": true}}, {"required": ["b"]}], "unevaluatedProperties": false}',
    '{"a":1}',
    '{"toString":1}',
  ],
  'the same, beside a pattern': [
    '{"patternProperties": {"^_": true}, "unevaluatedProperties": false}',
    '{"__proto__":1}',
    '{"valueOf":1}',
  ],
  'a pattern beside a condition that evaluates nothing': [
    '{"if": {"minProperties": 2, "properties": {"w": true}}, "patternProperties": {"^a": true}, "unevaluatedProperties": false}',
    '{"a":1}',
    '{"b":1}',
  ],
  'a property that only an earlier item has evaluated': [
    '{"items": {"oneOf": [{"properties": {"t": {"type": "string"}}, "required": ["t"]}, {"properties": {"a": true}, "required": ["a"]}], "unevaluatedProperties": false}}',
    '[{"t":"x"},{"a":1}]',
    '[{"t":"x"},{"a":1,"t":1}]',
  ],
  'draft 4 bounds': [`{${draft('4')}, "minimum": 1, "exclusiveMinimum": true}`, '2', '1'],
  'draft 7 tuples': [
    `{${draft('7')}, "items": [{"type": "string"}], "additionalItems": false}`,
    '["a"]',
    '["a",1]',
  ],
  'draft 7 ignores what stands beside $ref': [
    `{${draft('7')}, "definitions": {"a": {"type": "integer"}}, "items": {"$ref": "#/definitions/a", "maximum": 1}}`,
    '[2]',
    '["a"]',
  ],
  '2020-12 does not': [
    `{${draft('2020-12')}, "$defs": {"a": {"type": "integer"}}, "items": {"$ref": "#/$defs/a", "maximum": 1}}`,
    '[1]',
    '[2]',
  ],
  'unevaluated properties, through if with no then': [
    `{${draft('2019-09')}, "if": {"properties": {"a": {"const": 1}}}, "unevaluatedProperties": false}`,
    '{"a":1}',
    '{"a":2}',
  ],
  "Snowplow's meta-schema": [
    '{"$schema": "http://iglucentral.com/schemas/com.snowplowanalytics.self-desc/schema/jsonschema/1-0-0#", "self": {"name": "x"}, "type": "object"}',
    '{}',
    '1',
  ],
  'unknown keywords and formats': [
    '{"type": "string", "format": "colour", "x-owner": {"type": 7}}',
    '"a"',
    '1',
  ],
  'known formats': ['{"format": "date-time"}', '"2026-01-01T00:00:00Z"', '"yesterday"'],
  "OpenAPI's nullable": ['{"type": "string", "nullable": true}', 'null', '1'],
  'a pattern that Unicode mode refuses': ['{"pattern": "^[\\\\w-.]+\\\\:$"}', '"a-b:"', '"a b:"'],
  'a stray id, above a reference from the top of the file': [
    '{"items": {"id": "item", "items": {"$ref": "#/definitions/n"}}, "definitions": {"n": {"type": "null"}}}',
    '[[null]]',
    '[[1]]',
  ],
  'an $id whose own definitions come first': [
    '{"items": {"$id": "item", "$ref": "#/$defs/n", "$defs": {"n": {"type": "null"}}}, "$defs": {"n": true}}',
    '[null]',
    '[1]',
  ],
  recursion: [
    '{"required": ["v"], "properties": {"next": {"$ref": "#"}}}',
    '{"v":1,"next":{"v":2}}',
    '{"v":1,"next":{}}',
  ],
  'a sibling file, whatever the $id says': [
    {
      's.json': '{"$id": "https://x.example/s.json", "$ref": "sub/t.yaml#/a"}',
      'sub/t.yaml': 'a: { type: string }',
    },
    '"a"',
    '1',
  ],
  'a sibling by its $id': [
    {
      's.json': '{"$ref": "urn:example:t"}',
      'other.json': '{"$id": "urn:example:t", "type": "string"}',
      'junk.json': '{',
    },
    '"a"',
    '1',
  ],
  'a mapped folder': [
    { 's.json': '{"$ref": "https://mapped.example/v1/t"}', 'copy/v1/t.json': '{"type": "string"}' },
    '"a"',
    '1',
  ],
  'a pointer into an OpenAPI file': [
    {
      's.yaml#/components/schemas/A':
        'openapi: 3.0.0\ncomponents:\n  schemas:\n    A: { nullable: true, allOf: [{ $ref: "#/components/schemas/B" }] }\n    B: { type: string }',
    },
    'null',
    '1',
  ],
};

for (const [name, [given, fits, misfits]] of Object.entries(cases)) {
  test(name, () => {
    const files = Object.entries(typeof given === 'string' ? { 's.json': given } : given);
    const folder = project(Object.fromEntries(files.map(([address, text]) => [address.split('#')[0], text])));
    const schema = loadSchemaFile(files[0][0], folder, {
      folders: { 'https://mapped.example/': join(folder, 'copy') },
    });
    assert.deepEqual([accepts(schema, parseJson(fits)), accepts(schema, parseJson(misfits))], [true, false]);
  });
}

test('an excused place hides no violation elsewhere', () => {
  const schema = { properties: { a: { type: ['string'] }, b: { type: ['string'] } } };
  assert.equal(violation(schema, { a: 1, b: 'x' }, [['a']]), undefined);
  assert.equal(formatPointer(violation(schema, { a: 1, b: 1 }, [['a']]).path), '/b');
});
