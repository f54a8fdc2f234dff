import { memo } from '../../core/json/memo.ts';
import type { Keywords, SchemaNode } from './node.ts';

const opposite = memo((node: Keywords): Keywords => ({ not: node }));

/** Returns the same node for the same schema, so that caches keyed on the node still hit. */
export function not(node: SchemaNode): SchemaNode {
  return typeof node === 'boolean' ? !node : opposite(node);
}

/** An object that has this key, with a value that fits. */
export function holding(key: string, schema: SchemaNode): Keywords {
  return { type: ['object'], required: [key], properties: { [key]: schema } };
}
