// A stream of a format with a header has that header once. Off the stream, each message has a copy of it in front.
import { type Delimiter, type Splitter, splitAll } from '../../core/json/delimiter.ts';
import { joinLines } from '../../core/json/lines.ts';
import { FormatError } from './format-error.ts';

const LF = Buffer.from('\n');

/** For a stream that we write, and whose header we know. */
export function writingHeader(rows: Delimiter, header: Buffer): Delimiter {
  return {
    ...rows,
    // Some readers take the line end of the whole stream from its first line.
    header: (first) => joinLines([header], first.subarray(-2).toString() === '\r\n' ? '\r\n' : '\n'),
  };
}

/** For a stream that another program writes: its first row is the header of all the others. */
export function readingHeader(rows: Delimiter): Delimiter {
  return { ...rows, splitter: (longestBytes) => afterHeader(rows.splitter(longestBytes)) };
}

export function withHeader(header: Buffer, row: Buffer): Buffer {
  return Buffer.concat([header, LF, row]);
}

/** A row alone is taken to be under the `usual` header. */
export function headerAndRow(rows: Delimiter, message: Buffer, usual?: Buffer): [Buffer, Buffer] {
  const parts = splitAll(rows, message);
  const [header, row] = parts.length === 1 ? [usual, parts[0]] : parts;
  if (header && row && parts.length <= 2) return [header, row];
  throw new FormatError('it is not a header and one row');
}

function afterHeader(splitter: Splitter): Splitter {
  let header: Buffer | undefined;
  const messagesOf = (rows: Buffer[]): Buffer[] => {
    if (!header && rows.length > 0) header = Buffer.from(rows.shift() as Buffer);
    return rows.map((row) => withHeader(header as Buffer, row));
  };
  return { push: (chunk) => messagesOf(splitter.push(chunk)), flush: () => messagesOf(splitter.flush()) };
}
