import type { Json, JsonObject } from '../../core/json/value.ts';
import { type Keywords, type Reference, type SchemaNode, withChildren } from './node.ts';

/** A loaded schema as one JSON Schema document that needs no other file. */
export function asDocument(root: Keywords): JsonObject {
  const pointers = new Map<Reference, string>();
  const convert = (node: SchemaNode): Json => {
    if (typeof node === 'boolean') return node;
    const { $ref, type, numberPattern, assertsContent, ...rest } = withChildren(node, convert) as JsonObject;
    if (node.$ref && !pointers.has(node.$ref)) pointers.set(node.$ref, `part${pointers.size + 1}`);
    return {
      ...(node.$ref && { $ref: `#/$defs/${pointers.get(node.$ref)}` }),
      ...(node.type && { type: node.type.length === 1 ? String(node.type) : node.type }),
      ...Object.fromEntries(Object.entries(rest).filter(([, value]) => value !== undefined)),
    };
  };
  const top = convert(root) as JsonObject;
  const $defs: JsonObject = {};
  for (const [{ target }, name] of pointers) $defs[name] = convert(target);
  return {
    $schema: 'https://json-schema.org/draft/2020-12/schema',
    ...top,
    ...(pointers.size > 0 && { $defs }),
  };
}
