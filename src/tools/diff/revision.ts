import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join, posix, relative, resolve, sep } from 'node:path';
import { displayPath, SetupError } from '../../contract/files/setup-error.ts';
import { temporaryFolder } from '../../contract/files/temporary-folder.ts';

interface Entry {
  isLink: boolean;
  id: string;
  path: string;
}

const DATA_FILE = /\.(json|ya?ml|ndjson|jsonl|xml|txt|schema)(\.gz)?$/i;

/** The tree of a revision, or `undefined` if git knows of none by that name. */
export function treeOf(revision: string, file: string): string | undefined {
  const words = ['rev-parse', '--verify', '--quiet', '--end-of-options', `${revision}^{tree}`];
  const { status, stdout } = spawnSync('git', words, { cwd: nearestFolder(file), encoding: 'utf8' });
  return status === 0 && revision !== '' ? stdout.trim() : undefined;
}

/**
 * Calls `load` on a temporary copy of a file as it was in a git tree. The tree's data files are copied too, so that
 * references resolve within that revision. `candidates` gives the paths that the user may have meant, best first.
 */
export function atRevision<T>(
  revision: string,
  tree: string,
  candidates: (root: string) => string[],
  near: string,
  load: (file: string) => T,
): T {
  const root = git(['rev-parse', '--show-toplevel'], nearestFolder(near)).toString().replace(/\n$/, '');
  const entries = entriesOf(tree, root);
  const paths = candidates(root).map((file) => relative(root, withRealFolder(file)).split(sep).join('/'));
  const wanted = paths.map((path) => entries.find((entry) => entry.path === path)).find(Boolean);
  if (!wanted)
    throw new SetupError(
      `${revision} has no file ${paths[0]}`,
      'Check the path, and that the file was committed by then.',
    );
  const text = git(['cat-file', 'blob', wanted.id], root).toString();
  const isNeeded = ({ isLink, path }: Entry): boolean =>
    isLink ||
    DATA_FILE.test(path) ||
    posix.dirname(path) === posix.dirname(wanted.path) ||
    text.includes(posix.basename(path));
  const scratch = temporaryFolder('stagecheck-diff-');
  const copy = join(scratch, 'tree');
  try {
    write(entries.filter(isNeeded), root, copy);
    return load(join(copy, wanted.path));
  } catch (error) {
    if (!(error instanceof SetupError)) throw error;
    const rename = (words: string): string => words.replaceAll(displayPath(copy) + sep, `${revision}:`);
    const location = error.location && { ...error.location, file: rename(displayPath(error.location.file)) };
    throw new SetupError(rename(error.problem), rename(error.remedy), location);
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

function git(words: string[], cwd: string, input?: string): Buffer {
  const { status, stdout, stderr, error } = spawnSync('git', words, { cwd, input, maxBuffer: 2 ** 31 });
  if (status === 0) return stdout;
  const why = error?.message ?? stderr.toString().trim();
  throw new SetupError(`git ${words[0]} failed: ${why}`, 'Check the repository, or compare two files.');
}

function nearestFolder(file: string): string {
  const folder = dirname(resolve(file));
  return existsSync(folder) ? folder : nearestFolder(folder);
}

/** Resolves symlinks in the file's folder, as git does when it reports the repository's root. */
function withRealFolder(file: string): string {
  const folder = nearestFolder(file);
  return join(realpathSync(folder), relative(folder, resolve(file)));
}

function entriesOf(tree: string, root: string): Entry[] {
  return git(['ls-tree', '-r', '-z', '--full-tree', tree], root)
    .toString()
    .split('\0')
    .flatMap((line) => {
      const [matched, mode, id = '', path = ''] = /^(\d+) blob (\w+)\t(.*)$/s.exec(line) ?? [];
      return matched && !path.split(/[/\\]/).includes('..') ? [{ isLink: mode === '120000', id, path }] : [];
    });
}

function write(entries: Entry[], root: string, copy: string): void {
  // Create symlinks last, so that no file or folder is written through one.
  const ordered = entries.toSorted((a, b) => Number(a.isLink) - Number(b.isLink));
  for (const { path } of ordered) mkdirSync(dirname(join(copy, path)), { recursive: true });
  const batch = git(['cat-file', '--batch'], root, ordered.map(({ id }) => `${id}\n`).join(''));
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
}
