import { existsSync, lstatSync, readdirSync, readFileSync, rmdirSync, rmSync, statSync } from 'node:fs';
import { dirname, extname, join } from 'node:path';
import { BLANK_SEAL, hasSeal, isUnedited, sealed, unsealed } from '../../contract/files/seal.ts';
import { displayPath, SetupError } from '../../contract/files/setup-error.ts';
import { writeWhole } from '../../contract/files/write-whole.ts';
import { SUBFOLDERS } from './pages/page.ts';

export const SIGNATURE = 'Written by "stagecheck docs"';
/** On the first line of every file that `docs` writes. No other file is ever overwritten or removed. */
export const STAMP = `${SIGNATURE} ${BLANK_SEAL}. Do not edit.`;

/** Texts by their path within the folder. */
export type Files = Map<string, string>;

/** Called for every folder before any is written, so that a refusal leaves nothing half done. */
export function refuseForeignFiles(folder: string, files: Files): void {
  const refuse = (path: string, problem: string): never => {
    throw new SetupError(
      `${displayPath(path)} ${problem}`,
      'Move it away, or for the site choose another --site. Nothing was written.',
    );
  };
  inFolder(folder, () => {
    if (statSync(folder, { throwIfNoEntry: false })?.isDirectory() === false)
      refuse(folder, 'is not a folder');
    for (const name of files.keys()) {
      const path = join(folder, name);
      if (name.includes('/') && lstatSync(dirname(path), { throwIfNoEntry: false })?.isDirectory() === false)
        refuse(dirname(path), 'is a file or a link, where "stagecheck docs" needs a folder');
      if (lstatSync(path, { throwIfNoEntry: false }) && !isOurs(path))
        refuse(path, 'was not written by "stagecheck docs", which will not overwrite it');
    }
    const edited = [...files.keys(), ...leftOver(folder, files)]
      .filter((name) => holdsEdits(join(folder, name), files.get(name)))
      .map((name) => displayPath(join(folder, name)));
    if (edited.length > 0)
      throw new SetupError(
        `${edited.join(', ')} changed after "stagecheck docs" wrote ${edited.length > 1 ? 'them' : 'it'}`,
        'Move away what you want to keep, and delete the rest to have it written anew. Nothing was written.',
      );
  });
}

export function writeFolder(folder: string, files: Files): void {
  inFolder(folder, () => {
    for (const name of leftOver(folder, files)) {
      const path = join(folder, name);
      rmSync(path);
      if (name.includes('/') && readdirSync(dirname(path)).length === 0) rmdirSync(dirname(path));
    }
    for (const [name, text] of files) writeWhole(join(folder, name), sealed(text));
  });
}

/** Files that an earlier run of `docs` wrote, and that this run would not. */
export function leftOver(folder: string, files: Files): string[] {
  const extensions = new Set([...files.keys()].map((name) => extname(name)));
  return ['', ...SUBFOLDERS.map((name) => `${name}/`)]
    .filter((prefix) =>
      (prefix ? lstatSync : statSync)(join(folder, prefix.slice(0, -1)), {
        throwIfNoEntry: false,
      })?.isDirectory(),
    )
    .flatMap((prefix) => readdirSync(join(folder, prefix)).map((name) => prefix + name))
    .filter((name) => extensions.has(extname(name)) && !files.has(name) && isOurs(join(folder, name)))
    .sort();
}

export function inFolder<T>(folder: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    if (!(error as NodeJS.ErrnoException).syscall) throw error;
    throw new SetupError(
      `cannot use ${displayPath(folder)}: ${(error as Error).message}`,
      'Check the path and its permissions.',
    );
  }
}

function isOurs(path: string): boolean {
  return (
    lstatSync(path).isFile() && Boolean(readFileSync(path, 'utf8').split('\n', 1)[0]?.includes(SIGNATURE))
  );
}

/**
 * Whether someone has edited the file. A git merge breaks the checksum too, but nothing is lost if the text equals
 * `wanted`.
 */
function holdsEdits(path: string, wanted = ''): boolean {
  const text = existsSync(path) ? readFileSync(path, 'utf8') : '';
  return hasSeal(text) && !isUnedited(text) && unsealed(text) !== unsealed(wanted);
}
