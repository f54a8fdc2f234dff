// Reads a file as it was at a revision of the repository that holds it.
import { spawnSync } from 'node:child_process';
import { existsSync, realpathSync } from 'node:fs';
import { dirname, join, posix, relative, resolve, sep } from 'node:path';
import { SetupError } from '../../contract/files/setup-error.ts';
import { gitIn } from '../../contract/git/git.ts';
import { copyTree, entriesOf, type TreeEntry } from '../../contract/git/tree-copy.ts';

const DATA_FILE = /\.(json|ya?ml|ndjson|jsonl|xml|[ct]sv|txt|schema|avsc|proto)(\.gz)?$/i;

/** The tree of a revision, or `undefined` if git knows of none by that name. */
export function treeOf(revision: string, file: string): string | undefined {
  const words = ['rev-parse', '--verify', '--quiet', '--end-of-options', `${revision}^{tree}`];
  const { status, stdout } = spawnSync('git', words, { cwd: nearestFolder(file), encoding: 'utf8' });
  return status === 0 && revision !== '' ? stdout.trim() : undefined;
}

/**
 * Gives a temporary copy of a file as it was in a git tree. The tree's data files are copied too, so that
 * references resolve within that revision. `candidates` gives the paths that the user may have meant, best first.
 */
export function fileAtRevision(
  revision: string,
  tree: string,
  candidates: (root: string) => string[],
  near: string,
): string {
  const root = gitIn(nearestFolder(near))(['rev-parse', '--show-toplevel']).toString().replace(/\n$/, '');
  const git = gitIn(root);
  const entries = entriesOf(git, tree);
  const paths = candidates(root).map((file) => relative(root, withRealFolder(file)).split(sep).join('/'));
  const wanted = paths.map((path) => entries.find((entry) => entry.path === path)).find(Boolean);
  if (!wanted)
    throw new SetupError(
      `${revision} has no file ${paths[0]}`,
      'Check the path, and that the file was committed by then.',
    );
  const text = git(['cat-file', 'blob', wanted.id]).toString();
  const isNeeded = ({ isLink, path }: TreeEntry): boolean =>
    isLink ||
    DATA_FILE.test(path) ||
    posix.dirname(path) === posix.dirname(wanted.path) ||
    text.includes(posix.basename(path));
  return join(copyTree(git, entries.filter(isNeeded), `${revision}:`), wanted.path);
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
