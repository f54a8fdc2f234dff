// Reads files of other repositories. Nothing is kept between runs, so a tag that has moved is always seen.
import { existsSync, rmSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { confinedTo, isUnder } from '../files/confinement.ts';
import { describeLocation, SetupError } from '../files/setup-error.ts';
import { temporaryFolder } from '../files/temporary-folder.ts';
import type { GitAddress } from './address.ts';
import { fetchCommit } from './fetch-commit.ts';
import { copyTree, entriesOf, removeOutwardLinks } from './tree-copy.ts';

/** What a tag or a branch of another repository stood for in this run. */
export interface Revision {
  repository: string;
  ref: string;
  commit: string;
}

interface Fetched {
  revision: Revision;
  folder: string;
  paths: string[];
}

/** Each is fetched once, so that all its files are from one commit even if the tag moves during the run. */
const fetched = new Map<string, Fetched>();

export function revisionAt(address: GitAddress): Revision {
  return fetchOnce(address).revision;
}

/** For a file that is another repository's. */
export function revisionHolding(file: string): Revision | undefined {
  return [...fetched.values()].find(({ folder }) => isUnder(folder, file))?.revision;
}

export function describeRevision({ repository, ref, commit }: Revision): string {
  return `"${ref}" of ${repository} is commit ${commit}.`;
}

/** Calls `read` on a copy of the file. Whatever it reads must be in the same repository. `fragment` has its "#". */
export function readAt<T>(address: GitAddress, read: (file: string, fragment: string) => T): T {
  const { folder, paths, revision } = fetchOnce(address);
  const [path = '', fragment = ''] = address.path.split(/(#.*)/s);
  const file = join(folder, path);
  if (!isUnder(folder, file) || !isFile(file)) {
    const namesake = paths.find((each) => basename(each) === basename(path) && isFile(join(folder, each)));
    throw new SetupError(
      `${revision.repository} has no file ${path} at "${revision.ref}" (commit ${revision.commit})`,
      namesake
        ? `Did you mean "${namesake}"?`
        : 'Give the path from the top of that repository. Submodules, and links that lead outside it, are not followed.',
      address.locate('path'),
    );
  }
  try {
    return confinedTo(folder, () => read(file, fragment));
  } catch (error) {
    const namedAt = address.locate('path');
    if (!(error instanceof SetupError && namedAt)) throw error;
    const { location, problem, remedy } = error;
    throw new SetupError(location ? `${describeLocation(location)}: ${problem}` : problem, remedy, namedAt);
  }
}

function isFile(path: string): boolean {
  return existsSync(path) && statSync(path).isFile();
}

function fetchOnce(address: GitAddress): Fetched {
  const key = `${address.ref} ${address.url}`;
  const result = fetched.get(key) ?? fetchFiles(address);
  fetched.set(key, result);
  return result;
}

function fetchFiles(address: GitAddress): Fetched {
  const { repository, ref } = address;
  const objects = temporaryFolder('stagecheck-git-');
  try {
    const { git, commit } = fetchCommit(address, objects);
    const entries = entriesOf(git, commit);
    const folder = copyTree(git, entries, `${repository}#${ref}:`);
    removeOutwardLinks(folder, entries);
    return { revision: { repository, ref, commit }, folder, paths: entries.map(({ path }) => path) };
  } catch (error) {
    const at = address.locate('git');
    if (error instanceof SetupError) throw new SetupError(error.problem, error.remedy, error.location ?? at);
    const { syscall, message } = error as NodeJS.ErrnoException;
    if (!syscall) throw error;
    const remedy = 'Set TMPDIR to a folder that has room for them, and allows their names.';
    throw new SetupError(`cannot copy the files of ${repository}: ${message}`, remedy, at);
  } finally {
    rmSync(objects, { recursive: true, force: true });
  }
}
