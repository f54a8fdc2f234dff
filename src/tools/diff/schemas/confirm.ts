import {
  type Keywords,
  type Reference,
  type SchemaNode,
  withChildren,
} from '../../../contract/schema/node.ts';
import { accepts } from '../../../contract/schema/validator.ts';
import { walk } from '../../../core/json/pointer.ts';
import type { Json } from '../../../core/json/value.ts';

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
    const kept = Object.entries(node.properties ?? {}).filter(([key]) => keys.has(key));
    const pruned = node.properties ? { ...node, properties: Object.fromEntries(kept) } : node;
    const result: Keywords = withChildren(pruned, copy);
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
