import { readdirSync, readFileSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, resolve, sep } from 'node:path';
import { parseEnv } from 'node:util';
import { valueAt, walk } from '../../../core/json/pointer.ts';
import { type Json, member, members } from '../../../core/json/value.ts';
import {
  BY_PRODUCT,
  ENV_FILE,
  foldersAbove,
  isBinary,
  isFile,
  isFolder,
  isSourceFile,
  sourcesIn,
  within,
} from './source-files.ts';

const RELATIVE_PATH = /(?<![\w.])\.\.?\/[\p{L}\p{M}\w@./-]*[\p{L}\p{M}\w]/gu;
/** A quoted path may contain spaces and punctuation. */
const QUOTED = /(?<=")[^"\n]+(?=")|(?<=')[^'\n]+(?=')/g;
const QUOTED_PATH = /(?<=["'])\.\.?\/[^"'\n]+/g;
export const CODE_FILE = /\.([cm]?[jt]s|php|py|rb|sh|go|rs|java|c|cc|cpp|h|hpp|jq|awk|pl)$/;

/** The files that decide what a stage does: its folder's sources, its `.env` files, and whatever its settings and code name. */
export function stageFiles(root: string, stageFile: string, settings: Json): string[] {
  const folder = dirname(stageFile);
  const isBuilt = member(settings, 'build') !== undefined;
  const texts = (...keys: string[]): string[] => keys.map((key) => String(member(settings, key) ?? ''));
  // A stage drafted by `init` starts with `cd ../.. &&`, so its paths are relative to that folder.
  const [, movedTo = '.'] = /^cd ([./]+) && /.exec(String(member(settings, 'run'))) ?? [];
  const pathsOf = (words: string[]): string[] =>
    [...new Set(words)].flatMap((word) => [resolve(folder, word), resolve(folder, movedTo, word)]);
  // An absolute path outside the project is a toolchain's or the system's.
  const isOwn = (word: string): boolean => !isAbsolute(word) || within(word, root);

  const dockerfile = texts('dockerfile').flatMap((file) => [file, dirname(file)]);
  const commandWords = [...texts('run', 'module', 'build').flatMap(wordsIn), ...dockerfile].filter(isOwn);
  const setupWords = texts('setup', 'teardown').flatMap(wordsIn).filter(isOwn);
  const envFiles = foldersAbove(root, stageFile).flatMap(envFilesIn);
  const envWords = [
    ...members(member(settings, 'env')).map(([, value]) => value),
    ...envFiles.flatMap((file) => Object.values(parseEnv(readFileSync(file, 'utf8')))),
  ].flatMap((value) => wordsIn(String(value)));

  const namedFolders = [...commandWords, ...setupWords, ...envWords.filter(isOwn)]
    .map((word) => resolve(folder, word))
    .filter((path) => !within(path, folder) && !within(folder, path) && isFolder(path));
  const isBuildOutput = (file: string): boolean => isBuilt && (within(file, folder) || isBinary(file));
  const files = withImports(
    [
      stageFile,
      ...envFiles,
      ...pathsOf(schemasIn(settings)).filter(isFile),
      ...[...new Set([folder, ...namedFolders])].flatMap((each) => sourcesIn(root, each, isBuilt)),
      ...pathsOf(commandWords).filter((path) => isFile(path) && !isBuildOutput(path)),
      ...pathsOf(envWords).filter((path) => isFile(path) && !BY_PRODUCT.test(basename(path))),
    ],
    (path) => isBuilt && within(path, folder),
  );
  // These could also be files that the stage writes, so keep only those that would count as source in its own
  // folder.
  const mentioned = [...pathsOf(setupWords), ...files.flatMap(pathsInCode)].filter(
    (path) => !within(path, folder) && !isInstalled(path) && isSourceFile(root, path, isBuilt),
  );
  return [...new Set([...files, ...withImports(mentioned.filter((path) => !files.includes(path)))])];
}

/** The files that hold the schemas of a stage's database and of its keys. */
function schemasIn(settings: Json): string[] {
  const keySchemas = [...walk(settings)].filter(([path]) => path.at(-1) === 'keySchema');
  return [
    String(valueAt(settings, ['database', 'schema']) ?? ''),
    ...keySchemas.map(([, address]) => String(address).replace(/#.*/s, '')),
  ];
}

/** These files, and the code that they import by relative paths, however indirectly. */
export function withImports(start: Iterable<string>, isLeftOut = (_: string): boolean => false): string[] {
  const files = new Set(start);
  for (const file of files) {
    for (const path of pathsInCode(file)) {
      const spellings = [path, path.replace(/js$/, 'ts'), `${path}.ts`, `${path}.js`];
      const code = spellings.find((each) => CODE_FILE.test(each) && isFile(each));
      if (code && !isInstalled(code) && !isLeftOut(code)) files.add(code);
    }
  }
  return [...files];
}

/** Each part of a command or a variable that could be a path, as in `--rules=a.json`, `lib:../lib` or `file:a.json`. */
export function wordsIn(text: string): string[] {
  return [text, ...text.split(/[\s"'=;&|<>]+/), ...text.split(/[\s"'=;:,]+/), ...(text.match(QUOTED) ?? [])];
}

function envFilesIn(folder: string): string[] {
  return readdirSync(folder)
    .filter((name) => ENV_FILE.test(name) && !BY_PRODUCT.test(name))
    .map((name) => join(folder, name))
    .filter(isFile);
}

function pathsInCode(file: string): string[] {
  if (!CODE_FILE.test(file)) return [];
  const code = readFileSync(file, 'utf8');
  return [RELATIVE_PATH, QUOTED_PATH]
    .flatMap((pattern) => code.match(pattern) ?? [])
    .map((name) => resolve(dirname(file), name));
}

function isInstalled(path: string): boolean {
  return path.includes(`${sep}node_modules${sep}`);
}
