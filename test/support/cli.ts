import { spawn } from 'node:child_process';
import { once } from 'node:events';
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join, resolve } from 'node:path';
import { text } from 'node:stream/consumers';

export const ROOT = resolve(import.meta.dirname, '../..');
export const CLI = join(ROOT, 'dist/src/cli/main.js');

const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'stagecheck-test-')));
process.on('exit', () => rmSync(scratch, { recursive: true, force: true }));

/** The system's own Python, which is the one that has the clients from apt. */
export const PYTHON = '/usr/bin/python3';

// The suite starts Python thousands of times, and a version manager's `python3` takes seven times as long to start.
const programs = project();
symlinkSync(PYTHON, join(programs, 'python3'));
process.env.PATH = programs + delimiter + process.env.PATH;

/** Writes files into a new folder. A value that is not text or bytes is written as JSON. */
export function project(files = {}, folder = mkdtempSync(join(scratch, 'project-'))) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    const isRaw = typeof content === 'string' || Buffer.isBuffer(content);
    writeFileSync(join(folder, name), isRaw ? content : JSON.stringify(content, null, 2));
  }
  return folder;
}

/** The environment of a user's shell: these would hide a stage's buffering, confuse a Node stage, and add to reports. */
export function environment(extra = {}) {
  const { PYTHONUNBUFFERED: _, NODE_TEST_CONTEXT: __, GITHUB_ACTIONS: ___, ...env } = process.env;
  return { ...env, ...extra };
}

export async function run(program, args, { cwd = ROOT, env = {}, input = '' } = {}) {
  // Node reads extra certificates at each start, which can treble it, and the suite starts Node thousands of times.
  const child = spawn(program, args, { cwd, env: environment({ NODE_EXTRA_CA_CERTS: undefined, ...env }) });
  child.stdin.on('error', () => {}).end(input);
  const [stdout, stderr, [code]] = await Promise.all([
    text(child.stdout),
    text(child.stderr),
    once(child, 'close'),
  ]);
  return { code, stdout, stderr, output: stdout + stderr };
}

export function stagecheck(args, options) {
  return run(process.execPath, [CLI, ...args], options);
}

/** `law(name)` is that law's entry, and `broken` lists the laws that broke. */
export function byLaw(laws) {
  const law = (name) => laws.find((each) => each.law === name);
  return { laws, law, broken: laws.filter(({ status }) => status === 'broken').map((each) => each.law) };
}

/** Runs with `--json`. */
export async function report([command, ...args], options) {
  const { code, stdout, stderr } = await stagecheck([command, '--json', ...args], options);
  const document = JSON.parse(stdout);
  return { code, stderr, ...document, ...byLaw(document.laws) };
}

/** Test options that skip by name where a program is missing. In CI the test runs, and fails. */
export function needs(...programs) {
  const isInstalled = (name) =>
    process.env.PATH.split(delimiter).some((each) => existsSync(join(each, name)));
  const missing = programs.filter((name) => !isInstalled(name));
  return { skip: missing.length > 0 && !process.env.CI && `needs ${missing.join(', ')}` };
}
