import { isAbsolute, relative } from 'node:path';

export interface Location {
  file: string;
  line?: number;
}

/** Something that keeps stagecheck from reaching a verdict: a bad file, bad usage, a stage that cannot start. */
export class SetupError extends Error {
  override readonly name = 'SetupError';

  constructor(
    readonly problem: string,
    readonly remedy: string,
    readonly location?: Location,
  ) {
    super(`${location ? `${describeLocation(location)}: ` : ''}${problem}\n  ${remedy}`);
  }
}

export function describeLocation({ file, line }: Location): string {
  return line === undefined ? displayPath(file) : `${displayPath(file)}:${line}`;
}

export function displayPath(path: string): string {
  return isAbsolute(path) ? relative(process.cwd(), path) || '.' : path;
}
