// Files from another repository must not make us read anything else on this machine, since a report may quote it.
import { isAbsolute, relative, resolve, sep } from 'node:path';
import { type Location, SetupError } from './setup-error.ts';

let boundary: string | undefined;

/** While the synchronous `read` runs, only files under `folder` can be read. `undefined` lifts the limit. */
export function confinedTo<T>(folder: string | undefined, read: () => T): T {
  const outer = boundary;
  boundary = folder;
  try {
    return read();
  } finally {
    boundary = outer;
  }
}

/** Whether the files that are being read are another repository's. */
export function isConfined(): boolean {
  return boundary !== undefined;
}

export function isUnder(folder: string, path: string): boolean {
  const way = relative(folder, resolve(path));
  return way.split(sep)[0] !== '..' && !isAbsolute(way);
}

export function refuseOutside(path: string, locate: () => Location | undefined): void {
  if (boundary === undefined || isUnder(boundary, path)) return;
  throw new SetupError(
    'a path leads outside the repository',
    'Commit the file to that repository, and name it by a relative path.',
    locate(),
  );
}
