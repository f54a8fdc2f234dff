import { isAbsolute, relative, sep } from 'node:path';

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

const labels = new Map<string, string>();

/** For a temporary copy: from now on its files are shown as `label` followed by their path within it. */
export function showFolderAs(folder: string, label: string): void {
  labels.set(folder + sep, label);
}

export function displayPath(path: string): string {
  for (const [folder, label] of labels)
    if ((path + sep).startsWith(folder)) return label + path.slice(folder.length);
  return isAbsolute(path) ? relative(process.cwd(), path) || '.' : path;
}
