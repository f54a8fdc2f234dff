import { holding } from '../../contract/schema/compose.ts';
import { namedSchemas } from '../../contract/schema/members.ts';
import type { Keywords, SchemaNode, TypeName } from '../../contract/schema/node.ts';
import { memo } from '../../core/json/memo.ts';
import { textOfPattern } from './pattern-text.ts';
import { randomOf } from './random.ts';

export const ALL_TYPES: TypeName[] = ['string', 'integer', 'number', 'boolean', 'object', 'array', 'null'];

const OPPOSITE_BOUNDS = [
  ['minimum', 'exclusiveMaximum'],
  ['maximum', 'exclusiveMinimum'],
  ['exclusiveMinimum', 'maximum'],
  ['exclusiveMaximum', 'minimum'],
] as const;
const COUNTS = [
  ['string', 'minLength', 'maxLength'],
  ['array', 'minItems', 'maxItems'],
  ['object', 'minProperties', 'maxProperties'],
] as const;

const irreducible = new WeakSet<Keywords>();

/**
 * Whether this node's `not` cannot be rewritten as positive keywords, so that values must be generated and then tested.
 */
export function isIrreducible(node: Keywords): boolean {
  return irreducible.has(node);
}

/** The ways to break a schema, one keyword each. A value that fits any of them does not fit the schema. */
export function waysToBreak(node: SchemaNode): Keywords[] {
  return typeof node === 'boolean' ? (node ? [] : [{}]) : waysOf(node);
}

const waysOf = memo((node: Keywords): Keywords[] => [
  ...objectWays(node),
  ...valueWays(node),
  ...arrayWays(node),
  ...logicWays(node),
  ...typeWays(node),
]);

function unlike(not: Keywords, type?: TypeName): Keywords {
  const node: Keywords = type ? { type: [type], not } : { not };
  irreducible.add(node);
  return node;
}

function typeWays({ type }: Keywords): Keywords[] {
  if (!type) return [];
  const others = ALL_TYPES.filter((each) => !type.includes(each) && each !== 'number' && each !== 'integer');
  if (type.includes('number')) return [{ type: others }];
  if (type.includes('integer')) return [unlike({ type: ['integer'] }, 'number'), { type: others }];
  return [{ type: [...others, 'number'] }];
}

function valueWays(node: Keywords): Keywords[] {
  const ways: Keywords[] = [];
  if (node.const !== undefined) ways.push(unlike({ enum: [node.const] }));
  if (node.enum) ways.push(unlike({ enum: node.enum }));
  for (const [bound, opposite] of OPPOSITE_BOUNDS)
    if (node[bound] !== undefined) ways.push({ type: ['number'], [opposite]: node[bound] });
  for (const [type, least, most] of COUNTS) {
    if (node[least]) ways.push({ type: [type], [most]: node[least] - 1 });
    if (node[most] !== undefined) ways.push({ type: [type], [least]: node[most] + 1 });
  }
  if (node.multipleOf !== undefined) ways.push(unlike({ multipleOf: node.multipleOf }, 'number'));
  if (node.numberPattern !== undefined) ways.push(unlike({ numberPattern: node.numberPattern }, 'number'));
  if (node.pattern !== undefined) ways.push(unlike({ pattern: node.pattern }, 'string'));
  if (node.assertsContent) ways.push({ type: ['string'], contentSchema: { not: node.contentSchema } });
  if (node.format === 'int32') ways.push({ type: ['number'], minimum: 2 ** 31 });
  else if (node.format !== undefined) ways.push(unlike({ format: node.format }, 'string'));
  return ways;
}

function objectWays(node: Keywords): Keywords[] {
  const ways: Keywords[] = [];
  for (const key of node.required ?? []) ways.push({ type: ['object'], properties: { [key]: false } });
  for (const [key, schema] of Object.entries(node.properties ?? {})) ways.push(holding(key, { not: schema }));
  for (const [source, schema] of Object.entries(node.patternProperties ?? {}))
    ways.push(holding(textOfPattern(source, randomOf(0), 4), { not: schema }));
  const other = node.additionalProperties ?? node.unevaluatedProperties;
  const spare = ['other', 'Other', '0', '-'].find((key) => namedSchemas(node, key).length === 0);
  if (other !== undefined && spare !== undefined) ways.push(holding(spare, { not: other }));
  if (node.propertyNames !== undefined)
    ways.push({ type: ['object'], minProperties: 1, propertyNames: { not: node.propertyNames } });
  for (const [key, names] of Object.entries(node.dependentRequired ?? {}))
    for (const name of names) ways.push({ type: ['object'], required: [key], properties: { [name]: false } });
  for (const [key, not] of Object.entries(node.dependentSchemas ?? {}))
    ways.push({ type: ['object'], required: [key], not });
  return ways;
}

function arrayWays(node: Keywords): Keywords[] {
  const { prefixItems = [], contains, minContains = 1, maxContains } = node;
  const rest = node.items ?? node.unevaluatedItems;
  const ways = [...prefixItems, ...(rest === undefined ? [] : [rest])].map(
    (not, index): Keywords => ({
      type: ['array'],
      minItems: index + 1,
      prefixItems: [...Array<SchemaNode>(index).fill(true), { not }],
    }),
  );
  if (node.uniqueItems) ways.push(Object.assign(unlike({ uniqueItems: true }, 'array'), { minItems: 2 }));
  if (contains === undefined) return ways;
  if (minContains > 0) ways.push({ type: ['array'], items: { not: contains } });
  if (minContains > 1)
    ways.push({ type: ['array'], contains, minContains: minContains - 1, maxContains: minContains - 1 });
  if (maxContains !== undefined) ways.push({ type: ['array'], contains, minContains: maxContains + 1 });
  return ways;
}

function logicWays(node: Keywords): Keywords[] {
  const ways = [node.$ref?.target ?? true, ...(node.allOf ?? [])].flatMap(waysToBreak);
  for (const branches of [node.anyOf, node.oneOf])
    if (branches) ways.push({ allOf: branches.map((not) => ({ not })) });
  const { oneOf = [] } = node;
  for (const [index, branch] of oneOf.slice(0, -1).entries())
    ways.push({ allOf: [branch], anyOf: oneOf.slice(index + 1) });
  if (node.not !== undefined) ways.push({ allOf: [node.not] });
  if (node.if === undefined) return ways;
  if (node.then !== undefined) ways.push({ allOf: [node.if], not: node.then });
  if (node.else !== undefined) ways.push({ allOf: [{ not: node.if }], not: node.else });
  return ways;
}
