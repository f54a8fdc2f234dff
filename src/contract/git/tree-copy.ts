// Copies the files of a git tree to a folder. Unlike a checkout, this runs no hook and no filter.
import { mkdirSync, realpathSync, rmSync, symlinkSync, unlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { isUnder } from '../files/confinement.ts';
import { SetupError, showFolderAs } from '../files/setup-error.ts';
import { temporaryFolder } from '../files/temporary-folder.ts';
import type { Git } from './git.ts';

export interface TreeEntry {
  isLink: boolean;
  id: string;
  path: string;
}

const copies: string[] = [];

export function entriesOf(git: Git, tree: string): TreeEntry[] {
  return git(['ls-tree', '-r', '-z', '--full-tree', tree])
    .toString()
    .split('\0')
    .flatMap((line) => {
      const [matched, mode, id = '', path = ''] = /^(\d+) blob (\w+)\t(.*)$/s.exec(line) ?? [];
      return matched && !path.split(/[/\\]/).includes('..') ? [{ isLink: mode === '120000', id, path }] : [];
    });
}

/** Gives the folder of the copy, which lasts until this process ends. Messages call its files `label` and their path. */
export function copyTree(git: Git, entries: TreeEntry[], label: string): string {
  const copy = temporaryFolder('stagecheck-tree-');
  if (copies.push(copy) === 1) process.on('exit', removeCopies);
  showFolderAs(copy, label);
  // Create symlinks last, so that no file or folder is written through one.
  const ordered = entries.toSorted((a, b) => Number(a.isLink) - Number(b.isLink));
  for (const { path } of ordered) mkdirSync(dirname(join(copy, path)), { recursive: true });
  const batch = git(['cat-file', '--batch'], ordered.map(({ id }) => `${id}\n`).join(''));
  let offset = 0;
  for (const { isLink, path } of ordered) {
    const start = batch.indexOf('\n', offset) + 1;
    const size = Number(batch.toString('latin1', offset, start).split(' ')[2]);
    if (!Number.isInteger(size))
      throw new SetupError(`git does not have the contents of ${path}`, 'Fetch the revision in full.');
    const content = batch.subarray(start, start + size);
    if (isLink) symlinkSync(content.toString(), join(copy, path));
    else writeFileSync(join(copy, path), content);
    offset = start + size + 1;
  }
  return copy;
}

/** Afterwards, a path that is spelt as if it were under `copy` really is. */
export function removeOutwardLinks(copy: string, entries: TreeEntry[]): void {
  const links = entries.filter(({ isLink }) => isLink).map(({ path }) => join(copy, path));
  for (const link of links.filter((each) => !leadsInto(copy, each))) unlinkSync(link);
}

function leadsInto(folder: string, link: string): boolean {
  try {
    return isUnder(folder, realpathSync.native(link));
  } catch {
    return false; // It dangles, or loops.
  }
}

function removeCopies(): void {
  for (const copy of copies) rmSync(copy, { recursive: true, force: true });
}
