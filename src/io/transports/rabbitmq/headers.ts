// amqplib reads every number in a header as a double, and every string as UTF-8. Published again, a Java `Long` would be
// a byte or lose digits. So headers are read from the frames, into the `{ '!': type, value }` form that amqplib writes.

import { isUtf8 } from 'node:buffer';
import type { Readable } from 'node:stream';
import { isIntegerLiteral, literalOf, toDouble } from '../../../core/json/number.ts';
import { parseJson } from '../../../core/json/parse.ts';
import { isNumber, isObject, type Json, members } from '../../../core/json/value.ts';
import { FrameSplitter } from '../frames.ts';
import type { Header } from '../wire-message.ts';

const CONTENT_HEADER_FRAME = 2;
const AT = { size: 3, payload: 7, flags: 19, properties: 21 };
const HAS = { contentType: 0x8000, contentEncoding: 0x4000, headers: 0x2000 };

/** By AMQP's tag: amqplib's name for the type, its width, and how to read it. */
const FIXED_WIDTH: Record<string, [type: string, width: number, read: (bytes: Buffer) => unknown]> = {
  t: ['boolean', 1, (bytes) => bytes[0] !== 0],
  b: ['int8', 1, (bytes) => bytes.readInt8()],
  B: ['uint8', 1, (bytes) => bytes.readUInt8()],
  s: ['int16', 2, (bytes) => bytes.readInt16BE()],
  u: ['uint16', 2, (bytes) => bytes.readUInt16BE()],
  I: ['int32', 4, (bytes) => bytes.readInt32BE()],
  i: ['uint32', 4, (bytes) => bytes.readUInt32BE()],
  l: ['int64', 8, (bytes) => numberIfExact(bytes.readBigInt64BE())],
  L: ['int64', 8, (bytes) => numberIfExact(bytes.readBigInt64BE())],
  T: ['timestamp', 8, (bytes) => numberIfExact(bytes.readBigUInt64BE())],
  f: ['float', 4, (bytes) => bytes.readFloatBE()],
  d: ['double', 8, (bytes) => bytes.readDoubleBE()],
  D: ['decimal', 5, (bytes) => ({ places: bytes[0], digits: bytes.readUInt32BE(1) })],
};

/** Gives a function that must be called once for each message that arrives on this socket, and gives its headers. */
export function watchHeaders(socket: Readable): () => Header[] {
  const frames = new FrameSplitter((bytes) =>
    bytes.length < AT.payload ? AT.payload : AT.payload + bytes.readUInt32BE(AT.size) + 1,
  );
  const unread: Buffer[] = [];
  socket.on('data', (chunk: Buffer) => {
    for (const frame of frames.push(chunk)) if (frame[0] === CONTENT_HEADER_FRAME) unread.push(frame);
  });
  return () => headersIn(unread.shift() as Buffer);
}

export function amqpTable(headers: readonly Header[]): Record<string, unknown> {
  const amqpValue = (value: Header[1]): unknown => {
    if (typeof value !== 'object' || value === null || Buffer.isBuffer(value)) return value;
    return value.amqp ?? withTypes(parseJson(value.text));
  };
  return Object.fromEntries(headers.map(([name, value]) => [name, amqpValue(value)]));
}

/** Left alone, amqplib writes a small number as a byte, which a Java consumer cannot take for an `Integer`. */
function withTypes(value: Json): unknown {
  if (Array.isArray(value)) return value.map(withTypes);
  if (isObject(value))
    return {
      '!': 'object',
      value: Object.fromEntries(members(value).map(([key, each]) => [key, withTypes(each)])),
    };
  if (!isNumber(value)) return value;
  const whole = isIntegerLiteral(value) ? BigInt(literalOf(value)) : undefined;
  if (whole === undefined || whole !== BigInt.asIntN(64, whole))
    return { '!': 'double', value: toDouble(value) };
  return { '!': whole === BigInt.asIntN(32, whole) ? 'int32' : 'int64', value: numberIfExact(whole) };
}

function headersIn(frame: Buffer): Header[] {
  const flags = frame.readUInt16BE(AT.flags);
  if (!(flags & HAS.headers)) return [];
  const reader = new FieldReader(frame.subarray(AT.properties));
  for (const flag of [HAS.contentType, HAS.contentEncoding]) if (flags & flag) reader.shortText();
  return reader.table().map(([name, value]): Header => {
    if (value === null || typeof value === 'string' || Buffer.isBuffer(value)) return [name, value];
    return [name, { text: textOf(value), amqp: value }];
  });
}

class FieldReader {
  constructor(private rest: Buffer) {}

  shortText(): string {
    return this.take(this.take(1).readUInt8()).toString();
  }

  table(): [string, unknown][] {
    return this.list((reader) => [reader.shortText(), reader.value()]);
  }

  private value(): unknown {
    const tag = this.take(1).toString();
    const fixed = FIXED_WIDTH[tag];
    if (fixed) return { '!': fixed[0], value: fixed[2](this.take(fixed[1])) };
    if (tag === 'V') return null;
    if (tag === 'F') return { '!': 'object', value: Object.fromEntries(this.table()) };
    if (tag === 'A') return this.list((reader) => reader.value());
    const bytes = this.longBytes();
    return tag === 'S' && isUtf8(bytes) ? bytes.toString() : bytes;
  }

  private list<T>(read: (reader: FieldReader) => T): T[] {
    const reader = new FieldReader(this.longBytes());
    const items: T[] = [];
    while (reader.rest.length > 0) items.push(read(reader));
    return items;
  }

  private longBytes(): Buffer {
    return this.take(this.take(4).readUInt32BE());
  }

  private take(length: number): Buffer {
    const taken = this.rest.subarray(0, length);
    this.rest = this.rest.subarray(length);
    return taken;
  }
}

/** amqplib 0.10 writes no bigint. */
function numberIfExact(value: bigint): number | bigint {
  return Number.isSafeInteger(Number(value)) ? Number(value) : value;
}

/** JSON without the types. */
function textOf(typed: unknown): string {
  const text = JSON.stringify(typed, (_, each) => {
    const value = each?.['!'] ? each.value : each;
    return typeof value === 'bigint' ? String(value) : value;
  });
  return text.replace(/^"(.*)"$/, '$1');
}
