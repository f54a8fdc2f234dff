import fc from 'fast-check';
import { loadSchemaValue } from '../../src/contract/schema/load.ts';

// A small world, so that random schemas and values meet often.
const KEYS = ['a', 'b', 'ab', 'c'];
const TEXTS = [
  '',
  'a',
  'b',
  'ab',
  'ba',
  'abc',
  'aaaa',
  '1',
  'a1',
  'é',
  '😀',
  '\n',
  '2020-01-01',
  'a@b.c',
  'a:b',
];
const NUMBERS = [0, 1, -1, 2, 3, 4, 6, 0.5, 1.5, -0.5, 0.25, 0.1, 2 ** 31];
const PATTERNS = [
  '^a',
  'b$',
  '^a*$',
  '^[ab]+$',
  '\\d',
  '^.$',
  '^..$',
  'a|^$',
  '^(?!b)',
  '^(a|b)\\1',
  '^\\w{1,2}$',
  '^[\\w-.]?.$',
];
const TYPES = ['null', 'boolean', 'string', 'number', 'integer', 'array', 'object'];
const SCALARS = [null, true, false, ...TEXTS, ...NUMBERS];

const key = fc.constantFrom(...KEYS);
const keys = fc.uniqueArray(key, { minLength: 1, maxLength: 2 });
const count = fc.integer({ min: 0, max: 3 });
const number = fc.constantFrom(...NUMBERS);
const pattern = fc.constantFrom(...PATTERNS);
const mapOf = (names, values) =>
  fc.dictionary(names, values, { minKeys: 1, maxKeys: 2, noNullPrototype: true });

function valueOfDepth(depth) {
  if (depth === 0) return fc.constantFrom(...SCALARS, [], {});
  const inner = valueOfDepth(depth - 1);
  const object = fc.dictionary(fc.constantFrom(...KEYS, '1', 'zz'), inner, {
    maxKeys: 3,
    noNullPrototype: true,
  });
  return fc.oneof(valueOfDepth(0), fc.array(inner, { maxLength: 4 }), object);
}

const few = [null, 0, 1, 1.5, 'a', 'b', [], {}];
export const VALUES = [
  ...SCALARS,
  ...SCALARS.flatMap((each) => [[each], [each, each], ...KEYS.map((name) => ({ [name]: each }))]),
  ...few.flatMap((a) => few.flatMap((b) => [[a, b], [a, b, a], { a, b }, { a, ab: b }, { b: a, c: b }])),
  ...fc.sample(valueOfDepth(2), { seed: 1, numRuns: 500 }),
  ...fc.sample(valueOfDepth(3), { seed: 2, numRuns: 200 }),
];

const one = (keyword, arbitrary) => arbitrary.map((value) => ({ [keyword]: value }));
const each = (keywords, arbitrary) => keywords.split(' ').map((keyword) => one(keyword, arbitrary));

const PLAIN = [
  ...each('type type type', fc.uniqueArray(fc.constantFrom(...TYPES), { minLength: 1, maxLength: 2 })),
  one('enum', fc.array(valueOfDepth(1), { minLength: 1, maxLength: 3 })),
  one('const', valueOfDepth(1)),
  ...each('minimum maximum exclusiveMinimum exclusiveMaximum', number),
  one('multipleOf', fc.constantFrom(1, 2, 3, 0.5, 0.1, 1.5)),
  ...each('minLength maxLength minItems maxItems minProperties maxProperties', count),
  one('pattern', pattern),
  one('format', fc.constantFrom('date', 'email', 'uri', 'uri-reference', 'int32', 'own')),
  one('uniqueItems', fc.boolean()),
  ...each('required required', keys),
  one('dependentRequired', mapOf(key, keys)),
];

/** `inner` stands for members, and may refer to the root. `same` stands for the value itself, and may not. */
function keywordsOver(inner, same, extra) {
  const list = (of) => fc.array(of, { minLength: 1, maxLength: 3 });
  return [
    ...each('properties properties properties', mapOf(key, inner)),
    one('patternProperties', mapOf(pattern, inner)),
    ...each(`additionalProperties items propertyNames ${extra}`.trim(), inner),
    one('prefixItems', list(inner)),
    fc.record(
      { contains: inner, minContains: count, maxContains: count },
      { requiredKeys: ['contains'], noNullPrototype: true },
    ),
    ...each('allOf anyOf oneOf', list(same)),
    one('not', same),
    fc.record({ if: same, then: same, else: same }, { requiredKeys: ['if'], noNullPrototype: true }),
    one('dependentSchemas', mapOf(key, same)),
  ];
}

export function schemas(depth, extra = '') {
  const merged = (keywords) =>
    fc
      .array(fc.oneof(...keywords), { minLength: 1, maxLength: 3 })
      .map((parts) => Object.assign({}, ...parts));
  if (depth === 0)
    return fc.oneof({ weight: 6, arbitrary: merged(PLAIN) }, { weight: 1, arbitrary: fc.boolean() });
  const same = schemas(depth - 1, extra);
  const inner = fc.oneof(
    { weight: 7, arbitrary: same },
    { weight: 1, arbitrary: fc.constant({ $ref: '#' }) },
  );
  const nested = keywordsOver(inner, same, extra);
  return fc.oneof(
    { weight: 4, arbitrary: merged([...PLAIN, ...nested, ...nested]) },
    { weight: 1, arbitrary: same },
  );
}

const MAPS = ['properties', 'patternProperties', 'dependentSchemas'];
const LISTS = ['allOf', 'anyOf', 'oneOf', 'prefixItems'];
const SINGLES = ['items', 'additionalProperties', 'propertyNames', 'contains', 'not', 'if', 'then', 'else'];

function subschemas(schema) {
  if (typeof schema !== 'object') return [];
  const inner = [
    ...[...MAPS, ...LISTS].flatMap((keyword) => Object.values(schema[keyword] ?? {})),
    ...SINGLES.map((keyword) => schema[keyword]),
  ];
  return [schema, ...inner.flatMap(subschemas)];
}

/** A schema, and the same with a keyword dropped or some added at one place. */
export function neighbours(depth, extra = '') {
  return fc
    .tuple(schemas(depth, extra), fc.nat(), fc.nat(), schemas(1), fc.boolean())
    .map(([schema, at, which, patch, flip]) => {
      const changed = JSON.parse(JSON.stringify(schema));
      const places = subschemas(changed);
      const place = places[at % places.length] ?? {};
      const names = Object.keys(place);
      if (which % 2 === 0) delete place[names[(which / 2) % names.length]];
      else
        Object.assign(
          place,
          patch,
          place.properties && { properties: { ...place.properties, ...patch.properties } },
        );
      return flip ? [changed, schema] : [schema, changed];
    });
}

export const load = (schema) => loadSchemaValue(JSON.parse(JSON.stringify(schema)), { file: 'schema.json' });
