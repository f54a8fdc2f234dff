import type { AnySchema } from 'ajv';
import { type ExactRule, exactRules } from './exact-keyword.ts';
import { ANNOTATIONS, type Keywords, type Reference, type SchemaNode, withChildren } from './node.ts';
import { usesUnevaluated } from './search.ts';
import { narrowed } from './wide-keywords.ts';

export interface Names {
  /** Whether some keyword of the whole schema asks what is unevaluated. */
  tracksEvaluated: boolean;
  ofRules(rules: ExactRule[]): number;
  ofContent(node: Keywords): number;
  ofReference(reference: Reference): number;
  /** Parts with the same text have one name. */
  ofPart(text: string, part: AnySchema, node: Keywords): number;
}

/** In characters of JSON. A smaller part is not worth a call. */
const LARGE_PART = 600;
const IN_PLACE = ['allOf', 'anyOf', 'oneOf', 'if'] as const;
const IN_LOOPS = [
  'items',
  'contains',
  'patternProperties',
  'additionalProperties',
  'unevaluatedItems',
  'unevaluatedProperties',
];
const FOR_MEMBERS = ['properties', 'additionalProperties', 'items'];

/** A node as the plain JSON Schema that ajv compiles, with ajv's known bugs worked around. */
export function forAjv(given: SchemaNode, names: Names): AnySchema {
  if (typeof given === 'boolean') return given;
  const node = narrowed(given);
  if (given.patternProperties && IN_PLACE.some((keyword) => given[keyword] !== undefined))
    return forAjv(withMembersApart(given), names);
  if (node.if !== undefined && node.unevaluatedProperties !== undefined)
    return forAjv(withoutIf(node), names);
  const schema = withChildren(node, (child, keyword) => inlineOrLinked(child, keyword, names));
  // ajv passes over a property named __proto__, but not a pattern that matches it.
  const proto = Object.entries(node.properties ?? {}).find(([name]) => name === '__proto__');
  if (proto)
    schema.patternProperties = {
      ...(schema.patternProperties as object),
      '^__proto__$': inlineOrLinked(proto[1], 'patternProperties', names),
    };
  // ajv lets an empty array pass "contains" once an array before it has.
  if (node.contains !== undefined) schema.minItems = Math.max(node.minItems ?? 0, node.minContains ?? 1);
  if (node.$ref) schema.follow = names.ofReference(node.$ref);
  if (node.assertsContent) schema.assertsContent = names.ofContent(node);
  const rules = exactRules(node);
  for (const keyword of ['$ref', ...ANNOTATIONS, 'contentSchema', ...rules.map((rule) => rule.keyword)])
    delete schema[keyword];
  if (rules.length > 0) schema.exact = names.ofRules(rules);
  return schema;
}

/**
 * Two kinds of subschema become functions of their own. A large field is then compiled once wherever it recurs, in this
 * schema or another, and is small enough for V8 to optimise. One that asks what is unevaluated gets fresh variables: in
 * a loop, ajv would count what an earlier item has evaluated.
 */
function inlineOrLinked(node: SchemaNode, keyword: string, names: Names): AnySchema {
  const part = forAjv(node, names);
  if (typeof node === 'boolean') return part;
  const asksUnevaluated = names.tracksEvaluated && IN_LOOPS.includes(keyword) && usesUnevaluated(node);
  const text =
    asksUnevaluated || (FOR_MEMBERS.includes(keyword) && node.properties) ? JSON.stringify(part) : '';
  return asksUnevaluated || text.length >= LARGE_PART ? { follow: names.ofPart(text, part, node) } : part;
}

/** ajv loses track of what an `if` has evaluated, but not of what a union has. */
function withoutIf({
  if: condition = true,
  then = true,
  else: otherwise = true,
  ...rest
}: Keywords): Keywords {
  const either = { anyOf: [{ allOf: [condition, then] }, { allOf: [{ not: condition }, otherwise] }] };
  return { ...rest, allOf: [...(rest.allOf ?? []), either] };
}

/** ajv crashes where it notes a pattern's keys as evaluated, after a union that has evaluated none. */
function withMembersApart({
  properties,
  patternProperties,
  additionalProperties,
  ...rest
}: Keywords): Keywords {
  const members = Object.entries({ properties, patternProperties, additionalProperties }).filter(
    ([, each]) => each !== undefined,
  );
  return { ...rest, allOf: [...(rest.allOf ?? []), Object.fromEntries(members)] };
}
