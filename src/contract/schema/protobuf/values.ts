// Protobuf's values in our spelling. It is that of ProtoJSON, except that 64-bit integers are numbers and fields have the names in the file.
import type { DescEnum, DescField, DescMessage, ScalarType } from '@bufbuild/protobuf';
import type { Json, JsonObject } from '../../../core/json/value.ts';
import { INT32, INT64, type Range, spellFloat, spellInteger, UINT32, UINT64 } from '../native/scalars.ts';
import { runtime, wellKnown } from './libraries.ts';

/** The type of a field's value, or of each of its items. */
export type ValueType = ScalarType | DescEnum | DescMessage;

/** The well-known types that are not spelt as objects of their fields. Each has its simplest value. */
export const SPELT_AS_JSON = new Map<string, Json>([
  ['google.protobuf.Timestamp', '1970-01-01T00:00:01Z'],
  ['google.protobuf.Duration', '1s'],
  ['google.protobuf.Struct', {}],
  ['google.protobuf.ListValue', []],
  ['google.protobuf.Value', 'a'],
]);

export function valueTypeOf(field: DescField): ValueType {
  return field.message ?? field.enum ?? (field.scalar as ScalarType);
}

/** As it is written in a file, such as `sint64`. */
export function typeName(type: ValueType): string {
  return typeof type === 'number' ? (runtime().ScalarType[type] as string).toLowerCase() : type.typeName;
}

/** Undefined for a type that is no integer. */
export function rangeOf(type: ScalarType): Range | undefined {
  const [, unsigned, bits] = /^(?:(uint|fixed)|s?int|sfixed)(32|64)$/.exec(typeName(type)) ?? [];
  if (!bits) return undefined;
  return bits === '32' ? (unsigned ? UINT32 : INT32) : unsigned ? UINT64 : INT64;
}

/** The one field of a wrapper such as `Int32Value`, which is spelt as that field's value. */
export function wrappedIn(message: DescMessage): DescField | undefined {
  return wellKnown().isWrapperDesc(message) ? message.fields[0] : undefined;
}

export function isRequired({ presence }: DescField): boolean {
  return presence === wellKnown().FeatureSet_FieldPresence.LEGACY_REQUIRED;
}

/** What a field holds when it is not on the wire. Undefined for one whose absence a reader can see. */
export function zeroOf(field: DescField): Json | undefined {
  if (field.fieldKind === 'list' || field.fieldKind === 'map') return field.fieldKind === 'list' ? [] : {};
  if (field.presence !== wellKnown().FeatureSet_FieldPresence.IMPLICIT) return undefined;
  if (field.enum) return field.enum.values[0]?.name;
  const name = typeName(valueTypeOf(field));
  return name === 'bool' ? false : name === 'string' || name === 'bytes' ? '' : 0;
}

/** From the value that the library gives. */
export function spellScalar(type: ScalarType | DescEnum, value: unknown): Json {
  if (typeof type !== 'number')
    return type.values.find(({ number }) => number === value)?.name ?? (value as number);
  if (value instanceof Uint8Array) return Buffer.from(value).toString('base64');
  const name = typeName(type);
  if (name === 'float' || name === 'double')
    return spellFloat(name === 'float' ? Math.fround(value as number) : (value as number), name);
  return typeof value === 'bigint' ? spellInteger(value) : (value as Json);
}

/** A value that is not the zero, where the type has one. A message has only its required fields. */
export function plainValue(type: ValueType): Json {
  if (typeof type === 'number')
    return { bool: true, string: 'a', bytes: '/w==', float: 1.5, double: 1.5 }[typeName(type)] ?? 1;
  if (type.kind === 'enum') return type.values.at(-1)?.name ?? 0;
  const wrapped = wrappedIn(type);
  return (
    SPELT_AS_JSON.get(type.typeName) ?? (wrapped ? plainValue(valueTypeOf(wrapped)) : requiredPart(type))
  );
}

export function requiredPart({ fields }: DescMessage): JsonObject {
  return Object.fromEntries(
    fields.filter(isRequired).map((field) => [field.name, plainValue(valueTypeOf(field))]),
  );
}
