import { isUtf8 } from 'node:buffer';
import type { DescField, DescMessage, UnknownField } from '@bufbuild/protobuf';
import type { ReflectMessage } from '@bufbuild/protobuf/reflect';
import { spellInteger } from '../../../contract/schema/native/scalars.ts';
import { reflection, runtime, wire } from '../../../contract/schema/protobuf/libraries.ts';
import {
  SPELT_AS_JSON,
  spellScalar,
  type ValueType,
  valueTypeOf,
  wrappedIn,
  zeroOf,
} from '../../../contract/schema/protobuf/values.ts';
import { type Json, type JsonObject, setMember } from '../../../core/json/value.ts';
import { FormatError } from '../format-error.ts';

export function readProtobuf(type: DescMessage, bytes: Buffer): Json {
  try {
    return spellMessage(reflection().reflect(type, runtime().fromBinary(type, bytes), false));
  } catch (error) {
    throw new FormatError((error as Error).message.replace('premature EOF', 'it is cut short'));
  }
}

function spellMessage(message: ReflectMessage): Json {
  const { desc } = message;
  if (SPELT_AS_JSON.has(desc.typeName)) return runtime().toJson(desc, message.message);
  const wrapped = wrappedIn(desc);
  if (wrapped) return spellField(message, wrapped);
  const object: JsonObject = {};
  for (const field of desc.fields)
    if (message.isSet(field) || zeroOf(field) !== undefined)
      setMember(object, field.name, spellField(message, field));
  const unknown = message.getUnknown() ?? [];
  for (const number of new Set(unknown.map(({ no }) => no)))
    object[`#${number}`] = spellUnknown(unknown.filter(({ no }) => no === number));
  return object;
}

function spellField(message: ReflectMessage, field: DescField): Json {
  const spellItem = (item: unknown): Json => spell(valueTypeOf(field), item);
  if (field.fieldKind === 'list') return [...message.get(field)].map(spellItem);
  if (field.fieldKind !== 'map') return spellItem(message.get(field));
  return Object.fromEntries([...message.get(field)].map(([key, item]) => [String(key), spellItem(item)]));
}

function spell(type: ValueType, value: unknown): Json {
  return typeof type === 'number' || type.kind === 'enum'
    ? spellScalar(type, value)
    : spellMessage(value as ReflectMessage);
}

/** The occurrences of one unknown field: an integer or a text if it can be, and otherwise its bytes with their tags. */
function spellUnknown(all: UnknownField[]): Json {
  const { BinaryReader, BinaryWriter, WireType } = wire();
  const [{ wireType, data }] = all as [UnknownField];
  if (all.length === 1 && wireType === WireType.Varint)
    return spellInteger(BigInt(new BinaryReader(data).int64()));
  const content = all.length === 1 && wireType === WireType.LengthDelimited && new BinaryReader(data).bytes();
  if (content && isUtf8(content)) return Buffer.from(content).toString();
  const writer = new BinaryWriter();
  for (const field of all) writer.tag(field.no, field.wireType).raw(field.data);
  return { bytes: Buffer.from(writer.finish()).toString('base64') };
}
