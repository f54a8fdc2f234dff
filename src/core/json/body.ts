import { messageFromBytes } from '../message.ts';
import { LineSplitter, trimmed } from './lines.ts';

const [LF, SPACE] = [0x0a, 0x20];

/** The body of a queue's message as one line. In JSON a line end can only be white space, so the value is the same. */
export function asLine(body: Buffer): Buffer {
  return body.includes(LF) ? (body.map((byte) => (byte === LF ? SPACE : byte)) as Buffer) : body;
}

/** Drops the line end that many tools add to a body. `undefined` for a blank body. */
export function withoutLineEnd(body: Buffer): Buffer | undefined {
  return trimmed(body[body.length - 1] === LF ? body.subarray(0, -1) : body);
}

/** A reply is one JSON value, on any number of lines, or else a message a line. */
export function messagesInBody(body: Buffer): Buffer[] {
  const splitter = new LineSplitter();
  const lines = [...splitter.push(body), ...splitter.flush()];
  return lines.length > 1 && messageFromBytes(body).value !== undefined ? [body] : lines;
}

/** Bytes, given as Latin-1, in the spelling of the step `upstream sends the bytes`. */
export function escapeBytes(line: string): string {
  return line.replace(/[^ -~]|["\\]/g, (byte) => `\\x${byte.charCodeAt(0).toString(16).padStart(2, '0')}`);
}
