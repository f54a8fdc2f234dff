import { declaredKeys, keyPatterns, prefixLength } from '../../../contract/schema/members.ts';
import type { Keywords, SchemaNode } from '../../../contract/schema/node.ts';
import { memo } from '../../../core/json/memo.ts';
import { conjuncts, inPlace, unconstrained } from '../compose.ts';

/** The six kinds of JSON value. An integer is a number that is a multiple of 1. */
export type RuleKind = 'string' | 'number' | 'boolean' | 'object' | 'array' | 'null';

/** Scalars first: they make the shortest witnesses. */
export const KINDS: RuleKind[] = ['string', 'number', 'boolean', 'null', 'object', 'array'];

/** One keyword of a schema, as a schema of its own. A schema holds when all of its rules do. */
export interface Rule {
  keyword: keyof Keywords;
  schema: Keywords;
  /** The only kind of value that the rule can refuse, if there is just one. */
  about?: RuleKind;
}

const ABOUT: [RuleKind | undefined, (keyof Keywords)[]][] = [
  ['object', ['required', 'properties', 'patternProperties', 'additionalProperties', 'propertyNames']],
  ['object', ['minProperties', 'maxProperties', 'dependentRequired', 'dependentSchemas']],
  ['object', ['unevaluatedProperties']],
  ['array', ['prefixItems', 'items', 'minItems', 'maxItems', 'uniqueItems', 'contains', 'unevaluatedItems']],
  ['string', ['minLength', 'maxLength', 'pattern', 'contentEncoding', 'contentMediaType', 'contentSchema']],
  ['number', ['minimum', 'maximum', 'exclusiveMinimum', 'exclusiveMaximum', 'multipleOf', 'numberPattern']],
  [undefined, ['type', 'const', 'enum', 'format', '$ref', 'allOf', 'anyOf', 'oneOf', 'not', 'if']],
];
const KEYWORDS = ABOUT.flatMap(([about, keywords]) => keywords.map((keyword) => ({ keyword, about })));

export const rulesOf = memo((node: Keywords): Rule[] =>
  KEYWORDS.filter(({ keyword }) => node[keyword] !== undefined).map(({ keyword, about }) => ({
    keyword,
    about,
    schema: alone(node, keyword),
  })),
);

/** One keyword as a schema of its own, with the sibling keywords that its meaning depends on. */
function alone(node: Keywords, keyword: keyof Keywords): Keywords {
  const only = (...keywords: (keyof Keywords)[]): Keywords =>
    Object.fromEntries(keywords.filter((each) => node[each] !== undefined).map((each) => [each, node[each]]));
  switch (keyword) {
    case 'additionalProperties':
      return otherKeys([node], node.additionalProperties ?? true);
    case 'items':
      return laterItems([node], node.items ?? true);
    case 'contains':
      return only('contains', 'minContains', 'maxContains');
    case 'if':
      return only('if', 'then', 'else');
    case 'contentSchema':
      return only('contentSchema', 'contentEncoding', 'contentMediaType');
    case 'unevaluatedItems':
    case 'unevaluatedProperties':
      return node;
    default:
      return only(keyword);
  }
}

/** Applies `schema` to every key that the nodes neither name nor match by pattern. */
export function otherKeys(nodes: Keywords[], schema: SchemaNode): Keywords {
  return {
    properties: unconstrained(declaredKeys(nodes)),
    patternProperties: unconstrained(keyPatterns(nodes)),
    additionalProperties: schema,
  };
}

/** Applies `schema` to every item after the nodes' `prefixItems`. */
export function laterItems(nodes: Keywords[], schema: SchemaNode): Keywords {
  const length = prefixLength(nodes);
  return length > 0 ? { prefixItems: Array(length).fill(true), items: schema } : { items: schema };
}

/**
 * `unevaluated…` in plain keywords. Which members count as evaluated can depend on the branches taken, so there is
 * a `looser` reading (those that any branch may evaluate) and a `tighter` one. Without branches, the two agree.
 */
export function unevaluatedAs(
  reading: 'looser' | 'tighter',
  node: Keywords,
  keyword: 'unevaluatedProperties' | 'unevaluatedItems',
): SchemaNode {
  const schema = node[keyword];
  if (schema === undefined) return true;
  const nodes = reading === 'looser' ? inPlace([node]) : conjuncts([node]);
  const takesTheRest = (each: Keywords): boolean =>
    (each !== node && each[keyword] !== undefined) ||
    each[keyword === 'unevaluatedItems' ? 'items' : 'additionalProperties'] !== undefined ||
    (keyword === 'unevaluatedItems' && reading === 'looser' && each.contains !== undefined);
  if (nodes.some(takesTheRest)) return true;
  return keyword === 'unevaluatedItems' ? laterItems(nodes, schema) : otherKeys(nodes, schema);
}

export function allowsKind({ type }: Keywords, kind: RuleKind): boolean {
  return !type || type.includes(kind) || (kind === 'number' && type.includes('integer'));
}
