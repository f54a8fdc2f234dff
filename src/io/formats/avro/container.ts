// Avro's object container files: a header with the writer's schema, then blocks of messages.
// Off the stream, each message has the id of that schema in front, as it would with a registry.
import { inflateRawSync } from 'node:zlib';
import { SetupError } from '../../../contract/files/setup-error.ts';
import type { AvroType } from '../../../contract/schema/avro/types.ts';
import type { Delimiter, Splitter } from '../../../core/json/delimiter.ts';
import { MOST_CONTAINERS } from '../../../core/json/limits.ts';
import type { Framing } from '../format.ts';
import { FormatError, isFormatError } from '../format-error.ts';
import { BROKEN_FRAME, brokenFrame, delimiterOf } from '../framing.ts';
import { PREFIX_BYTES, withId } from '../registry/framing.ts';
import { type Registered, registerAvro, registerText } from '../registry/schemas.ts';
import { Cursor, CutShort, long, sized } from './binary.ts';
import { skipAvro } from './skip.ts';
import { unsnappy } from './snappy.ts';

interface Header {
  schema: Registered;
  codec: string;
  sync: Buffer;
}

const MAGIC = Buffer.from('Obj\x01');
/** Any 16 bytes will do. These are fixed, so that a run can be repeated. */
const SYNC = Buffer.from('stagecheck\x00\x80\xfe\x7f\x01\xa5', 'latin1');
const MOST_UNPACKED_BYTES = 256 * 2 ** 20;
const BULK = { messages: 100, perBlock: 50 };
const CHECKSUM_BYTES = 4;

export function isContainerFile(head: Buffer): boolean {
  return MAGIC.equals(head.subarray(0, MAGIC.length));
}

/** For a stream that we write. No block waits for later messages, so a stage gets each at once. */
export function writingContainer(type: AvroType): Delimiter {
  const schema = registerAvro(type);
  const metadata = ['avro.schema', schema.text, 'avro.codec', 'null'].map((text) => sized(Buffer.from(text)));
  return {
    header: () => Buffer.concat([MAGIC, long(metadata.length / 2), ...metadata, long(0), SYNC]),
    join: (messages) => Buffer.concat(blocksOf(messages)),
    splitter: (mostBytes) => containerSplitter(mostBytes, { schema, codec: 'null', sync: SYNC }),
  };
}

/** A few messages have a block each. Bulk goes in larger blocks, since readers take their time over each. */
function blocksOf(messages: readonly Buffer[]): Buffer[] {
  const count = messages.length < BULK.messages ? 1 : BULK.perBlock;
  const parts: Buffer[] = [];
  for (let start = 0; start < messages.length; start += count) {
    const bodies = messages.slice(start, start + count).map((each) => each.subarray(PREFIX_BYTES));
    parts.push(
      long(bodies.length),
      long(bodies.reduce((size, { length }) => size + length, 0)),
      ...bodies,
      SYNC,
    );
  }
  return parts;
}

/** For a stream that another program writes. */
export const READING_CONTAINER: Delimiter = {
  join: (messages) => Buffer.concat(messages),
  splitter: (mostBytes) => containerSplitter(mostBytes),
};

/** Cuts a stream into its headers and blocks. It has several headers where a writer was started again. */
const PARTS: Framing = {
  frame: (part) => part,
  split(bytes) {
    const cursor = new Cursor(bytes);
    try {
      if (bytes[0] === MAGIC[0]) readMetadata(cursor);
      else readBlock(cursor);
      cursor.take(SYNC.length);
      return { message: bytes.subarray(0, cursor.offset), length: cursor.offset };
    } catch (error) {
      if (error instanceof CutShort) return undefined;
      throw error;
    }
  },
};

function containerSplitter(mostBytes: number | undefined, first?: Header): Splitter {
  const parts = delimiterOf({ binary: true, framing: PARTS }).splitter(mostBytes);
  let header = first;
  function messagesIn(part: Buffer): Buffer[] {
    try {
      if (isContainerFile(part)) header = readHeader(part);
      else if (!header) throw new FormatError('it does not start with the header of a container file');
      else
        return BROKEN_FRAME.equals(part.subarray(0, BROKEN_FRAME.length))
          ? [part]
          : messagesInBlock(part, header);
      return [];
    } catch (error) {
      if (isFormatError(error)) return [brokenFrame(part, error.message)];
      throw error;
    }
  }
  return {
    push: (chunk) => parts.push(chunk).flatMap(messagesIn),
    flush: () => parts.flush().flatMap(messagesIn),
  };
}

function readMetadata(cursor: Cursor): Map<string, string> {
  const metadata = new Map<string, string>();
  cursor.take(MAGIC.length);
  for (let count = cursor.blockCount(); count > 0; count = cursor.blockCount())
    while (count-- > 0) metadata.set(cursor.sized().toString(), cursor.sized().toString());
  return metadata;
}

function readBlock(cursor: Cursor): { count: number; packed: Buffer } {
  return { count: cursor.count(), packed: cursor.sized() };
}

function readHeader(part: Buffer): Header {
  const metadata = readMetadata(new Cursor(part));
  try {
    const schema = registerText('AVRO', metadata.get('avro.schema') ?? '', []);
    return { schema, codec: metadata.get('avro.codec') ?? 'null', sync: part.subarray(-SYNC.length) };
  } catch (error) {
    if (error instanceof SetupError)
      throw new FormatError(`the schema in its header is not valid: ${error.problem}`);
    throw error;
  }
}

function messagesInBlock(part: Buffer, { schema, codec, sync }: Header): Buffer[] {
  const { count, packed } = readBlock(new Cursor(part));
  if (!sync.equals(part.subarray(-SYNC.length)) || count < 0 || count > MOST_CONTAINERS)
    throw new FormatError('a block of the container file is damaged');
  const bytes = unpacked(packed, codec);
  const cursor = new Cursor(bytes);
  const messages: Buffer[] = [];
  while (messages.length < count) {
    const start = cursor.offset;
    skipAvro(cursor, schema.avro as AvroType);
    messages.push(withId(schema, bytes.subarray(start, cursor.offset)));
  }
  if (cursor.left > 0) throw new FormatError('a block holds more than its messages');
  return messages;
}

function unpacked(packed: Buffer, codec: string): Buffer {
  if (codec === 'null') return packed;
  if (codec === 'snappy') return unsnappy(packed.subarray(0, -CHECKSUM_BYTES), MOST_UNPACKED_BYTES);
  if (codec !== 'deflate')
    throw new SetupError(
      `an Avro container file is compressed with ${codec}, which cannot be read`,
      'Write it with deflate, snappy or no codec.',
    );
  try {
    return inflateRawSync(packed, { maxOutputLength: MOST_UNPACKED_BYTES });
  } catch (error) {
    throw new FormatError(`a block cannot be unpacked: ${(error as Error).message}`);
  }
}
