// With a registry, a message may come from a writer whose schema has more fields or symbols than the contract's.
import type { AvroEnum, AvroField, AvroRecord, AvroType } from '../../../contract/schema/avro/types.ts';
import { isIntegerLiteral } from '../../../core/json/number.ts';
import { isNumber, isObject, type Json } from '../../../core/json/value.ts';
import { writeAvro } from './write.ts';

type Additions = Map<AvroRecord | AvroEnum, Map<string, Json>>;

const NAME = /^[A-Za-z_]\w*$/;
const NULL: AvroType = { kind: 'null', written: {} };

/** The bytes of a value, and the schema that they were written with: the given one, or else one grown to fit. */
export function writeAsAnyWriter(type: AvroType, value: Json): [AvroType, Buffer] {
  const additions: Additions = new Map();
  const bytes = writeAvro(type, value, (owner, name, part) => {
    const added = additions.get(owner) ?? new Map<string, Json>();
    additions.set(owner, added.set(name, part ?? added.get(name) ?? null));
    return NAME.test(name);
  });
  if (additions.size === 0) return [type, bytes];
  const newer = grown(type, additions);
  return [newer, writeAvro(newer, value)];
}

function grown(root: AvroType, additions: Additions): AvroType {
  const copies = new Map<AvroRecord, AvroRecord>();
  let recordsAdded = 0;

  function copyOf(type: AvroType): AvroType {
    if (type.kind === 'union') return { ...type, branches: type.branches.map(copyOf) };
    if ('items' in type) return { ...type, items: copyOf(type.items) };
    if (type.kind === 'enum')
      return { ...type, symbols: [...type.symbols, ...(additions.get(type)?.keys() ?? [])] };
    if (type.kind !== 'record') return type;
    const known = copies.get(type);
    if (known) return known;
    const copy = { ...type };
    copies.set(type, copy);
    // New fields come first. At the end, they would go unnoticed by a stage that never asks for the writer's schema.
    copy.fields = [
      ...[...(additions.get(type) ?? [])].map(optionalField),
      ...type.fields.map((field) => ({ ...field, type: copyOf(field.type) })),
    ];
    return copy;
  }

  function optionalField([name, value]: [string, Json]): AvroField {
    const type: AvroType = { kind: 'union', branches: value === null ? [NULL] : [NULL, typeFor(value)] };
    return { name, aliases: [], type, default: null, written: { default: null } };
  }

  function typeFor(value: Json): AvroType {
    const written = {};
    if (Array.isArray(value)) return { kind: 'array', written, items: typeFor(value[0] ?? null) };
    if (isObject(value)) {
      const fields = Object.entries(value)
        .filter(([name]) => NAME.test(name))
        .map(optionalField);
      return { kind: 'record', name: `newer.Part${++recordsAdded}`, aliases: [], written, fields };
    }
    if (isNumber(value)) return { kind: isIntegerLiteral(value) ? 'long' : 'double', written };
    return value === null ? NULL : { kind: typeof value as 'string' | 'boolean', written };
  }

  return copyOf(root);
}
