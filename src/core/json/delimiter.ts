import { asLine } from './body.ts';
import { joinLines, LineSplitter } from './lines.ts';

/** Cuts a stream of bytes into messages. */
export interface Splitter {
  push(chunk: Buffer): Buffer[];
  /** Like `push`, but without copying: each message is valid only during its call to `take`. */
  lend?(chunk: Buffer, take: (message: Buffer) => void): void;
  /** What is left when the stream ends. */
  flush(): Buffer[];
}

/** How messages are told apart in a stream of bytes. */
export interface Delimiter {
  /** Each message is followed by a line end. */
  isText?: boolean;
  /** What a stream starts with, given the first bytes that will follow it. */
  header?(first: Buffer): Buffer;
  join(messages: readonly Buffer[]): Buffer;
  splitter(longestLineBytes?: number): Splitter;
}

export const LINES: Delimiter = {
  isText: true,
  join: (messages) => joinLines(messages.map(asLine)),
  splitter: (longestLineBytes) => new LineSplitter(longestLineBytes),
};

/** For a transport that carries whole messages: each write is one. */
export const WHOLE: Delimiter = {
  join: (messages) => Buffer.concat(messages),
  splitter: () => ({ push: (chunk) => [chunk], flush: () => [] }),
};

export function splitAll(delimiter: Delimiter, bytes: Buffer): Buffer[] {
  const splitter = delimiter.splitter();
  return [...splitter.push(bytes), ...splitter.flush()];
}

/** Whether a reader of the stream would get this message back as it is. */
export function survives(delimiter: Delimiter, message: Buffer): boolean {
  const back = splitAll(delimiter, delimiter.join([message]));
  return back.length === 1 && message.equals(back[0] as Buffer);
}
