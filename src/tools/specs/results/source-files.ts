import { closeSync, openSync, readdirSync, readSync, realpathSync, type Stats, statSync } from 'node:fs';
import { basename, dirname, join, sep } from 'node:path';
import { type IgnoreRules, ignoreRulesIn, isIgnored } from './ignore-rules.ts';

/** Git usually ignores these, and yet they configure the stage. */
export const ENV_FILE = /^\.env(\..+)?$/;
/** What a run, an editor or a tool leaves behind. */
export const BY_PRODUCT = /\.(log|pyc|pid|sw[a-p]|part)$|^\.(git.*|DS_Store|#.*|coverage|\w*cache)$/;
const TOOL_FOLDER = /^(\..*|node_modules|__pycache__|venv)$/;
const BUILD_FOLDER = /^(build|dist|obj|out|target|vendor)$/;

/** The files under a folder, less what is installed, ignored by git or, with `isBuilt`, made by a build. */
export function sourcesIn(root: string, start: string, isBuilt: boolean): string[] {
  const realStart = realpathSync(start);
  const visited = new Set<string>();
  function visit(folder: string, outer: IgnoreRules[]): string[] {
    // Links are followed, but not in a loop, nor up to a folder that holds the whole stage.
    const real = realpathSync(folder);
    if (visited.has(real) || (folder !== start && within(realStart, real))) return [];
    visited.add(real);
    // This folder has already been chosen, so drop any rules that ignore it as a whole.
    const rules = [...outer.filter((each) => !isIgnored([each], folder, true)), ...ignoreRulesIn(folder)];
    return readdirSync(folder).flatMap((name) => {
      const path = join(folder, name);
      if (isFolder(path)) {
        const isOutput = TOOL_FOLDER.test(name) || (isBuilt && BUILD_FOLDER.test(name));
        return isOutput || isIgnored(rules, path, true) ? [] : visit(path, rules);
      }
      return isFile(path) && isSource(path, rules, isBuilt) ? [path] : [];
    });
  }
  return visit(start, rulesAbove(root, start));
}

/** Whether a file would count if it were in a stage's folder. */
export function isSourceFile(root: string, file: string, isBuilt: boolean): boolean {
  return isFile(file) && isSource(file, rulesAbove(root, file), isBuilt);
}

function isSource(file: string, rules: IgnoreRules[], isBuilt: boolean): boolean {
  const name = basename(file);
  if (BY_PRODUCT.test(name)) return false;
  return ENV_FILE.test(name) || !(isIgnored(rules, file, false) || (isBuilt && isBinary(file)));
}

function rulesAbove(root: string, path: string): IgnoreRules[] {
  return foldersAbove(root, path).flatMap(ignoreRulesIn);
}

/** The folders from the project's root down to the one that holds `path`. */
export function foldersAbove(root: string, path: string): string[] {
  const parent = dirname(path);
  return parent !== path && within(parent, root) ? [...foldersAbove(root, parent), parent] : [];
}

export function isBinary(file: string): boolean {
  const [start, descriptor] = [Buffer.alloc(4096), openSync(file, 'r')];
  const length = readSync(descriptor, start);
  closeSync(descriptor);
  return start.subarray(0, length).includes(0);
}

export function within(path: string, folder: string): boolean {
  return (path + sep).startsWith(folder.endsWith(sep) ? folder : folder + sep);
}

export function isFile(path: string): boolean {
  return statsOf(path)?.isFile() ?? false;
}

export function isFolder(path: string): boolean {
  return statsOf(path)?.isDirectory() ?? false;
}

/** The path may be any text from a script or a step, so every failure means that nothing is there. */
function statsOf(path: string): Stats | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}
