import { existsSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { globSync } from 'tinyglobby';
import { type Delimiter, splitAll, WHOLE } from '../core/json/delimiter.ts';
import { withoutMarks } from '../core/json/lines.ts';
import {
  type JsonDocument,
  JsonLimitError,
  JsonSyntaxError,
  parseJsonDocuments,
  parseJsonElements,
  tryParseJson,
} from '../core/json/parse.ts';
import { isJsonMessage, type JsonMessage, messageFrom, messageFromBytes } from '../core/message.ts';
import { isContainerFile } from '../io/formats/avro/container.ts';
import { type Codec, codecInFile, codecOf, isByLine } from '../io/formats/codec.ts';
import { isFormatError } from '../io/formats/format-error.ts';
import { delimiterOf } from '../io/formats/framing.ts';
import { hintOf } from '../io/formats/hint.ts';
import { completed, decoded, messageOnWire } from '../io/formats/wire-form.ts';
import { refuseOutside } from './files/confinement.ts';
import { locatingSyntaxErrors } from './files/data-file.ts';
import { decodeText, isGzip, isWideText, lineAt, notUtf8, readBytes, refuseBareCr } from './files/read.ts';
import { displayPath, type Location, SetupError } from './files/setup-error.ts';
import { nativesOf } from './schema/native/native.ts';
import type { SchemaNode } from './schema/node.ts';
import { accepts } from './schema/validator.ts';

export interface Recorded extends JsonMessage {
  line: number;
}

interface Document extends JsonMessage {
  offset: number;
}

const MOST_UNZIPPED_BYTES = 256 * 2 ** 20;

/** The files that a name or a glob stands for, in the first folder that has any. */
export function findFiles(pattern: string, folders: string[], namedAt?: Location): string[] {
  for (const cwd of folders) {
    const plain = resolve(cwd, pattern);
    refuseOutside(plain, () => namedAt);
    if (existsSync(plain) && statSync(plain).isDirectory())
      throw new SetupError(
        `"${pattern}" is a folder`,
        `Name the files in it, as in "${join(pattern, '*')}".`,
        namedAt,
      );
    const files = existsSync(plain) ? [plain] : globSync(pattern, { cwd, absolute: true }).sort();
    for (const file of files) refuseOutside(file, () => namedAt);
    if (files.length > 0) return files;
  }
  const names = folders.map(displayPath).map((name) => (name === '.' ? 'the current folder' : name));
  const remedy = `The path is relative to ${[...new Set(names)].join(' or ')}.`;
  throw new SetupError(`no file matches "${pattern}"`, remedy, namedAt);
}

/** Recorded messages: NDJSON, a JSON array, or documents laid out in any way. Each keeps its own spelling. */
export function readTraffic(file: string, schema: SchemaNode, wire?: Codec): JsonMessage[] {
  return trafficIn(readBytes(file), file, schema, wire);
}

export function trafficIn(stored: Buffer, file: string, schema: SchemaNode, wire?: Codec): JsonMessage[] {
  const bytes = unzipped(stored, file);
  const codec = codecForFile(file, withoutMarks(bytes), schema, wire);
  const messages = parseMessages(isByLine(codec) ? withoutMarks(bytes) : bytes, file, codec, schema);
  return messages.map((message) => completed(wire, message));
}

export function unzipped(bytes: Buffer, file: string): Buffer {
  try {
    return isGzip(bytes) ? gunzipSync(bytes, { maxOutputLength: MOST_UNZIPPED_BYTES }) : bytes;
  } catch (error) {
    if (!(error instanceof RangeError)) throw cutShort(file, error);
    const remedy = 'Take a part of it. "stagecheck replay" takes any size.';
    throw new SetupError('it unzips to more than 256 MB', remedy, { file });
  }
}

export function cutShort(file: string, cause: unknown): SetupError {
  const problem = `cannot be read to its end: ${(cause as Error).message}`;
  return new SetupError(problem, 'Check that the file is whole.', { file });
}

/**
 * The codec to read a file with, or `undefined` for JSON. A file is taken to be in the format of `wire`, unless it
 * is clearly JSON. With no `wire`, it is taken for JSON unless it is clearly CSV, XML or text.
 */
export function codecForFile(
  file: string,
  head: Buffer,
  schema: SchemaNode,
  wire?: Codec,
): Codec | undefined {
  if (/\.(json|ndjson|jsonl)(\.gz)?$/i.test(file)) return undefined;
  if (/\.avro$/i.test(file) || isContainerFile(head))
    return codecInFile(codecOf({ name: 'avro' }, [schema]) as Codec);
  const isProtobuf = /\.(pb|binpb|bin)$/i.test(file) && nativesOf(schema)[0]?.format === 'protobuf';
  const binary = wire?.format.binary ? wire : isProtobuf && codecOf({ name: 'protobuf' }, [schema]);
  if (binary && !/\.[ct]sv(\.gz)?$/i.test(file)) return codecInFile(binary);
  const start = head.toString('utf8', 0, 1000).trimStart();
  const codec =
    (binary ? undefined : wire) ??
    (/\.[ct]sv(\.gz)?$/i.test(file) ? codecOf({ name: 'csv' }, [schema]) : undefined);
  if (codec?.format.header) {
    refuseUnreadableRows(head, file);
    return codecInFile(codec);
  }
  if (wire?.format.holdsOnlyStrings) refuseBareCr(start, file);
  if (wire) return wire.format.opening && /^[{["]/.test(start) ? undefined : wire;
  if (/\.xml(\.gz)?$/i.test(file)) return codecOf({ name: 'xml' }, [schema]);
  const { types } = hintOf([schema]);
  return types.size === 1 && types.has('string') && !/^(\[\s*)?"/.test(start)
    ? codecOf({ name: 'text' }, [])
    : undefined;
}

/** Such a file would be read as one long header, with no row. */
export function refuseUnreadableRows(head: Buffer, file: string): void {
  if (isWideText(head)) throw notUtf8(file);
  // A quoted cell may hold LF, whatever ends the rows.
  refuseBareCr(head.toString('utf8', 0, 1000).replace(/"[^"]*"?/g, '""'), file);
}

/** The messages of a whole file. Without a codec they are JSON. */
export function parseMessages(
  bytes: Buffer,
  file: string,
  codec?: Codec,
  schema: SchemaNode = true,
): Recorded[] {
  if (codec && !codec.format.documents) return delimitedMessages(bytes, file, codec);
  const text = decodeText(bytes, file);
  const documents = codec ? documentsOf(text, codec, { file, line: 1 }) : jsonDocuments(text, file, schema);
  const name = displayPath(file);
  let [line, counted] = [1, 0];
  return documents.map(({ offset, ...message }) => {
    line += text.slice(counted, offset).split('\n').length - 1;
    counted = offset;
    return { ...message, line, origin: `${name}:${line}` };
  });
}

/** How a file holds messages of a format, whichever transport they are for. */
export function delimiterInFile(file: string, { format, delimiter: own }: Codec): Delimiter {
  const delimiter = format.header || format.binary ? own : delimiterOf(format);
  if (delimiter !== WHOLE) return delimiter;
  const problem = `the binary format "${format.name}" has no framing, so a file cannot hold its messages`;
  throw new SetupError(problem, 'Write them as JSON, in a file named .ndjson.', { file });
}

/** Each message's `line` is its number in the file. A header counts as one, as it does in a spreadsheet. */
function delimitedMessages(bytes: Buffer, file: string, codec: Codec): Recorded[] {
  const [noun, first] = codec.format.header ? ['row', 2] : ['message', 1];
  return splitAll(delimiterInFile(file, codec), bytes).map((each, index) => {
    const [message, line] = [messageFrom(decoded(codec, each)), first + index];
    if (isJsonMessage(message)) return { ...message, line, origin: `${displayPath(file)}:${line}` };
    const problem = `${noun} ${line} is not ${codec.title}: ${message.wire?.problem}`;
    throw new SetupError(problem, 'Fix it. If the file holds JSON, name it .json or .ndjson.', { file });
  });
}

/** For a format that has `documents`. `start` is where the text begins. */
export function documentsOf(text: string, codec: Codec, start: Required<Location>): Document[] {
  try {
    return (codec.format.documents?.(text, codec.context) ?? []).map(({ value, spelling, offset }) => ({
      ...messageOnWire(value, { codec, bytes: Buffer.from(spelling) }),
      offset,
    }));
  } catch (error) {
    if (!isFormatError(error)) throw error;
    const at = { ...start, line: start.line + lineAt(text, error.offset) - 1 };
    throw new SetupError(
      `not a message in ${codec.title}: ${error.message}`,
      'Fix it, or the "format" of the stage.',
      at,
    );
  }
}

function jsonDocuments(text: string, file: string, schema: SchemaNode): Document[] {
  let documents = locatingSyntaxErrors(text, file, parseTraffic);
  const [only] = documents;
  if (documents.length === 1 && Array.isArray(only?.value)) {
    const isOneMessage = accepts(schema, only.value) && !only.value.every((item) => accepts(schema, item));
    if (!isOneMessage) documents = parseJsonElements(text);
  }
  return documents.map((document) => ({ ...messageFromDocument(document), offset: document.offset }));
}

/** The parser notices a truncated line only on a later line. For NDJSON, report the first line that fails to parse alone. */
function parseTraffic(text: string): JsonDocument[] {
  try {
    return parseJsonDocuments(text);
  } catch (error) {
    if (error instanceof JsonLimitError) throw error;
    const lines = [...text.matchAll(/[^\n]+/g)].filter(([line]) => line.trim() !== '');
    const isWhole = (line: RegExpExecArray | undefined): boolean =>
      tryParseJson(line?.[0] ?? '') !== undefined;
    // A line of a pretty-printed document may be a whole value too, but it is indented.
    const isByLine = isWhole(lines[0]) || (isWhole(lines.at(-1)) && /^\S/.test(lines.at(-1)?.[0] ?? ''));
    const bad = isByLine ? lines.find((line) => !isWhole(line)) : undefined;
    throw bad ? new JsonSyntaxError(messageFromBytes(Buffer.from(bad[0])).problem ?? '', bad.index) : error;
  }
}

export function messageFromDocument({ compact, value }: JsonDocument, origin?: string): JsonMessage {
  return { bytes: Buffer.from(compact), value, origin };
}
