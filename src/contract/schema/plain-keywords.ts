import { toDouble } from '../../core/json/number.ts';
import { isNumber, isObject, type Json, type JsonObject, member, members } from '../../core/json/value.ts';
import { booleanRemedy } from '../files/data-file.ts';
import { suggest } from '../files/suggest.ts';
import type { Keywords, TypeName } from './node.ts';
import { admitPattern } from './patterns/pattern.ts';

export type Refuse = (keyword: string, problem: string, remedy: string) => never;

const TYPES = ['null', 'boolean', 'string', 'number', 'integer', 'array', 'object'];
const COUNTS = [
  'minLength',
  'maxLength',
  'minItems',
  'maxItems',
  'minContains',
  'maxContains',
  'minProperties',
  'maxProperties',
] as const;
const TEXTS = ['format', 'contentEncoding', 'contentMediaType', 'title', 'description'] as const;
const BOUNDS = [
  ['minimum', 'exclusiveMinimum'],
  ['maximum', 'exclusiveMaximum'],
] as const;

/** The keywords of one schema that hold no further schema, checked, and in their 2020-12 form. */
export function plainKeywords(schema: JsonObject, refuse: Refuse): Keywords {
  function read<T extends Json>(
    keyword: string,
    fits: (value: Json) => value is T,
    what: string,
  ): T | undefined {
    const value = member(schema, keyword);
    if (value === undefined || fits(value)) return value;
    return refuse(
      keyword,
      `"${keyword}" must be ${what}`,
      (what === 'true or false' && booleanRemedy(value)) || `Make it ${what}, or remove it.`,
    );
  }

  read('nullable', isBoolean, 'true or false');
  const node: Keywords = {
    type: types(schema, refuse),
    enum: read('enum', Array.isArray, 'a list'),
    const: member(schema, 'const'),
    default: member(schema, 'default'),
    examples: Array.isArray(schema.examples) ? schema.examples : undefined,
    multipleOf: read('multipleOf', isPositive, 'a number above 0 and below 1e308'),
    pattern: read('pattern', isText, 'text'),
    uniqueItems: read('uniqueItems', isBoolean, 'true or false'),
    required: read('required', isNames, 'a list of property names, beside "properties"'),
  };
  for (const keyword of COUNTS) {
    const count = read(keyword, isCount, 'a whole number, 0 or more');
    if (count !== undefined) node[keyword] = toDouble(count);
  }
  for (const keyword of TEXTS) {
    const text = schema[keyword];
    if (typeof text === 'string') node[keyword] = text;
  }
  for (const [inclusive, exclusive] of BOUNDS) {
    const flag = schema[exclusive];
    if (typeof flag !== 'boolean') node[exclusive] = read(exclusive, isNumber, 'a number');
    node[flag === true ? exclusive : inclusive] = read(inclusive, isNumber, 'a number');
  }
  const dependencies = [
    ...members(schema.dependencies).filter(([, names]) => Array.isArray(names)),
    ...members(read('dependentRequired', isObject, 'an object')),
  ];
  if (!dependencies.every((entry): entry is [string, string[]] => isNames(entry[1]))) {
    return refuse(
      'dependentRequired',
      'a dependency must be a list of property names',
      'Make each a list of names.',
    );
  }
  if (dependencies.length > 0) node.dependentRequired = Object.fromEntries(dependencies);
  if (node.pattern !== undefined) admitPattern(node.pattern, (...why) => refuse('pattern', ...why));
  for (const [source] of members(schema.patternProperties))
    admitPattern(source, (...why) => refuse('patternProperties', ...why));
  return Object.fromEntries(Object.entries(node).filter(([, value]) => value !== undefined));
}

function types(schema: JsonObject, refuse: Refuse): TypeName[] | undefined {
  if (schema.type === undefined) return undefined;
  // In YAML, an unquoted null in a list of types can only mean the type.
  const names = (Array.isArray(schema.type) ? schema.type : [schema.type]).map(String);
  const unknown = names.find((name) => !TYPES.includes(name));
  if (unknown !== undefined)
    refuse('type', `"${unknown}" is not a JSON Schema type`, suggest(unknown, TYPES));
  return [...new Set(schema.nullable === true ? [...names, 'null'] : names)] as TypeName[];
}

const isText = (value: Json): value is string => typeof value === 'string';
const isBoolean = (value: Json): value is boolean => typeof value === 'boolean';
const isNames = (value: Json): value is string[] => Array.isArray(value) && value.every(isText);
const isPositive = (value: Json): value is number =>
  isNumber(value) && toDouble(value) > 0 && toDouble(value) < 1e308;
const isCount = (value: Json): value is number =>
  isNumber(value) && Number.isInteger(toDouble(value)) && toDouble(value) >= 0;
