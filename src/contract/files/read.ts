import { isUtf8 } from 'node:buffer';
import { readFileSync, statSync } from 'node:fs';
import { refuseOutside } from './confinement.ts';
import { displayPath, type Location, SetupError } from './setup-error.ts';

const MOST_MEGABYTES = 256;
const utf8 = new TextDecoder();
const REASONS: Record<string, string> = { ENOENT: 'there is no such file', EISDIR: 'it is a folder' };

/** `namedAt` is where the user wrote the file's name. */
export function readBytes(file: string, namedAt?: Location): Buffer {
  refuseOutside(file, () => namedAt);
  try {
    if (statSync(file).size <= MOST_MEGABYTES * 2 ** 20) return readFileSync(file);
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    const why = REASONS[code ?? ''] ?? message;
    throw new SetupError(`cannot read ${displayPath(file)}: ${why}`, 'Check the path.', namedAt);
  }
  throw new SetupError(
    `${displayPath(file)} is larger than the limit of ${MOST_MEGABYTES} MB`,
    'Use a part of it. "stagecheck replay" takes traffic of any size.',
    namedAt,
  );
}

/** Reads a hand-written text file, and converts CRLF to LF. */
export function readText(file: string, namedAt?: Location): string {
  const text = decodeText(readBytes(file, namedAt), file);
  refuseBareCr(text, file);
  return text.replaceAll('\r\n', '\n');
}

export function refuseBareCr(text: string, file: string): void {
  if (/\r[^\r\n]/.test(text) && !text.trimEnd().includes('\n'))
    throw new SetupError('its lines end in CR alone', 'Save it with LF or CRLF line ends.', { file });
}

export function decodeText(bytes: Buffer, file: string): string {
  if (isWideText(bytes)) throw notUtf8(file);
  if (isUtf8(bytes)) return utf8.decode(bytes);
  const lines = bytes.toString('latin1').split('\n');
  const line = 1 + lines.findIndex((each) => !isUtf8(Buffer.from(each, 'latin1')));
  throw notUtf8(file, line);
}

/** Detects UTF-16 by its byte-order mark or a NUL. Without the mark, it would pass for valid UTF-8. */
export function isWideText(head: Buffer): boolean {
  return head.subarray(0, 2).some((byte) => byte === 0 || byte === 0xff);
}

export function notUtf8(file: string, line?: number): SetupError {
  const remedy =
    'Save it as UTF-8, or convert it with iconv. Windows programs often write UTF-16 or Latin-1.';
  return new SetupError(`this ${line ? 'line' : 'file'} is not UTF-8 text`, remedy, { file, line });
}

export function isGzip(head: Buffer): boolean {
  // No text starts with the first byte, but a message after its length may.
  return head[0] === 0x1f && (head[1] ?? 0x8b) === 0x8b;
}

export function lineAt(text: string, offset: number): number {
  let line = 1;
  for (let at = text.indexOf('\n'); at >= 0 && at < offset; at = text.indexOf('\n', at + 1)) line++;
  return line;
}

/** Comments as C has them become spaces, so that all else keeps its offset. */
export function withoutComments(text: string): string {
  return text.replace(
    /("(?:[^"\\\n]|\\.)*")|\/\/.*|\/\*[\s\S]*?\*\//g,
    (all, quoted?: string) => quoted ?? all.replace(/./g, ' '),
  );
}
