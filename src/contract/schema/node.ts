import type { Json, JsonNumber } from '../../core/json/value.ts';
import type { Location } from '../files/setup-error.ts';

export type TypeName = 'null' | 'boolean' | 'string' | 'number' | 'integer' | 'array' | 'object';

/**
 * A schema after loading. Whatever draft and files it came from, it is in the 2020-12 dialect, holds only
 * these keywords, and each `$ref` is resolved to the schema that it names (so the graph may have cycles).
 */
export type SchemaNode = boolean | Keywords;

export interface Keywords {
  $ref?: Reference;
  type?: TypeName[];
  enum?: Json[];
  const?: Json;

  allOf?: SchemaNode[];
  anyOf?: SchemaNode[];
  oneOf?: SchemaNode[];
  not?: SchemaNode;
  if?: SchemaNode;
  then?: SchemaNode;
  else?: SchemaNode;

  minimum?: JsonNumber;
  maximum?: JsonNumber;
  exclusiveMinimum?: JsonNumber;
  exclusiveMaximum?: JsonNumber;
  multipleOf?: JsonNumber;
  /** Not of JSON Schema: a pact can ask that the text of a number match a pattern. */
  numberPattern?: string;

  minLength?: number;
  maxLength?: number;
  pattern?: string;
  format?: string;
  contentEncoding?: string;
  contentMediaType?: string;
  contentSchema?: SchemaNode;
  /** Not of JSON Schema: in `when` and `keeps`, a string fits only if its content fits `contentSchema`. */
  assertsContent?: boolean;

  prefixItems?: SchemaNode[];
  items?: SchemaNode;
  unevaluatedItems?: SchemaNode;
  contains?: SchemaNode;
  minContains?: number;
  maxContains?: number;
  minItems?: number;
  maxItems?: number;
  uniqueItems?: boolean;

  properties?: Record<string, SchemaNode>;
  patternProperties?: Record<string, SchemaNode>;
  additionalProperties?: SchemaNode;
  unevaluatedProperties?: SchemaNode;
  propertyNames?: SchemaNode;
  required?: string[];
  dependentRequired?: Record<string, string[]>;
  dependentSchemas?: Record<string, SchemaNode>;
  minProperties?: number;
  maxProperties?: number;

  title?: string;
  description?: string;
  default?: Json;
  examples?: Json[];
}

/** All references to one schema share one of these. */
export interface Reference {
  /** As first written, such as `#/definitions/user`. */
  name: string;
  target: SchemaNode;
  /** Where the target is written. */
  locate?(): Location;
}

/** The keywords that refuse nothing. */
export const ANNOTATIONS = ['title', 'description', 'default', 'examples'];
export const HOLDS_SCHEMA = [
  'not',
  'if',
  'then',
  'else',
  'items',
  'contains',
  'contentSchema',
  'unevaluatedItems',
  'additionalProperties',
  'unevaluatedProperties',
  'propertyNames',
] as const;
export const HOLDS_SCHEMA_LIST = ['allOf', 'anyOf', 'oneOf', 'prefixItems'] as const;
export const HOLDS_SCHEMA_MAP = ['properties', 'patternProperties', 'dependentSchemas'] as const;
const HOLDS_SEVERAL = [...HOLDS_SCHEMA_LIST, ...HOLDS_SCHEMA_MAP];

/** The schemas that a node holds or refers to. */
export function childrenOf(node: Keywords): SchemaNode[] {
  const children = node.$ref ? [node.$ref.target] : [];
  for (const keyword of HOLDS_SCHEMA) if (node[keyword] !== undefined) children.push(node[keyword]);
  for (const keyword of HOLDS_SEVERAL)
    if (node[keyword]) for (const child of Object.values(node[keyword])) children.push(child);
  return children;
}

/** A copy with each schema that it holds converted. `$ref` is left as it is, since it may lead in a circle. */
export function withChildren(
  node: Keywords,
  convert: (child: SchemaNode, keyword: keyof Keywords) => unknown,
): Record<string, unknown> {
  const copy: Record<string, unknown> = { ...node };
  for (const keyword of HOLDS_SCHEMA)
    if (node[keyword] !== undefined) copy[keyword] = convert(node[keyword], keyword);
  for (const keyword of HOLDS_SCHEMA_LIST)
    if (node[keyword]) copy[keyword] = node[keyword].map((child) => convert(child, keyword));
  for (const keyword of HOLDS_SCHEMA_MAP)
    if (node[keyword])
      copy[keyword] = Object.fromEntries(
        Object.entries(node[keyword]).map(([name, child]) => [name, convert(child, keyword)]),
      );
  return copy;
}
