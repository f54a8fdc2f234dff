import type { Keywords, SchemaNode } from '../../contract/schema/node.ts';
import { memo } from '../../core/json/memo.ts';

/** The same keys, each with a schema that allows anything. */
export function unconstrained(keys: Iterable<string>): Record<string, SchemaNode> {
  return Object.fromEntries([...keys].map((key) => [key, true]));
}

/** The schemas that a value must all fit, with `$ref` and `allOf` followed. */
export function conjuncts(schemas: readonly SchemaNode[]): Keywords[] {
  return reach(schemas, ({ $ref, allOf = [] }) => [$ref?.target, ...allOf]);
}

/** Every schema that may constrain the value itself rather than one of its members, branches and conditions included. */
export function inPlace(schemas: readonly SchemaNode[]): Keywords[] {
  return reach(schemas, (node) => [
    node.$ref?.target,
    ...(node.allOf ?? []),
    ...(node.anyOf ?? []),
    ...(node.oneOf ?? []),
    ...Object.values(node.dependentSchemas ?? {}),
    node.not,
    node.if,
    node.then,
    node.else,
  ]);
}

const NOTHING: Keywords = { not: true };

function reach(
  schemas: readonly SchemaNode[],
  next: (node: Keywords) => (SchemaNode | undefined)[],
): Keywords[] {
  const nodes = new Set<Keywords>();
  const visit = (node: SchemaNode | undefined): void => {
    if (node === false) nodes.add(NOTHING);
    if (typeof node !== 'object' || nodes.has(node)) return;
    nodes.add(node);
    next(node).forEach(visit);
  };
  schemas.forEach(visit);
  return [...nodes];
}

let nodesNumbered = 0;
/** A serial number that identifies a node. */
export const numberOf = memo((_: Keywords): number => nodesNumbered++);

/** A cache key: equal for two lists that hold the same node objects, in any order. */
export function keyOf(schemas: readonly SchemaNode[]): string {
  const numbers = schemas.map((node) => (typeof node === 'boolean' ? -1 - Number(node) : numberOf(node)));
  return [...new Set(numbers)].sort((a, b) => a - b).join();
}
