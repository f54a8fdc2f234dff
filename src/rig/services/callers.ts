// Decides from a command's text whether `redirect.ts` covers every program that it runs. An unknown program is not
// covered.
import { readFileSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { findOnPath } from '../platform/programs.ts';
import { simpleCommands } from '../process/shell-commands.ts';

const oneOf = (names: string): RegExp => new RegExp(`^(?:${names.trim().split(/\s+/).join('|')})$`);

const NODE = oneOf('node nodejs npx tsx ts-node');
const PYTHON = oneOf(String.raw`python[\d.]* pypy[\d.]*`);
const SHELL = oneOf(String.raw`sh bash dash ksh zsh source \.`);
const PACKAGE_MANAGER = oneOf('npm pnpm yarn');
const NEVER_CALLS = oneOf(String.raw`
  : \[ \[\[ awk base64 basename break cat cd continue cp cut date dirname echo exit export false for grep gunzip gzip head
  jq local mkdir mktemp mv printf pwd read readlink realpath return rm sed set shift sleep sort tail tee test touch tr
  trap true ulimit umask uniq wait wc zcat`);
/** What may stand before the program: keywords, assignments, and wrappers with their options. */
const PREFIX = oneOf(String.raw`
  ! \{ \} if then elif else fi while until do done \w+=[^]* -.* [\d.]+[smh]?
  command env exec nice nohup poetry pipenv run stdbuf time timeout uv xargs`);
const REDIRECT_VARIABLE = /^(NODE_OPTIONS|PYTHONPATH|STAGECHECK_REDIRECT|(?:https?|all|no)_proxy)=/i;
const CLEARS_ENVIRONMENT = /^(-[iu]?|--ignore-environment|--unset.*)$/;
const SKIPS_SITECUSTOMIZE = /^-[a-zA-Z]*[EIS]/;
const BYPASSES_PROXY = /^(-[a-zA-Z]*x|--(no|pre)?proxy\b|--socks)/;
const MOST_NESTED = 8;

/** The first part of a shell command whose calls we cannot redirect, if there is one. */
export function unredirectedIn(script: string, folders: string[], depth = 0): string | undefined {
  if (depth > MOST_NESTED) return script;
  let cwds = folders;
  for (const words of simpleCommands(script)) {
    const start = words.findIndex((word) => !PREFIX.test(word));
    const [program, ...args] = start < 0 ? [] : words.slice(start);
    const prefix = start < 0 ? words : words.slice(0, start);
    const culprit =
      words.find(overridesRedirect) ??
      (prefix.includes('env') && prefix.some((word) => CLEARS_ENVIRONMENT.test(word)) ? 'env' : undefined) ??
      (program && unredirectedProgram(program, args, cwds, depth + 1));
    if (culprit) return culprit;
    if (program === 'cd') cwds = [...cwds.map((cwd) => resolve(cwd, args[0] ?? '')), ...cwds];
  }
  return undefined;
}

function overridesRedirect(word: string): boolean {
  const [, name] = REDIRECT_VARIABLE.exec(word) ?? [];
  return name !== undefined && !new RegExp(String.raw`\$\{?${name}\b`).test(word);
}

function unredirectedProgram(
  program: string,
  args: string[],
  cwds: string[],
  depth: number,
): string | undefined {
  const name = basename(program);
  const firstOperand = args.findIndex((arg) => !arg.startsWith('-'));
  const options = firstOperand < 0 ? args : args.slice(0, firstOperand);
  const unlessAny = (words: string[], pattern: RegExp): string | undefined =>
    words.filter((word) => pattern.test(word)).map((word) => `${name} ${word}`)[0];
  const find = (path: string): string | undefined => cwds.map((cwd) => resolve(cwd, path)).find(isFile);
  const inScript = (file: string): string | undefined =>
    unredirectedIn(readFileSync(file, 'utf8'), [...cwds, dirname(file)], depth);

  if (NODE.test(name) || NEVER_CALLS.test(program)) return undefined;
  if (PYTHON.test(name)) return unlessAny(options, SKIPS_SITECUSTOMIZE);
  if (name === 'curl') return unlessAny(args, BYPASSES_PROXY);
  if (SHELL.test(name)) {
    const operand = args[firstOperand] ?? '';
    if (options.some((option) => /^-\w*c/.test(option))) return unredirectedIn(operand, cwds, depth);
    const file = find(operand);
    return file ? inScript(file) : `${name} ${operand}`;
  }
  if (PACKAGE_MANAGER.test(name)) {
    const manifest = cwds.flatMap(foldersUpFrom).map(inFolder('package.json')).find(isFile);
    const scripts: Record<string, string> =
      (manifest && JSON.parse(readFileSync(manifest, 'utf8')).scripts) ?? {};
    const script = args.find((arg) => Object.hasOwn(scripts, arg));
    if (!manifest || !script) return program;
    return unredirectedIn(scripts[script] as string, [dirname(manifest)], depth);
  }

  const installed = cwds.flatMap(foldersUpFrom).map(inFolder(`node_modules/.bin/${program}`));
  const file = program.includes('/')
    ? find(program)
    : (findOnPath(program) ?? installed.find(isFile) ?? find(program));
  if (!file) return program;
  const [, interpreter] = /^#!(.*)/.exec(readFileSync(file).toString('utf8', 0, 256)) ?? [];
  if (!interpreter) return file.endsWith('.py') ? undefined : program;
  const words = interpreter
    .trim()
    .split(/\s+/)
    .map((word) => basename(word));
  if (words.some((word) => SHELL.test(word))) return inScript(file);
  return unredirectedIn(words.join(' '), cwds, depth);
}

function foldersUpFrom(folder: string): string[] {
  return dirname(folder) === folder ? [folder] : [folder, ...foldersUpFrom(dirname(folder))];
}

function inFolder(path: string): (folder: string) => string {
  return (folder) => join(folder, path);
}

/** The path may be any word of a command, so every failure means "no". */
export function isFile(path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
