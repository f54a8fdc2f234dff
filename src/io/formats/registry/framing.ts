// Confluent's wire format: a zero byte, the schema's id in four bytes, and then the message.
import { FormatError } from '../format-error.ts';
import { type Registered, type SchemaType, schemaWithId, UNUSED_ID } from './schemas.ts';

export const PREFIX_BYTES = 5;
const MAGIC_BYTE = 0;

export function withId({ id }: Pick<Registered, 'id'>, ...parts: Uint8Array[]): Buffer {
  const bytes = Buffer.allocUnsafe(parts.reduce((size, { length }) => size + length, PREFIX_BYTES));
  bytes[0] = MAGIC_BYTE;
  let end = bytes.writeUInt32BE(id, 1);
  for (const part of parts) {
    bytes.set(part, end);
    end += part.length;
  }
  return bytes;
}

export function startsWithId(bytes: Buffer): boolean {
  return (
    bytes.length >= PREFIX_BYTES &&
    bytes[0] === MAGIC_BYTE &&
    schemaWithId(bytes.readUInt32BE(1)) !== undefined
  );
}

/** The writer's schema, and what follows its id. */
export function withoutId(bytes: Buffer, type: SchemaType): [Registered, Buffer] {
  return [schemaOf(bytes, type), bytes.subarray(PREFIX_BYTES)];
}

export function schemaOf(bytes: Buffer, type: SchemaType): Registered {
  if (bytes.length < PREFIX_BYTES || bytes[0] !== MAGIC_BYTE)
    throw new FormatError('it does not start with the magic byte 0 and the id of a schema');
  const id = bytes.readUInt32BE(1);
  const schema = schemaWithId(id);
  if (!schema) throw new FormatError(`the registry has no schema with the id ${id}`);
  if (schema.type !== type)
    throw new FormatError(`the schema with the id ${id} is of the type ${schema.type}`);
  return schema;
}

/** What producers that do not use the registry would send: the message with no prefix, with another first byte, and as JSON. */
export function misframed(message: Buffer, prefixBytes = PREFIX_BYTES): Buffer[] {
  // Newer clients take a first byte of 1 for the start of a GUID.
  const bare = [message.subarray(prefixBytes)].filter(([first = MAGIC_BYTE]) => first > 1);
  return [...bare, Buffer.concat([Buffer.of(2), message.subarray(1)]), Buffer.from('{"magic":"none"}')];
}

export function withUnknownId(message: Buffer): Buffer {
  return withId({ id: UNUSED_ID }, message.subarray(PREFIX_BYTES));
}
