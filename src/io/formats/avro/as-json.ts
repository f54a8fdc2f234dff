// Turns Avro straight into the JSON text of what `readAvro` would give, which is many times quicker than building the
// value. Each pair of a writer's type and a reader's becomes a function. The rarer types still go through `readAvro`.
import { isUtf8 } from 'node:buffer';
import { branchFor, fieldFor } from '../../../contract/schema/avro/resolution.ts';
import { type AvroRecord, type AvroType, needsName } from '../../../contract/schema/avro/types.ts';
import { spellLong } from '../../../contract/schema/avro/values.ts';
import { memoByPair } from '../../../core/json/memo.ts';
import { stringifyJson } from '../../../core/json/stringify.ts';
import type { Json } from '../../../core/json/value.ts';
import { FormatError, isFormatError } from '../format-error.ts';
import type { Cursor } from './binary.ts';
import { readAvro } from './read.ts';

type Transcoder = (cursor: Cursor) => void;

/** Text of `size` bytes, four to a word. */
interface Words {
  size: number;
  words: number[];
}

const MOST = { bytes: 2 ** 20, depth: 100 };
const [QUOTE, COMMA, COLON, ZERO] = [0x22, 0x2c, 0x3a, 0x30];

/** The text is seldom longer than this, as a multiple of the message. */
const USUAL_GROWTH = 16;

/** A copy of the message. A view can be read and written four bytes at a time. */
const sourceBytes = Buffer.allocUnsafeSlow(MOST.bytes);
const source = new DataView(sourceBytes.buffer);
/** The texts of many messages, one after another. Each is given out where it lies, and `length` is where the last ends. */
let textBytes = Buffer.allocUnsafeSlow(MOST.bytes);
let text = new DataView(textBytes.buffer);
let length = 0;
let depth = 0;
let dropsUnknown = false;

/** Gives `undefined` for a message that is very large or not valid, which `readAvro` must then read. */
export function avroAsJson(
  cursor: Cursor,
  writer: AvroType,
  reader: AvroType,
  drops = false,
): Buffer | undefined {
  if (length + USUAL_GROWTH * cursor.bytes.length > MOST.bytes) {
    textBytes = Buffer.allocUnsafeSlow(MOST.bytes);
    text = new DataView(textBytes.buffer);
    length = 0;
  }
  const start = length;
  depth = 0;
  dropsUnknown = drops;
  try {
    sourceBytes.set(cursor.bytes);
    transcoderOf(writer, reader)(cursor);
  } catch (error) {
    if (isFormatError(error) || error instanceof RangeError) return undefined;
    throw error;
  }
  if (cursor.left > 0) return undefined;
  const json = textBytes.subarray(start, length);
  return isUtf8(json) ? json : undefined;
}

const transcoderOf: (writer: AvroType, reader: AvroType) => Transcoder = memoByPair(
  (writer: AvroType, reader: AvroType) =>
    quickTranscoder(writer, reader) ??
    ((cursor: Cursor) => putValue(readAvro(cursor, writer, reader, dropsUnknown))),
);

function quickTranscoder(writer: AvroType, reader: AvroType): Transcoder | undefined {
  if (writer.kind === 'union') return oneOf(writer.branches.map((branch) => transcoderOf(branch, reader)));
  if (reader.kind === 'union') {
    const branch = branchFor(writer, reader);
    return branch && !needsName(reader, branch) ? transcoderOf(writer, branch) : undefined;
  }
  if (writer.kind !== reader.kind) return undefined;
  if (writer.kind === 'record') return recordTranscoder(writer, reader as AvroRecord);
  if ('items' in writer && 'items' in reader)
    return listTranscoder(transcoderOf(writer.items, reader.items), writer.kind === 'map');
  if (writer.kind === 'enum' && reader.kind === 'enum') {
    const areKnown = writer.symbols.every((symbol) => reader.symbols.includes(symbol));
    return areKnown ? oneOf(writer.symbols.map(constant)) : undefined;
  }
  const [was, logical] = [writer, reader].map((type) => ('logical' in type ? type.logical : undefined));
  if (was?.name !== logical?.name) return undefined;
  if (writer.kind === 'null') return constant(null);
  if (writer.kind === 'string') return putString;
  if (writer.kind === 'boolean') {
    const choices = [false, true].map(constant);
    return (cursor) => (choices[cursor.byte()] ?? giveUp())(cursor);
  }
  if (writer.kind === 'double') return putDouble;
  if (writer.kind !== 'int' && writer.kind !== 'long') return undefined;
  return logical ? (cursor) => putValue(spellLong(cursor.long(), logical)) : putInteger;
}

function recordTranscoder(writer: AvroRecord, reader: AvroRecord): Transcoder | undefined {
  const targets = writer.fields.flatMap(({ name }) => fieldFor(name, reader) ?? []);
  if (targets.length === 0 || new Set(targets).size < writer.fields.length) return undefined;
  const keys = targets.map(({ name }, at) => wordsOf(`${at === 0 ? '{' : ','}${JSON.stringify(name)}:`));
  const defaults = reader.fields
    .filter((field) => field.default !== undefined && !targets.includes(field))
    .map((field) => `,${JSON.stringify(field.name)}:${stringifyJson(field.default as Json)}`);
  const ending = wordsOf(`${defaults.join('')}}`);
  let fields: Transcoder[] | undefined;
  return (cursor) => {
    // Made on first use, since a record may hold itself.
    fields ??= writer.fields.map(({ type }, at) => transcoderOf(type, targets[at]?.type as AvroType));
    if (++depth > MOST.depth) giveUp();
    for (let at = 0; at < fields.length; at++) {
      put(keys[at] as Words);
      (fields[at] as Transcoder)(cursor);
    }
    put(ending);
    depth--;
  };
}

function listTranscoder(putItem: Transcoder, isMap: boolean): Transcoder {
  const [opening, closing] = [...Buffer.from(isMap ? '{}' : '[]')] as [number, number];
  return (cursor) => {
    text.setUint8(length++, opening);
    let isFirst = true;
    for (let count = cursor.blockCount(); count > 0; count = cursor.blockCount()) {
      for (; count > 0; count--, isFirst = false) {
        if (!isFirst) text.setUint8(length++, COMMA);
        if (isMap) {
          putString(cursor);
          text.setUint8(length++, COLON);
        }
        putItem(cursor);
      }
    }
    text.setUint8(length++, closing);
  };
}

function oneOf(choices: Transcoder[]): Transcoder {
  return (cursor) => (choices[cursor.count()] ?? giveUp())(cursor);
}

function constant(value: Json): Transcoder {
  const spelling = wordsOf(stringifyJson(value));
  return () => put(spelling);
}

function putString(cursor: Cursor): void {
  const start = cursor.skip(cursor.count());
  const end = cursor.offset;
  const shift = length + 1 - start;
  const from = source;
  const to = text;
  let special = 0;
  let marks = 0;
  let at = start;
  for (; at < end; at += 4) {
    const word = from.getInt32(at, true);
    to.setInt32(at + shift, word, true);
    special |= marks;
    // A subtraction sets the top bit of the first quote, backslash or control character.
    marks =
      (((word ^ 0x22222222) - 0x01010101) | ((word ^ 0x5c5c5c5c) - 0x01010101) | (word - 0x20202020)) & ~word;
  }
  // The shift drops the bytes of the last word that are past the end.
  special = (special | (marks << (8 * (at - end)))) & 0x80808080;
  if (special === 0) {
    to.setUint8(length, QUOTE);
    to.setUint8(end + shift, QUOTE);
    length = end + shift + 1;
  } else {
    const bytes = cursor.bytes.subarray(start, end);
    putValue(isUtf8(bytes) ? bytes.toString() : giveUp());
  }
}

function putInteger(cursor: Cursor): void {
  const start = cursor.offset;
  const number = cursor.count();
  if (number < 0 || number >= 2 ** 31) {
    cursor.offset = start;
    putValue(spellLong(cursor.long()));
    return;
  }
  let end = length + 1;
  for (let rest = number | 0; rest >= 10; rest = (rest / 10) | 0) end++;
  for (let rest = number | 0, at = end - 1; at >= length; rest = (rest / 10) | 0)
    text.setUint8(at--, ZERO + (rest % 10));
  length = end;
}

function putDouble(cursor: Cursor): void {
  const number = cursor.bytes.readDoubleLE(cursor.skip(8));
  putValue(Number.isFinite(number) ? number : String(number));
}

function putValue(value: Json): void {
  const spelling = stringifyJson(value);
  // A UTF-16 unit takes three bytes at most.
  if (length + 3 * spelling.length > MOST.bytes) giveUp();
  length += textBytes.write(spelling, length);
}

function wordsOf(spelling: string): Words {
  const bytes = Buffer.from(`${spelling}   `);
  const size = bytes.length - 3;
  return { size, words: Array.from({ length: Math.ceil(size / 4) }, (_, at) => bytes.readInt32LE(4 * at)) };
}

function put({ size, words }: Words): void {
  const to = text;
  const start = length;
  for (let at = 0; at < words.length; at++) to.setInt32(start + 4 * at, words[at] as number, true);
  length = start + size;
}

function giveUp(): never {
  throw new FormatError('it is left to readAvro');
}
