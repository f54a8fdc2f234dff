import { rivalsOf } from '../../../contract/schema/branch-index.ts';
import { holding, not } from '../../../contract/schema/compose.ts';
import type { Keywords, SchemaNode } from '../../../contract/schema/node.ts';
import { memoByKey } from '../../../core/json/memo.ts';
import { isObject, type Json, typeOf } from '../../../core/json/value.ts';
import { obviouslyDisjoint } from './disjoint.ts';
import { allowsKind, type Rule, type RuleKind, unevaluatedAs } from './rules.ts';

/** A schema, extended with constraints that JSON Schema can express only through `not`. */
export interface Demand extends Keywords {
  /** One keyword that the value must break. */
  breaks?: Keywords;
  someKey?: { name: SchemaNode; value: SchemaNode };
  someItem?: { from: number; value: SchemaNode };
}

const OPPOSITES = {
  minimum: 'exclusiveMaximum',
  maximum: 'exclusiveMinimum',
  exclusiveMinimum: 'maximum',
  exclusiveMaximum: 'minimum',
} as const;
const INTEGER: Keywords = { multipleOf: 1 };
const NUMBER_FORMATS = new Map<string | undefined, Keywords>([
  ['int32', { multipleOf: 1, minimum: -(2 ** 31), maximum: 2 ** 31 - 1 }],
  ['int64', INTEGER],
]);

/** The constraints that the validator puts on a number with this format. */
export function numberFormat(format: string | undefined): Keywords | undefined {
  return NUMBER_FORMATS.get(format);
}

const listed = memoByKey(list);

/**
 * The negation of a rule: every value of this kind that breaks it meets one of these demands. Proofs need the list
 * to be complete, so the generator's ways to break a schema, which reach only some such values, cannot be reused.
 */
export function breachesOf(rule: Rule, kind: RuleKind): (Demand | boolean)[] {
  return rule.about && rule.about !== kind ? [] : listed(rule, kind);
}

function list({ keyword, schema }: Rule, kind: RuleKind): (Demand | boolean)[] {
  switch (keyword) {
    case 'type':
      if (!allowsKind(schema, kind)) return [true];
      return kind === 'number' && !schema.type?.includes('number') ? [{ breaks: INTEGER }] : [];
    case 'const':
    case 'enum': {
      const values = (schema.enum ?? [schema.const as Json]).filter((value) => typeOf(value) === kind);
      if (kind === 'object' || kind === 'array') return [{ allOf: values.map(spelledOut).map(not) }];
      return [{ breaks: { enum: values } }];
    }
    case 'format':
      if (kind === 'number') return [not(numberFormat(schema.format) ?? true)];
      return kind === 'string' ? [{ breaks: schema }] : [];
    case 'pattern':
    case 'numberPattern':
    case 'multipleOf':
    case 'contentEncoding':
    case 'contentMediaType':
    case 'contentSchema':
      return [{ breaks: schema }];
    case 'minimum':
    case 'maximum':
    case 'exclusiveMinimum':
    case 'exclusiveMaximum':
      return [{ [OPPOSITES[keyword]]: schema[keyword] }];
    case 'minLength':
    case 'minItems':
    case 'minProperties':
      return [{ [keyword.replace('min', 'max')]: (schema[keyword] ?? 0) - 1 }];
    case 'maxLength':
    case 'maxItems':
    case 'maxProperties':
      return [{ [keyword.replace('max', 'min')]: (schema[keyword] ?? 0) + 1 }];
    case 'unevaluatedItems':
    case 'unevaluatedProperties':
      return [not(unevaluatedAs('tighter', schema, keyword))];
    default:
      return ofStructure(keyword, schema) ?? ofLogic(keyword, schema, kind);
  }
}

function ofStructure(keyword: keyof Keywords, schema: Keywords): Demand[] | undefined {
  const { properties = {}, patternProperties = {}, prefixItems = [] } = schema;
  switch (keyword) {
    case 'required':
      return schema.required?.map((key) => ({ properties: { [key]: false } }));
    case 'properties':
      return Object.entries(properties).map(([key, value]) => holding(key, not(value)));
    case 'patternProperties':
      return Object.entries(patternProperties).map(([pattern, value]) => ({
        someKey: { name: { pattern }, value: not(value) },
      }));
    case 'additionalProperties': {
      const taken = [
        { enum: Object.keys(properties) },
        ...Object.keys(patternProperties).map((pattern) => ({ pattern })),
      ];
      return [
        { someKey: { name: { allOf: taken.map(not) }, value: not(schema.additionalProperties ?? true) } },
      ];
    }
    case 'propertyNames':
      return [{ someKey: { name: not(schema.propertyNames ?? true), value: true } }];
    case 'dependentRequired':
      return Object.entries(schema.dependentRequired ?? {}).map(([key, required]) => ({
        required: [key],
        not: { required },
      }));
    case 'dependentSchemas':
      return Object.entries(schema.dependentSchemas ?? {}).map(([key, need]) => ({
        required: [key],
        not: need,
      }));
    case 'prefixItems':
      return prefixItems.map((item, index) => itemAt(index, not(item)));
    case 'items':
      return [{ someItem: { from: prefixItems.length, value: not(schema.items ?? true) } }];
    case 'uniqueItems':
      return schema.uniqueItems ? [{ breaks: schema, minItems: 2 }] : [];
    case 'contains': {
      const { contains = true, minContains = 1, maxContains } = schema;
      return [
        ...(minContains === 1 ? [{ items: not(contains) }] : []),
        ...(minContains > 1 ? [{ contains, minContains: 0, maxContains: minContains - 1 }] : []),
        ...(maxContains === undefined ? [] : [{ contains, minContains: maxContains + 1 }]),
      ];
    }
    default:
      return undefined;
  }
}

function ofLogic(keyword: keyof Keywords, schema: Keywords, kind: RuleKind): SchemaNode[] {
  const { allOf = [], anyOf = [], oneOf = [] } = schema;
  switch (keyword) {
    case '$ref':
      return [not(schema.$ref?.target ?? true)];
    case 'allOf':
      return allOf.map(not);
    case 'anyOf':
      return [{ allOf: anyOf.map(not) }];
    case 'oneOf':
      return [
        { allOf: oneOf.map(not) },
        ...oneOf.flatMap((branch, index) => {
          const rivals = rivalsOf(oneOf, branch, kind === 'object').filter(
            (other) => oneOf.includes(other, index + 1) && !obviouslyDisjoint(branch, other, kind),
          );
          return rivals.length > 0 ? [{ allOf: [branch], anyOf: rivals }] : [];
        }),
      ];
    case 'not':
      return [schema.not ?? false];
    case 'if':
      return [
        { allOf: [schema.if ?? true, not(schema.then ?? true)] },
        { allOf: [not(schema.if ?? true), not(schema.else ?? true)] },
      ];
    default:
      // Assume that any value may break an unhandled keyword. An empty list would claim that none can.
      return [true];
  }
}

export function itemAt(index: number, schema: SchemaNode): Keywords {
  return { type: ['array'], minItems: index + 1, prefixItems: [...Array(index).fill(true), schema] };
}

/** The schema that only this array or object fits. */
function spelledOut(value: Json): Keywords {
  if (Array.isArray(value))
    return {
      minItems: value.length,
      maxItems: value.length,
      prefixItems: value.map((item) => ({ const: item })),
    };
  const entries = Object.entries(isObject(value) ? value : {});
  return {
    required: entries.map(([key]) => key),
    properties: Object.fromEntries(entries.map(([key, child]) => [key, { const: child }])),
    maxProperties: entries.length,
  };
}
