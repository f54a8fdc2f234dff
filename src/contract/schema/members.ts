import type { Json } from '../../core/json/value.ts';
import type { Keywords, SchemaNode } from './node.ts';
import { patternTest } from './patterns/pattern.ts';

/** What `properties` and `patternProperties` ask of one key. */
export function namedSchemas(node: Keywords, key: string): SchemaNode[] {
  const { properties, patternProperties } = node;
  const found = properties && Object.hasOwn(properties, key) ? [properties[key] as SchemaNode] : [];
  for (const source in patternProperties)
    if (patternTest(source)(key)) found.push(patternProperties[source] as SchemaNode);
  return found;
}

/** What the nodes ask of the value under one key. */
export function schemasOfKey(nodes: readonly Keywords[], key: string): SchemaNode[] {
  return nodes.flatMap((node) => {
    const named = namedSchemas(node, key);
    return named.length > 0 ? named : (node.additionalProperties ?? []);
  });
}

export function schemasOfItem(nodes: readonly Keywords[], index: number): SchemaNode[] {
  return nodes.flatMap((node) => node.prefixItems?.[index] ?? node.items ?? []);
}

export function declaredKeys(nodes: readonly Keywords[]): string[] {
  return [...new Set(nodes.flatMap((node) => Object.keys(node.properties ?? {})))];
}

export function requiredKeys(nodes: readonly Keywords[]): string[] {
  return [...new Set(nodes.flatMap((node) => node.required ?? []))];
}

export function keyPatterns(nodes: readonly Keywords[]): string[] {
  return [...new Set(nodes.flatMap((node) => Object.keys(node.patternProperties ?? {})))];
}

/** Every key that the nodes speak of by name. */
export function mentionedKeys(nodes: readonly Keywords[]): Set<string> {
  const dependencies = nodes.flatMap(({ dependentRequired = {}, dependentSchemas = {} }) => [
    ...Object.entries(dependentRequired).flat(2),
    ...Object.keys(dependentSchemas),
  ]);
  return new Set([...declaredKeys(nodes), ...requiredKeys(nodes), ...dependencies]);
}

export function prefixLength(nodes: readonly Keywords[]): number {
  return nodes.reduce((longest, node) => Math.max(longest, node.prefixItems?.length ?? 0), 0);
}

/** The tightest bounds on a length or a count. */
export function countLimits(
  nodes: readonly Keywords[],
  of: 'Length' | 'Items' | 'Properties',
): [least: number, most: number] {
  return [
    nodes.reduce((least, node) => Math.max(least, node[`min${of}`] ?? 0), 0),
    nodes.reduce((most, node) => Math.min(most, node[`max${of}`] ?? Infinity), Infinity),
  ];
}

/** The values of a `const` or an `enum` among the nodes. */
export function listedBy(nodes: readonly Keywords[]): Json[] | undefined {
  const listing = nodes.find((node) => node.const !== undefined || node.enum);
  return listing && (listing.enum ?? [listing.const as Json]);
}
