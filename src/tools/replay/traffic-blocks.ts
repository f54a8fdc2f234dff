import { createReadStream } from 'node:fs';
import { pipeline, type Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';
import type { Contract } from '../../contract/contract.ts';
import { isGzip, isWideText, notUtf8 } from '../../contract/files/read.ts';
import { displayPath, SetupError } from '../../contract/files/setup-error.ts';
import {
  codecForFile,
  cutShort,
  delimiterInFile,
  parseMessages,
  type Recorded,
  refuseUnreadableRows,
} from '../../contract/traffic.ts';
import { joinLines, trimmed, withoutMarks } from '../../core/json/lines.ts';
import { messageFromBytes, type Parcel, type WireForm } from '../../core/message.ts';
import { type Codec, isByLine } from '../../io/formats/codec.ts';
import { isFormatError } from '../../io/formats/format-error.ts';
import { decoded } from '../../io/formats/wire-form.ts';
import { isFormattedByLine, isLineByLine, showsLayout } from './layout.ts';

const BLOCK_BYTES = 512 * 1024;
const MOST = { lineBytes: 64 * 2 ** 20, documentBytes: 64 * 2 ** 20 };
const LF = 0x0a;
const NO_BYTES = Buffer.alloc(0);

export const STDIN = '-';

export interface TrafficBlock {
  /** Whole lines of JSON. */
  lines: Buffer;
  /** Each line in the stage's Avro or Protobuf, if all are at hand. They are then known to survive that format. */
  wires?: (WireForm | undefined)[];
}

export function trafficName(file: string): string {
  return file === STDIN ? 'stdin' : displayPath(file);
}

/** Recorded traffic in blocks. `onRead` is told how many bytes of the file have been read. */
export async function* trafficBlocks(
  file: string,
  contract: Contract,
  onRead: (bytes: number) => void,
): AsyncGenerator<TrafficBlock> {
  const codec = contract.codecs?.input;
  const isHandWritten =
    codec?.format.schemaFile && !codecForFile(file, NO_BYTES, contract.input, codec)?.format.binary;
  for await (const block of blocksAsWritten(file, contract, onRead))
    yield isHandWritten ? asReadBack(block.lines, codec) : block;
}

/** Messages that a user wrote, as an Avro or Protobuf reader would give them: with defaults, and in the usual spelling. */
function asReadBack(block: Buffer, codec: Codec): TrafficBlock {
  const wires: TrafficBlock['wires'] = [];
  let areAllAtHand = true;
  const lines = eachLineOf(block, (line, number) => {
    const parcel = readBack(line, codec);
    wires[number] = parcel?.wire;
    areAllAtHand &&= parcel !== undefined;
    return parcel?.bytes ?? line;
  });
  return { lines, wires: areAllAtHand ? wires : undefined };
}

/** Screening says what is wrong with a line that cannot be written. */
function readBack(line: Buffer, codec: Codec): Parcel | undefined {
  const { value } = messageFromBytes(line);
  try {
    const parcel = value === undefined ? undefined : decoded(codec, codec.write(value));
    return parcel?.wire?.problem ? undefined : parcel;
  } catch (error) {
    if (isFormatError(error)) return undefined;
    throw error;
  }
}

async function* blocksAsWritten(
  file: string,
  { input: schema, codecs }: Contract,
  onRead: (bytes: number) => void,
): AsyncGenerator<TrafficBlock> {
  const name = trafficName(file);
  const framed = codecForFile(file, NO_BYTES, schema, codecs?.input);
  if (framed && !isByLine(framed))
    return yield* framesAsJson(chunksOf(file, name, onRead), name, framed, codecs?.input);
  const blocks = wholeLines(chunksOf(file, name, onRead), name);
  // A pipe may deliver a line at a time, and the layout must not depend on that.
  let head: Buffer = NO_BYTES;
  let hasEnded = false;
  while (!hasEnded && head.length < BLOCK_BYTES && !showsLayout(head)) {
    const { value } = await blocks.next();
    hasEnded = !value;
    if (value) head = Buffer.concat([head, withoutMarks(value)]);
  }
  if (head.length === 0) return;
  if (isWideText(head)) throw notUtf8(name);
  const codec = codecForFile(file, head, schema, codecs?.input);
  if (codec ? isFormattedByLine(head, codec) : isLineByLine(head, schema)) {
    yield asJson(head, codec);
    for await (const block of blocks) yield asJson(withoutMarks(block), codec);
    return;
  }
  const all = [head];
  let size = head.length;
  for await (const block of blocks) {
    size += block.length;
    all.push(withoutMarks(block));
    if (size > MOST.documentBytes)
      throw codec
        ? tooLarge(name, `${codec.title} on several lines`, 'Put each message on a line of its own.')
        : tooLarge(
            name,
            'an array or pretty-printed JSON',
            "Make it one message a line, as with: jq -c '.[]'",
          );
  }
  yield { lines: onTheirLines(parseMessages(Buffer.concat(all), name, codec, schema)) };
}

async function* framesAsJson(
  chunks: AsyncIterable<Buffer>,
  file: string,
  codec: Codec,
  sendsIn: Codec | undefined,
): AsyncGenerator<TrafficBlock> {
  const splitter = delimiterInFile(file, codec).splitter();
  const forwarded = ({ wire }: Parcel): WireForm | undefined => {
    if (!wire || wire.problem || sendsIn?.format !== codec.format) return undefined;
    const bytes = codec.format.forward?.(wire.bytes, codec.context, sendsIn.context);
    return bytes && { codec: sendsIn, bytes };
  };
  const asBlocks = (messages: Buffer[]): TrafficBlock[] => {
    const parcels = messages.map((bytes) => decoded(codec, bytes));
    const [lines, wires] = [joinLines(parcels.map(({ bytes }) => bytes)), parcels.map(forwarded)];
    return messages.length > 0 ? [{ lines, wires: wires.includes(undefined) ? undefined : wires }] : [];
  };
  // A blank line stands for the header, so that each row keeps its number.
  if (codec.format.header) yield { lines: Buffer.of(LF) };
  let isFirst = true;
  for await (const chunk of chunks) {
    if (isFirst && codec.format.header) refuseUnreadableRows(chunk, file);
    isFirst = false;
    yield* asBlocks(splitter.push(chunk));
  }
  yield* asBlocks(splitter.flush());
}

/** Each message keeps the number of the line that it starts on. Those that shared a line take the next ones. */
function onTheirLines(messages: Recorded[]): Buffer {
  const lines: Buffer[] = [];
  for (const { bytes, line } of messages) {
    while (lines.length < line - 1) lines.push(NO_BYTES);
    lines.push(bytes);
  }
  return joinLines(lines);
}

async function* chunksOf(
  file: string,
  name: string,
  onRead: (bytes: number) => void,
): AsyncGenerator<Buffer> {
  const source: Readable =
    file === STDIN ? process.stdin : createReadStream(file, { highWaterMark: BLOCK_BYTES });
  const chunks = (source as AsyncIterable<Buffer>)[Symbol.asyncIterator]();
  async function* counted(first: IteratorResult<Buffer>): AsyncGenerator<Buffer> {
    let read = 0;
    for (let next = first; !next.done; next = await chunks.next()) {
      read += next.value.length;
      onRead(read);
      yield next.value;
    }
  }
  try {
    const first = await chunks.next();
    yield* !first.done && isGzip(first.value)
      ? pipeline(counted(first), createGunzip({ chunkSize: BLOCK_BYTES }), () => {})
      : counted(first);
  } catch (error) {
    throw cutShort(name, error);
  }
}

async function* wholeLines(chunks: AsyncIterable<Buffer>, file: string): AsyncGenerator<Buffer, undefined> {
  let pieces: Buffer[] = [];
  let size = 0;
  let isFirst = true;
  for await (const chunk of chunks) {
    const end = chunk.lastIndexOf(LF) + 1;
    if (end > 0) {
      // Only the line that was cut is copied. The first block stays whole, since it shows how the traffic is laid out.
      const seam = isFirst ? end : chunk.indexOf(LF) + 1;
      yield Buffer.concat([...pieces, chunk.subarray(0, seam)]);
      if (seam < end) yield chunk.subarray(seam, end);
      [pieces, size, isFirst] = [[], 0, false];
    }
    pieces.push(chunk.subarray(end));
    size += chunk.length - end;
    if (size > MOST.lineBytes) throw tooLarge(file, 'one line', 'Put each message on a line of its own.');
  }
  if (size > 0) yield Buffer.concat([...pieces, Buffer.of(LF)]);
}

function asJson(block: Buffer, codec: Codec | undefined): TrafficBlock {
  return { lines: codec ? eachLineOf(block, (line) => decoded(codec, line).bytes) : block };
}

/** Blank lines stay, so that each line keeps its number. */
function eachLineOf(block: Buffer, convert: (line: Buffer, number: number) => Buffer): Buffer {
  const lines: Buffer[] = [];
  for (let start = 0, end = 0; start < block.length; start = end + 1) {
    end = block.indexOf(LF, start);
    const line = trimmed(block.subarray(start, end));
    lines.push(line ? convert(line, lines.length) : NO_BYTES);
  }
  return joinLines(lines);
}

function tooLarge(file: string, what: string, remedy: string): SetupError {
  return new SetupError(`more than 64 MB of this traffic is ${what}`, remedy, { file });
}
