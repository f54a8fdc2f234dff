import type { AnySchema } from 'ajv';
import { type ExactRule, exactRules } from './exact-keyword.ts';
import { ANNOTATIONS, type Keywords, type Reference, type SchemaNode, withChildren } from './node.ts';
import { narrowed } from './wide-keywords.ts';

export interface Names {
  ofRules(rules: ExactRule[]): number;
  ofContent(node: Keywords): number;
  ofReference(reference: Reference): number;
  /** Parts with the same text have one name. */
  ofPart(text: string, part: AnySchema, node: Keywords): number;
}

/** In characters of JSON. A smaller part is not worth a call. */
const LARGE_PART = 600;
const IN_PLACE = ['allOf', 'anyOf', 'oneOf', 'if'] as const;
const FOR_MEMBERS = ['properties', 'additionalProperties', 'items'];

/** A node as the plain JSON Schema that ajv compiles, with ajv's known bugs worked around. */
export function forAjv(given: SchemaNode, names: Names): AnySchema {
  if (typeof given === 'boolean') return given;
  const node = narrowed(given);
  const convert = (child: SchemaNode): AnySchema => forAjv(child, names);
  if (node.if !== undefined && node.unevaluatedProperties !== undefined) return convert(withoutIf(node));
  if (node.patternProperties && IN_PLACE.some((keyword) => node[keyword] !== undefined))
    return convert(withMembersApart(node));
  const schema = withChildren(node, (child, keyword) =>
    FOR_MEMBERS.includes(keyword) ? extractedIfLarge(child, names) : convert(child),
  );
  // ajv passes over a property named __proto__, but not a pattern that matches it.
  const proto = Object.entries(node.properties ?? {}).find(([name]) => name === '__proto__');
  if (proto)
    schema.patternProperties = { ...(schema.patternProperties as object), '^__proto__$': convert(proto[1]) };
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
 * A large field becomes a function of its own. It is then compiled once wherever it recurs, in this schema or another,
 * and is small enough for V8 to optimise.
 */
function extractedIfLarge(node: SchemaNode, names: Names): AnySchema {
  const part = forAjv(node, names);
  const text = typeof part === 'object' && part.properties ? JSON.stringify(part) : '';
  return text.length < LARGE_PART ? part : { follow: names.ofPart(text, part, node as Keywords) };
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
