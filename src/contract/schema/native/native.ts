// An Avro or Protobuf schema is translated to JSON Schema when it is loaded. This keeps the original beside the translation.
import type { DescMessage } from '@bufbuild/protobuf';
import { memo } from '../../../core/json/memo.ts';
import type { Json } from '../../../core/json/value.ts';
import type { AvroType } from '../avro/types.ts';
import type { Keywords, SchemaNode } from '../node.ts';
import type { ProtoFile } from '../protobuf/compile.ts';

export type NativeSchema =
  { format: 'avro'; type: AvroType } | { format: 'protobuf'; message: DescMessage; file: ProtoFile };

/**
 * Each schema is translated twice. `read` allows all that a reader takes: unknown fields, defaults left out, other
 * spellings. `written` allows only what a writer with this very schema gives.
 */
export type Translation = 'read' | 'written';

/** What JSON Schema has no keyword for, about one node of a translation. */
export interface Meaning {
  /** It is an Avro record or a Protobuf message. */
  record?: { format: NativeSchema['format']; name: string };
  /** It is a field of one. `whenAbsent` is what it reads as if a message leaves it out. */
  field?: { whenAbsent?: Json; takesNullAsAbsent?: boolean };
  isDecimal?: boolean;
  isTime?: boolean;
  /** The value as it reads after a trip through this type. */
  respell?(value: Json): Json;
  /** Values that are worth trying here, and that the keywords would not suggest. */
  probes?: Json[];
  /** For an enum: a value that only a newer writer has. */
  unknownValue?: Json;
}

const natives = new WeakMap<Keywords, NativeSchema & { written: SchemaNode }>();
const meanings = new WeakMap<Keywords, Meaning>();

export function withNative(native: NativeSchema, translate: (how: Translation) => Keywords): Keywords {
  const node = translate('read');
  natives.set(node, { ...native, written: translate('written') });
  return node;
}

export function withMeaning(node: Keywords, meaning: Meaning): Keywords {
  meanings.set(node, { ...meanings.get(node), ...meaning });
  return node;
}

export function meaningOf(node: Keywords): Meaning {
  return meanings.get(node) ?? {};
}

/** The Avro or Protobuf schemas that a schema is, or narrows with `$ref` or `allOf`, or offers beside a tombstone. */
export function nativesOf(schema: SchemaNode | undefined): NativeSchema[] {
  if (typeof schema !== 'object') return [];
  const own = natives.get(schema);
  return own
    ? [own]
    : [schema.$ref?.target, ...(schema.allOf ?? []), onlyBranchBesidesNull(schema)].flatMap(nativesOf);
}

export function onlyBranchBesidesNull({ anyOf, oneOf }: Keywords): SchemaNode | undefined {
  const isNull = (node: SchemaNode): boolean =>
    typeof node === 'object' && (String(node.type) === 'null' || node.const === null);
  const [only, second] = (anyOf ?? oneOf ?? []).filter((branch) => !isNull(branch));
  return second === undefined ? only : undefined;
}

/** The same schema, allowing only what its own writer gives. */
export function asWritten(schema: SchemaNode): SchemaNode {
  return typeof schema === 'object' && nativesOf(schema).length === 1 ? writtenCopyOf(schema) : schema;
}

/** What a schema asks besides its Avro or Protobuf schema. */
export function beyondNative(schema: SchemaNode): SchemaNode {
  return replaceNative(schema, ({ written }) =>
    typeof written === 'object' && written.required ? { not: { type: ['null'] } } : true,
  );
}

const writtenCopyOf = memo((schema: Keywords) => replaceNative(schema, ({ written }) => written));

function replaceNative(schema: SchemaNode, by: (native: { written: SchemaNode }) => SchemaNode): SchemaNode {
  if (typeof schema !== 'object' || nativesOf(schema).length === 0) return schema;
  const own = natives.get(schema);
  if (own) return by(own);
  const { $ref, allOf = [], anyOf, oneOf, ...rest } = schema;
  const replaced = (parts: SchemaNode[]): SchemaNode[] => parts.map((part) => replaceNative(part, by));
  return {
    ...rest,
    allOf: replaced([$ref?.target ?? true, ...allOf]),
    ...(anyOf && { anyOf: replaced(anyOf) }),
    ...(oneOf && { oneOf: replaced(oneOf) }),
  };
}
