import { lstatSync, mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';

export function temporaryNameFor(file: string): string {
  return join(dirname(file), `.${basename(file)}.${process.pid}.part`);
}

/** The temporary file to write first. A link, a device or a pipe must not be replaced, so it is written directly. */
export function partOf(file: string): string {
  const isReplaceable = lstatSync(file, { throwIfNoEntry: false })?.isFile() ?? true;
  return isReplaceable ? temporaryNameFor(file) : file;
}

/** The file appears whole or not at all. */
export function writeWhole(file: string, content: string | Buffer, part = partOf(file)): void {
  mkdirSync(dirname(file), { recursive: true });
  try {
    writeFileSync(part, content);
    if (part !== file) renameSync(part, file);
  } finally {
    if (part !== file) rmSync(part, { force: true });
  }
}
