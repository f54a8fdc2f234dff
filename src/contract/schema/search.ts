import { exactRules } from './exact-keyword.ts';
import { meaningOf } from './native/native.ts';
import { childrenOf, type Keywords, type SchemaNode } from './node.ts';

export const usesUnevaluated: (root: SchemaNode | undefined) => boolean = anyNode(
  (node) => (node.unevaluatedProperties ?? node.unevaluatedItems) !== undefined,
);

export const describesContent: (root: SchemaNode | undefined) => boolean = anyNode(
  (node) => (node.contentEncoding ?? node.contentMediaType ?? node.contentSchema) !== undefined,
);

export const hasDecimals: (root: SchemaNode | undefined) => boolean = anyNode(
  (node) => meaningOf(node).isDecimal === true,
);

/** Whether rounding a number to a double could change what the schema says of it. */
export const needsExactNumbers: (root: SchemaNode | undefined) => boolean = anyNode(
  (node) => exactRules(node).length > 0,
);

/** Makes a search for any subschema that passes `test`. Subschemas known to have none are not searched again. */
function anyNode(test: (node: Keywords) => boolean): (root: SchemaNode | undefined) => boolean {
  const cleared = new WeakSet<Keywords>();
  return (root) => {
    const seen = new Set<Keywords>(typeof root === 'object' && !cleared.has(root) ? [root] : []);
    for (const node of seen) {
      if (test(node)) return true;
      for (const child of childrenOf(node))
        if (typeof child === 'object' && !cleared.has(child)) seen.add(child);
    }
    for (const node of seen) cleared.add(node);
    return false;
  };
}
