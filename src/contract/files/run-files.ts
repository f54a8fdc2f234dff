import { lstatSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { displayPath } from './setup-error.ts';
import { temporaryNameFor, writeWhole } from './write-whole.ts';

export function runsFolder(root: string): string {
  return join(root, 'reports', 'runs');
}

/** Writes atomically. A failure is only logged, so that an unwritable folder does not change the verdict. */
export function writeRunFile(root: string, file: string, text: string): boolean {
  try {
    for (let folder = dirname(file); folder.length > runsFolder(root).length; folder = dirname(folder))
      if (lstatSync(folder, { throwIfNoEntry: false })?.isSymbolicLink())
        throw new Error(`${displayPath(folder)} is a link, and what it leads to is not ours`);
    mkdirSync(dirname(file), { recursive: true });
    hideRunsFromGit(root);
    writeWhole(file, text, temporaryNameFor(file));
    return true;
  } catch (error) {
    console.error(`Could not write ${displayPath(file)}: ${(error as Error).message}`);
    return false;
  }
}

export function hideRunsFromGit(root: string): void {
  const file = join(runsFolder(root), '.gitignore');
  if (!lstatSync(file, { throwIfNoEntry: false })) writeFileSync(file, '*\n');
}

export function fileName(title: string): string {
  return (
    title
      .toLowerCase()
      .replace(/[^\p{L}\p{N}]+/gu, '-')
      .slice(0, 60)
      .replace(/^-|-$/g, '') || 'unnamed'
  );
}
