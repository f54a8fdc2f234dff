import { execFile } from 'node:child_process';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import type { JsonReport } from '../report/json.ts';

/** The arguments of `stagecheck check`. It runs in a process of its own, so it knows only the laws under `plugins/`. */
export interface CheckOptions {
  /** A stage's name, or a contract, stage or pipeline file. Default: every stage and pipeline of the project. */
  target?: string;
  /** The program and its arguments, where `target` is a contract file. */
  command?: string[];
  laws?: string[];
  /** For each contract, the stage to test in its place. */
  stages?: Record<string, string>;
  seed?: number;
  timeout?: string;
  messageFormat?: string;
  cwd?: string;
  env?: Record<string, string | undefined>;
  signal?: AbortSignal;
}

/**
 * Resolves to the document of `--json`, whatever its verdict. It runs in a process of its own, so that it cleans up after
 * its stages however the test runner ends, and so that checks can run side by side.
 */
export async function check(options: CheckOptions = {}): Promise<JsonReport> {
  if (typeof options !== 'object')
    throw new TypeError('check takes one object, as in check({ target: "links" }).');
  const {
    target,
    command = [],
    laws = [],
    stages = {},
    seed,
    timeout,
    messageFormat,
    cwd,
    env,
    signal,
    ...rest
  } = options;
  const [unknown] = Object.keys(rest);
  if (unknown) throw new TypeError(`check has no option "${unknown}".`);
  const given: [string, unknown][] = [
    ...laws.map((law): [string, unknown] => ['law', law]),
    ...Object.entries(stages).map((swap): [string, unknown] => ['stage', swap.join('=')]),
    ['seed', seed],
    ['timeout', timeout],
    ['message-format', messageFormat],
  ];
  const words = [
    join(dirname(createRequire(import.meta.url).resolve('stagecheck/package.json')), 'dist/src/cli/main.js'),
    ...['check', '--json', ...(target === undefined ? [] : [target])],
    ...given.flatMap(([name, value]) => (value === undefined ? [] : [`--${name}=${value}`])),
    ...(command.length > 0 ? ['--', ...command] : []),
  ];
  // Under node:test, this variable would make a Node stage take itself for a test file.
  const environment = { ...process.env, NODE_TEST_CONTEXT: undefined, ...env };
  return new Promise((resolve, reject) => {
    execFile(
      process.execPath,
      words,
      { cwd, env: environment, signal, maxBuffer: Infinity },
      (error, stdout) =>
        stdout.startsWith('{') && !error?.signal ? resolve(JSON.parse(stdout)) : reject(error),
    );
  });
}
