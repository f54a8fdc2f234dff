// Plays a page of the manual as a reader would, from an empty project.
//
//   ```python title="stage.py"    is written to that file, relative to the project. A later block may replace it.
//   ```console                    has commands after "$ ", each above lines that it must print.
//   ```console exit=1             says how its last command exits. All other commands exit with 0.
//
// `cd` and `export` hold for the rest of the page. Other blocks, such as `sh`, are not run.
import assert from 'node:assert/strict';
import { chmodSync, mkdirSync, symlinkSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { test } from 'node:test';
import { CLI, project, ROOT, run } from '../support/cli.ts';
import { blocksIn } from './pages.ts';

/** A command goes on to the next line after a backslash. */
function commandsIn(text) {
  assert.match(text, /^\$ /, 'a console block starts with "$ "');
  return text
    .split(/^\$ /m)
    .slice(1)
    .map((part) => /^((?:.*\\\n)*.*)\n([\s\S]*)/.exec(part))
    .map(([, command, shown]) => ({ command, shown }));
}

/** Leaves out blank lines and what differs from run to run: durations, seeds, progress, and how far shrinking got. */
const steadyLines = (text) =>
  text
    .replace(/^\[\d+ s\] .*/gm, '')
    .replace(/\b\d[\d.,]* ?m?s\b/g, '0 s')
    .replace(/\b(seed:?) \d+/gi, '$1 0')
    .replace(/\bfrom \d+ tried/g, 'from 0 tried')
    .split('\n')
    .map((line) => line.trimEnd())
    .filter(Boolean);

const literal = (text) => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');

/** The lines must follow one another, from any line of the output. `...` stands for lines, or for part of one. */
function assertPrinted(shown, output, where) {
  const printed = `${steadyLines(output).join('\n')}\n`;
  let pattern = '^';
  for (const line of steadyLines(shown)) {
    pattern += line.trim() === '...' ? '(?:.*\\n)*?' : `${line.split('...').map(literal).join('.*')}\\n`;
    assert.ok(
      new RegExp(pattern, 'm').test(printed),
      `${where}\ndid not print, at its place:\n${line}\n\n${output}`,
    );
  }
}

/** A project with this build installed. The packages that the build has, such as brokers' clients, resolve too. */
function installedProject(files) {
  const outside = project();
  const folder = project(files, join(outside, 'project'));
  mkdirSync(join(folder, 'node_modules'), { recursive: true });
  symlinkSync(ROOT, join(folder, 'node_modules/stagecheck'));
  symlinkSync(join(ROOT, 'node_modules'), join(outside, 'node_modules'));
  return folder;
}

/** Gives a function that runs one command, in the folder and with the variables that the last one left. */
function shellIn(cwd, env) {
  const home = project({
    state: '',
    // The real npx adds half a second to each command.
    npx: `#!/bin/sh\n[ "$1" = stagecheck ] && shift && exec '${process.execPath}' '${CLI}' "$@"\nexec "$@"\n`,
  });
  chmodSync(join(home, 'npx'), 0o755);
  const state = join(home, 'state');
  const PATH = [home, env.PATH ?? process.env.PATH, join(ROOT, 'node_modules/.bin')].join(delimiter);
  const prelude = `exec 2>&1; . '${state}'; trap '{ export -p; printf "cd %q" "$PWD"; } > "${state}"' EXIT`;
  return (command) =>
    run('bash', ['-o', 'pipefail', '-c', `${prelude}\n${command}`], { cwd, env: { ...env, PATH } });
}

/** `files` are there before the reader starts. Gives the project's folder and its shell, for a test that looks further. */
export async function playBlocks(blocks, { files = {}, env = {} } = {}) {
  const cwd = installedProject(files);
  const shell = shellIn(cwd, env);
  for (const { page, line, kind, title, exit, text } of blocks) {
    if (title) project({ [title]: text }, cwd);
    else if (kind === 'console') {
      const commands = commandsIn(text);
      for (const each of commands) {
        const where = `${page}:${line}: $ ${each.command}`;
        const { code, output } = await shell(each.command);
        assert.equal(
          code,
          each === commands.at(-1) ? exit : 0,
          `${where}\nexited with ${code}:\n\n${output}`,
        );
        assertPrinted(each.shown, output, where);
      }
    }
  }
  return { cwd, shell };
}

/** Registers a page's test. `skip` is as `needs()` gives it, and `after` is given what `playBlocks` gives. */
export function play(page, { skip = false, after = (_played) => {}, ...options } = {}) {
  test(`${page} works as printed`, { skip }, async () => after(await playBlocks(blocksIn(page), options)));
}
