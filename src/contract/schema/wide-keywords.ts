// ajv nests its code once for each property or branch, so some thousands of them overflow the stack. Here a long list
// is cut into groups, each behind a reference and so in a function of its own.
import type { Keywords, SchemaNode } from './node.ts';

const WIDEST = 100;
const MAPS = ['properties', 'patternProperties', 'dependentRequired', 'dependentSchemas'] as const;

/** A node that means the same, and in which no keyword has more than `WIDEST` schemas that ask anything. */
export function narrowed(node: Keywords): Keywords {
  const { prefixItems = [], anyOf = [], oneOf = [] } = node;
  const rest = { ...node };
  const parts = [...(node.allOf ?? [])];
  for (const keyword of MAPS) {
    const entries = Object.entries(node[keyword] ?? {});
    if (!isWide(entries)) continue;
    for (const group of groupsOf(entries))
      parts.push(behindReference({ [keyword]: Object.fromEntries(group) }));
    delete rest[keyword];
    // "additionalProperties" goes by the names beside it.
    if (
      node.additionalProperties !== undefined &&
      (keyword === 'properties' || keyword === 'patternProperties')
    )
      rest[keyword] = Object.fromEntries(entries.map(([name]) => [name, true]));
  }
  for (const [key, required] of Object.entries(rest.dependentRequired ?? {})) {
    if (!isWide(required)) continue;
    parts.push({ dependentSchemas: { [key]: { required } } });
    rest.dependentRequired = { ...rest.dependentRequired, [key]: [] };
  }
  if (prefixItems.slice(0, -WIDEST).some((item) => item !== true)) {
    for (const [index, group] of groupsOf(prefixItems).entries())
      parts.push(behindReference({ prefixItems: [...Array(index * WIDEST).fill(true), ...group] }));
    rest.prefixItems = prefixItems.map(() => true);
  }
  if (isWide(anyOf)) rest.anyOf = inGroups('anyOf', anyOf);
  if (isWide(oneOf)) {
    // Just one branch fits if just one group has a branch that fits, and that group has only one.
    delete rest.oneOf;
    parts.push({ oneOf: inGroups('anyOf', oneOf) }, { anyOf: inGroups('oneOf', oneOf) });
  }
  if (parts.length > 0) rest.allOf = isWide(parts) ? inGroups('allOf', parts) : parts;
  return isWide(rest.anyOf) || isWide(rest.allOf) ? narrowed(rest) : rest;
}

function isWide(list: unknown[] = []): boolean {
  return list.length > WIDEST;
}

function groupsOf<Item>(items: Item[]): Item[][] {
  return Array.from({ length: Math.ceil(items.length / WIDEST) }, (_, index) =>
    items.slice(index * WIDEST, (index + 1) * WIDEST),
  );
}

function inGroups(keyword: 'allOf' | 'anyOf' | 'oneOf', branches: SchemaNode[]): SchemaNode[] {
  return groupsOf(branches).map((group) => behindReference({ [keyword]: group }));
}

function behindReference(target: Keywords): Keywords {
  return { $ref: { name: '#', target } };
}
