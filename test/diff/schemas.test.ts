import assert from 'node:assert/strict';
import { createRequire } from 'node:module';
import { test } from 'node:test';
import { loadSchemaValue } from '../../src/contract/schema/load.ts';
import { parseJson } from '../../src/core/json/parse.ts';
import { inclusionOf } from '../../src/tools/diff/schemas/inclusion.ts';

/** Text is taken as JSON, for numbers that JavaScript would round. */
const load = (schema) =>
  loadSchemaValue(parseJson(typeof schema === 'string' ? schema : JSON.stringify(schema)), {
    file: 'schema.json',
  });
const diff = (old, next, options) => inclusionOf(load(old), load(next), options);
const text = (more = {}) => ({ type: 'string', ...more });
const integer = (more = {}) => ({ type: 'integer', ...more });
const array = (more = {}) => ({ type: 'array', ...more });
const object = (properties, more = {}) => ({ type: 'object', properties, ...more });
const closed = (properties, more = {}) => object(properties, { additionalProperties: false, ...more });
const tagged = (tag, more = {}) => object({ kind: { const: tag }, ...more }, { required: ['kind'] });
const tree = (leaf) => object({ leaf, children: array({ items: { $ref: '#' } }) });

/** The narrower schema, the wider one, and the witness that the wider allows more. */
const WIDENINGS = {
  'integer to number': [integer(), { type: 'number' }, '0.5'],
  'an enum': [{ enum: ['a', 'b'] }, { enum: ['b', 'c', 'a'] }, '"c"'],
  'a const': [{ const: { a: [1] } }, { enum: [{ a: [1] }, { a: [2] }] }, '{"a":[2]}'],
  'a range of integers to an enum': [{ enum: [1, 2] }, integer({ minimum: 1, maximum: 3 }), '3'],
  'an open bound': [{ type: 'number', exclusiveMinimum: 0 }, { type: 'number', minimum: 0 }, '0'],
  'a bound past 2^53': [
    '{"type":"integer","maximum":9007199254740992}',
    '{"type":"integer","maximum":9007199254740993}',
    '9007199254740993',
  ],
  'a decimal step': [{ multipleOf: 0.3 }, { multipleOf: 0.1 }, '0.1'],
  int32: [integer({ format: 'int32', minimum: 0 }), integer({ minimum: 0 }), '2147483648'],
  'a length': [text({ maxLength: 2 }), text({ maxLength: 3 }), '"aaa"'],
  'a pattern': [text({ pattern: '^[a-f]{2}$' }), text({ pattern: '^[a-z]{2}$' }), '"ag"'],
  'a Unicode property': [text({ pattern: '^[a-zA-Z]$' }), text({ pattern: '^\\p{L}$' }), '"é"'],
  'a pattern to a length': [text({ pattern: '^\\d{3}$' }), text({ maxLength: 3 }), '"a"'],
  'a format': [text({ format: 'uri' }), text({ format: 'uri-reference' })],
  'a format to a pattern': [text({ format: 'date' }), text({ pattern: '^\\d{4}-' })],
  'a length under a format': [text({ format: 'date-time', maxLength: 24 }), text({ format: 'date-time' })],
  'a required field': [object({}, { required: ['a'] }), object({}), '{}'],
  'a closed object': [closed({ a: text() }), closed({ a: text(), b: text() }), '{"b":"a"}'],
  'keys by pattern': [
    closed({}, { patternProperties: { '^x-a': text() } }),
    closed({}, { patternProperties: { '^x-': text() } }),
    '{"x-":"a"}',
  ],
  'field names': [
    object({}, { propertyNames: { maxLength: 1 } }),
    object({}, { propertyNames: { maxLength: 2 } }),
    '{"aa":"a"}',
  ],
  'a dependency': [object({}, { dependentRequired: { a: ['b'] } }), object({}), '{"a":"a"}'],
  'a tuple': [array({ prefixItems: [text()], items: false }), array({ items: text() }), '["a","a"]'],
  'unique items': [array({ uniqueItems: true }), array(), '["a","a"]'],
  contains: [array({ contains: integer(), minContains: 2 }), array({ contains: { type: 'number' } })],
  'a union': [
    { oneOf: [tagged('a'), tagged('b')] },
    { oneOf: [tagged('c'), tagged('b'), tagged('a')] },
    '{"kind":"c"}',
  ],
  'oneOf to anyOf': [
    { oneOf: [integer(), { type: 'number' }] },
    { anyOf: [integer(), { type: 'number' }] },
    '0',
  ],
  not: [text({ not: { enum: ['a', 'b'] } }), text({ not: { const: 'a' } }), '"b"'],
  'a condition': [object({}, { if: tagged('a'), then: { required: ['b'] } }), object({}), '{"kind":"a"}'],
  unevaluatedProperties: [
    { allOf: [object({ a: text() })], unevaluatedProperties: false },
    closed({ a: text(), b: text() }),
    '{"b":"a"}',
  ],
  'a recursive schema': [tree(integer()), tree({ type: 'number' }), '{"leaf":0.5}'],
};

for (const [name, [narrow, wide, witness]] of Object.entries(WIDENINGS)) {
  test(`${name}: widening is proved, and narrowing has a witness`, () => {
    assert.deepEqual(diff(narrow, wide), { verdict: 'compatible', breaks: [], assumptions: [] });
    const { verdict, breaks } = diff(wide, narrow);
    assert.equal(verdict, 'breaking');
    if (witness) assert.equal(breaks[0].witness, witness);
  });
}

test('the same values, written another way, are compatible both ways', () => {
  const pairs = [
    [integer({ exclusiveMinimum: 0 }), { type: 'number', multipleOf: 1, minimum: 0.5 }],
    [{ type: ['string', 'null'] }, { oneOf: [{ type: 'null' }, text()] }],
    [text({ pattern: '^(a|b)c?$' }), { enum: ['a', 'b', 'ac', 'bc'] }],
    [tree(text()), object({ leaf: text(), children: array({ items: tree(text()) }) })],
    [object({ kind: { enum: ['a', 'b'] } }, { required: ['kind'] }), { oneOf: [tagged('a'), tagged('b')] }],
  ];
  for (const [left, right] of pairs)
    assert.deepEqual([diff(left, right).verdict, diff(right, left).verdict], ['compatible', 'compatible']);
});

test('every distinct change is listed, at its pointer and in plain words', () => {
  const user = (age) => object({ age });
  const old = object({
    lang: { enum: ['en', 'de', 'fr'] },
    users: array({ items: user(integer({ maximum: 150 })) }),
  });
  const next = object(
    { id: text(), lang: { enum: ['en'] }, users: array({ items: user(integer({ maximum: 99 })) }) },
    { required: ['id'] },
  );
  assert.deepEqual(
    diff(old, next).breaks.map(({ pointer, words }) => `${pointer} ${words}`),
    [
      '/id NEW requires it; OLD allows it to be missing.',
      '/lang NEW refuses "de", "fr", which OLD allows.',
      '/users/*/age NEW needs it to be at most 99; OLD has 150.',
    ],
  );
});

test('a change inside one branch is told at its field', () => {
  const union = (size) => ({ oneOf: [tagged('a', { size: text() }), tagged('b', { size })] });
  const { breaks } = diff(union(text()), union(integer()));
  assert.deepEqual(
    breaks.map(({ pointer, witness }) => [pointer, witness]),
    [['/size', '{"kind":"b","size":"a"}']],
  );
});

test('a new optional field in an open object rests on an assumption, which strict drops', () => {
  const [old, next] = [
    object({ a: array({ items: object({}) }) }),
    object({ a: array({ items: object({ b: integer() }) }) }),
  ];
  const { verdict, assumptions } = diff(old, next);
  assert.deepEqual([verdict, assumptions.map(({ pointer }) => pointer)], ['compatible', ['/a/*/b']]);
  assert.equal(diff(old, next, { strict: true }).breaks[0].witness, '{"a":[{"b":"a"}]}');
});

test('a field may be new to one branch and known in another', () => {
  const union = (more) => ({ oneOf: [tagged('a', { size: text() }), tagged('b', more)] });
  assert.equal(diff(union({}), union({ size: integer() })).verdict, 'compatible');
});

test('nothing is assumed of a field that OLD spoke of, or that NEW bans', () => {
  const next = object({ b: integer() });
  for (const more of [
    { required: ['b'] },
    { additionalProperties: text() },
    { patternProperties: { b: {} } },
    { properties: { b: {} } },
  ])
    assert.equal(diff(object({}, more), next).verdict, 'breaking');
  assert.equal(diff(object({}), object({ b: false })).verdict, 'breaking');
});

test('what cannot be decided is unknown, with the keyword and the place', () => {
  const obstacle = (old, next) => {
    const { verdict, obstacle } = diff(object({ a: old }), object({ a: next }));
    return [verdict, obstacle?.keyword, obstacle?.pointer];
  };
  assert.deepEqual(obstacle(text({ pattern: '^(.)\\1$' }), text({ pattern: '^(.)\\1' })), [
    'unknown',
    'pattern',
    '/a',
  ]);
  assert.deepEqual(obstacle(text(), text({ contentSchema: integer() })), ['unknown', 'contentSchema', '/a']);
  for (const [keyword, was, is] of [
    ['contentEncoding', 'base64', 'base32'],
    ['contentMediaType', 'image/png', 'image/gif'],
  ]) {
    const [old, next] = [text({ [keyword]: was }), text({ [keyword]: is })];
    assert.deepEqual(obstacle(old, next), ['unknown', keyword, '/a']);
    assert.deepEqual(obstacle(text(), next), ['unknown', keyword, '/a']);
    assert.equal(diff({ ...old, minLength: 4 }, old).verdict, 'compatible');
    assert.equal(diff(old, text()).verdict, 'compatible');
  }
});

test("a change to a definition that all of GitHub's events share is decided", () => {
  const old = createRequire(import.meta.url)('@octokit/webhooks-schemas');
  const next = structuredClone(old);
  next.definitions.user.properties.pronouns = text();
  const event = (schema) => ({ $ref: '#/definitions/issues_event', definitions: schema.definitions });
  assert.equal(diff(event(old), event(next)).verdict, 'compatible');
  assert.match(diff(event(next), event(old)).breaks[0].pointer, /\/pronouns$/);
});

test("a field that the schema's own examples hold is not assumed to be absent", () => {
  const next = object({ list: array({ items: object({ lang: text() }) }) });
  const old = (top, item) => object({ list: array({ items: object({}, item) }) }, top);
  assert.equal(diff(old({ examples: [{ list: [{ lang: 5 }] }] }), next).verdict, 'breaking');
  assert.equal(diff(old({}, { examples: [{ lang: 5 }] }), next).verdict, 'breaking');
  assert.equal(diff(old({ examples: [{ lang: 5, list: [{}] }] }), next).verdict, 'compatible');
  assert.equal(diff({ examples: [{ lang: 5 }] }, { properties: { lang: text() } }).verdict, 'breaking');
  const deep = { examples: [{ children: [{ children: [{ lang: 5 }] }] }] };
  const grown = object({ ...tree(text()).properties, lang: text() });
  assert.equal(diff({ ...tree(text()), ...deep }, grown).verdict, 'breaking');
});
