import { readFileSync } from 'node:fs';
import { displayPath, type Location, SetupError } from './setup-error.ts';

const utf8 = new TextDecoder('utf-8', { fatal: true });

/** `namedAt` is where the user wrote the file's name. */
export function readBytes(file: string, namedAt?: Location): Buffer {
  try {
    return readFileSync(file);
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    const why = code === 'ENOENT' ? 'there is no such file' : message;
    throw new SetupError(`cannot read ${displayPath(file)}: ${why}`, 'Check the path.', namedAt);
  }
}

export function readText(file: string, namedAt?: Location): string {
  return decodeText(readBytes(file, namedAt), file);
}

export function decodeText(bytes: Buffer, file: string): string {
  try {
    return utf8.decode(bytes);
  } catch {
    throw new SetupError('this file is not UTF-8 text', 'Save it as UTF-8.', { file });
  }
}

export function lineAt(text: string, offset: number): number {
  return text.slice(0, offset).split('\n').length;
}
