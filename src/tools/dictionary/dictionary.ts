import { readFileSync, statSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { readDataFile } from '../../contract/files/data-file.ts';
import type { Stage } from '../../contract/stage.ts';
import type { Dictionary } from '../../generate/corpus/dictionary.ts';
import { isBinary, isFile, isSourceFile } from '../specs/results/source-files.ts';
import { CODE_FILE, stageFiles, withImports, wordsIn } from '../specs/results/stage-files.ts';
import { type Literal, literalsIn, SECRET_NAME } from './literals.ts';

const CONFIGURATION_FILE = /\.(json|ya?ml|toml|ini|conf|cfg|properties)$/;
const OTHER_CODE_FILE = /\.(sql|lua|mlr|vrl|blobl|kt|scala|cs|exs?|r)$/i;
/** Tests, reports, other people's code, and files that describe the stage to stagecheck or to a build. */
const NOT_ITS_LOGIC =
  /(^|\/)(node_modules|vendor|tests?|reports|features)\/|(^|\/)(\.env|test_|stage\.(json|ya?ml)$|(package|composer|tsconfig)\.json$)|[._-](test|spec|lock|schema|contract|pipeline)\.\w+$/;
const PYTHON_IMPORT = /(?<=^\s*(?:from|import) )[\w.]+/gm;
const MOST = { files: 40, bytesEach: 100_000 };

/** The strings and numbers in the stages' own commands, source and configuration. The same files give the same list. */
export function dictionaryOf(root: string, stages: readonly Stage[]): Dictionary {
  const literals = stages.flatMap((stage) => literalsOf(root, stage));
  const testedFirst = literals.toSorted((a, b) => Number(b.isTested) - Number(a.isTested));
  return [...new Set(testedFirst.map(({ value }) => value))];
}

function literalsOf(root: string, stage: Stage): Literal[] {
  const settings = Object.entries(stage.env).flatMap(([name, value]) => literalsIn(`${name} = ${value}`));
  const own = [
    ...literalsIn('shell' in stage.command ? stage.command.shell : ''),
    // Any text in the environment could be a secret.
    ...settings.filter(({ value }) => typeof value !== 'string'),
  ];
  try {
    const inFile = (file: string): Literal[] =>
      literalsIn(readFileSync(file, 'utf8'), CONFIGURATION_FILE.test(file));
    return [...own, ...filesOf(root, stage).flatMap(inFile)];
  } catch (error) {
    // A stage may run with rights that we lack, and can be checked without its files.
    if ((error as NodeJS.ErrnoException).syscall) return own;
    throw error;
  }
}

/** The files that the command names come first, then other code, then configuration. */
function filesOf(root: string, { file, folder, command }: Stage): string[] {
  const isReadable = (path: string): boolean =>
    [CODE_FILE, OTHER_CODE_FILE, CONFIGURATION_FILE].some((kind) => kind.test(path)) &&
    !NOT_ITS_LOGIC.test(relative(folder, path)) &&
    !SECRET_NAME.test(basename(path)) &&
    isFile(path) &&
    statSync(path).size <= MOST.bytesEach &&
    !isBinary(path);
  const named = wordsIn('shell' in command ? command.shell : '').map((word) => resolve(folder, word));
  const files = new Set(withImports(named.filter(isReadable)).filter(isReadable));
  for (const each of files) {
    if (files.size >= MOST.files) break;
    for (const path of namedBy(each, folder))
      if (isReadable(path) && isSourceFile(root, path, false)) files.add(path);
  }
  const inFolder = file ? stageFiles(root, file, readDataFile(file).value).filter(isReadable).sort() : [];
  return [...new Set([...files, ...inFolder])]
    .sort((a, b) => Number(CONFIGURATION_FILE.test(a)) - Number(CONFIGURATION_FILE.test(b)))
    .slice(0, MOST.files);
}

/** What a program may load from beside itself, or from the folder that it runs in. */
function namedBy(file: string, folder: string): string[] {
  const code = readFileSync(file, 'utf8');
  const modules = (code.match(PYTHON_IMPORT) ?? []).map((name) => `${name.replaceAll('.', '/')}.py`);
  const quoted = code.match(/(?<=["'])[\w./-]+\.\w+(?=["'])/g) ?? [];
  return [...modules, ...quoted].flatMap((name) => [dirname(file), folder].map((base) => join(base, name)));
}
