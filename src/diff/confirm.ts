import { walk } from '../json/pointer.ts';
import type { Json } from '../json/value.ts';
import {
  HOLDS_SCHEMA,
  HOLDS_SCHEMA_LIST,
  HOLDS_SCHEMA_MAP,
  type Keywords,
  type Reference,
  type SchemaNode,
} from '../schema/node.ts';
import { accepts } from '../schema/validator.ts';

/** The claims whose witness the validator accepts under `from` and refuses under `to`. */
export function confirmed<Claim extends { witness: Json }>(
  claims: Claim[],
  from: SchemaNode,
  to: SchemaNode,
): Claim[] {
  const keys = new Set(
    claims.flatMap(({ witness }) => [...walk(witness)].flatMap(([path]) => path.slice(-1))),
  );
  const [first, second] = [forKeys(from, keys), forKeys(to, keys)];
  return claims.filter(({ witness }) => accepts(first, witness) && !accepts(second, witness));
}

/**
 * The schema without the `properties` of keys that occur nowhere in the witnesses. Those could never apply, and
 * compiling them would take longer than the whole comparison.
 */
function forKeys(root: SchemaNode, keys: Set<string>): SchemaNode {
  const references = new Map<Reference, Reference>();

  function copy(node: SchemaNode): SchemaNode {
    if (typeof node === 'boolean') return node;
    const result: Keywords = { ...node };
    for (const keyword of HOLDS_SCHEMA)
      if (node[keyword] !== undefined) result[keyword] = copy(node[keyword]);
    for (const keyword of HOLDS_SCHEMA_LIST) if (node[keyword]) result[keyword] = node[keyword].map(copy);
    for (const keyword of HOLDS_SCHEMA_MAP) {
      const kept = Object.entries(node[keyword] ?? {}).filter(
        ([key]) => keyword !== 'properties' || keys.has(key),
      );
      if (node[keyword]) result[keyword] = Object.fromEntries(kept.map(([key, child]) => [key, copy(child)]));
    }
    if (node.$ref) {
      if (!references.has(node.$ref)) references.set(node.$ref, { ...node.$ref });
      result.$ref = references.get(node.$ref);
    }
    return result;
  }

  const top = copy(root);
  for (const [original, reference] of references) reference.target = copy(original.target);
  return top;
}
