import type {
  DescEnum,
  DescField,
  DescMessage,
  JsonValue,
  ScalarType,
  UnknownField,
} from '@bufbuild/protobuf';
import type { ReflectMessage } from '@bufbuild/protobuf/reflect';
import {
  bytesIn,
  floatIn,
  INT32,
  INT64,
  integerWithin,
  textIn,
} from '../../../contract/schema/native/scalars.ts';
import { reflection, runtime, wellKnown, wire } from '../../../contract/schema/protobuf/libraries.ts';
import {
  isRequired,
  rangeOf,
  SPELT_AS_JSON,
  typeName,
  type ValueType,
  valueTypeOf,
  wrappedIn,
} from '../../../contract/schema/protobuf/values.ts';
import type { Path } from '../../../core/json/pointer.ts';
import { stringifyJson } from '../../../core/json/stringify.ts';
import { isObject, type Json, member, members } from '../../../core/json/value.ts';
import { UnfitValue } from '../unfit-value.ts';

export function writeProtobuf(type: DescMessage, value: Json): Uint8Array {
  return runtime().toBinary(type, (libraryValue(type, value, []) as ReflectMessage).message);
}

/** The value as the library holds it. */
function libraryValue(type: ValueType, value: Json, path: Path): unknown {
  const held =
    typeof type === 'number' || type.kind === 'enum' ? scalarOf(type, value) : messageOf(type, value, path);
  if (held === undefined) throw new UnfitValue(path, value, `its type is ${typeName(type)}`);
  return held;
}

function scalarOf(type: ScalarType | DescEnum, value: Json): unknown {
  if (typeof type !== 'number') {
    const number = type.values.find(({ name }) => name === value)?.number ?? integerWithin(value, INT32);
    return number === undefined || !(type.open || type.value[Number(number)]) ? undefined : Number(number);
  }
  const [name, range] = [typeName(type), rangeOf(type)];
  if (range) {
    const integer = integerWithin(value, range);
    return integer === undefined || name.endsWith('64') ? integer : Number(integer);
  }
  if (name === 'float' || name === 'double') return floatIn(value, name);
  if (name === 'bool') return typeof value === 'boolean' ? value : undefined;
  return name === 'bytes' ? bytesIn(value) : textIn(value);
}

function messageOf(type: DescMessage, value: Json, path: Path): ReflectMessage | undefined {
  if (SPELT_AS_JSON.has(type.typeName)) return wellKnownOf(type, value);
  const message = reflection().reflect(type, undefined, false);
  const wrapped = wrappedIn(type);
  if (wrapped) {
    setField(message, wrapped, value, path);
    return message;
  }
  if (!isObject(value)) return undefined;
  for (const [key, part] of members(value)) {
    const field =
      type.fields.find(({ name }) => name === key) ?? type.fields.find(({ jsonName }) => jsonName === key);
    if (field) setField(message, field, part, [...path, key]);
    else message.setUnknown([...(message.getUnknown() ?? []), ...unknownFields(type, part, [...path, key])]);
  }
  const absent = type.fields.find((field) => isRequired(field) && !message.isSet(field));
  if (absent) throw new UnfitValue([...path, absent.name], undefined, 'the field is required');
  return message;
}

function wellKnownOf(type: DescMessage, value: Json): ReflectMessage | undefined {
  try {
    return reflection().reflect(
      type,
      runtime().fromJson(type, JSON.parse(stringifyJson(value)) as JsonValue),
      false,
    );
  } catch {
    return undefined;
  }
}

function setField(message: ReflectMessage, field: DescField, value: Json, path: Path): void {
  const type = valueTypeOf(field);
  // As in ProtoJSON, null stands for a field that is not set.
  if (value === null && typeName(type) !== 'google.protobuf.Value') return;
  const rival = field.oneof && message.oneofCase(field.oneof);
  if (rival) throw new UnfitValue(path, value, `"${rival.name}" is set too, and they are in one oneof`);
  if (field.fieldKind === 'list') {
    if (!Array.isArray(value)) throw new UnfitValue(path, value, 'the field is repeated');
    for (const [index, item] of members(value))
      message.get(field).add(libraryValue(type, item, [...path, index]));
  } else if (field.fieldKind === 'map') {
    if (!isObject(value)) throw new UnfitValue(path, value, 'the field is a map');
    for (const [key, item] of members(value)) {
      const typedKey =
        typeName(field.mapKey) === 'bool' ? (member({ true: true, false: false }, key) ?? key) : key;
      message
        .get(field)
        .set(libraryValue(field.mapKey, typedKey, path), libraryValue(type, item, [...path, key]));
    }
  } else message.set(field, libraryValue(type, value, path) as never);
}

/** A field that the schema lacks is spelt by its number, as `#99`. */
function unknownFields(type: DescMessage, value: Json, path: Path): UnknownField[] {
  const { BinaryWriter, WireType } = wire();
  const no = Number(/^#([1-9]\d{0,7})$/.exec(path.at(-1) as string)?.[1]);
  if (!no || type.fields.some(({ number }) => number === no))
    throw new UnfitValue(path, value, `${type.typeName} has no such field`);
  if (typeof value === 'string')
    return [{ no, wireType: WireType.LengthDelimited, data: new BinaryWriter().string(value).finish() }];
  const integer = integerWithin(value, INT64);
  if (integer !== undefined)
    return [{ no, wireType: WireType.Varint, data: new BinaryWriter().int64(integer).finish() }];
  try {
    const bytes = bytesIn(member(value, 'bytes') ?? null) as Buffer;
    return runtime().fromBinary(wellKnown().EmptySchema, bytes).$unknown ?? [];
  } catch {
    throw new UnfitValue(path, value, 'an unknown field holds a string or an integer');
  }
}
