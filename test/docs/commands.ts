// Holds the commands of the manual to the real parser, and to the scripts and files that they name.
import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { globSync } from 'tinyglobby';
import manifest from '../../package.json' with { type: 'json' };
import { commandLine, splitAtDashes } from '../../src/cli/command-line.ts';
import { lawNamed } from '../../src/laws/catalogue.ts';
import { CLI, ROOT } from '../support/cli.ts';

const PARSED = Symbol('parsed');

/** Gives the options. The command is stopped just before its action. */
export function parseCommand(words) {
  const [own, stageCommand] = splitAtDashes(words);
  const program = commandLine(stageCommand);
  for (const command of [program, ...program.commands]) command.configureOutput({ writeErr() {} });
  const options = {};
  program.hook('preAction', (_, command) => {
    Object.assign(options, command.opts());
    throw PARSED;
  });
  try {
    program.parse(own, { from: 'user' });
  } catch (error) {
    if (error !== PARSED) throw error;
  }
  for (const law of options.law ?? []) lawNamed(law);
  return options;
}

export function wordsOf(command) {
  const words = (command.match(/(?:'[^']*'|"[^"]*"|\S)+/g) ?? []).filter(
    (_, at, all) => !all.slice(0, at + 1).some((word) => word.startsWith('#')),
  );
  return words
    .slice(words.findIndex((word) => !/^[A-Z_]+=/.test(word)))
    .map((word) => word.replace(/^(['"])(.*)\1$/, '$2'));
}

function checkNpm([verb, ...rest]) {
  const [name] = rest.filter((word) => !word.startsWith('-'));
  if (verb === 'run') assert.ok(name in manifest.scripts, `there is no script ${name}`);
  else if (verb === 'install') {
    const [, client] = /^(.+?)(?:@[\d.]+)?$/.exec(name);
    const isOurs = name.startsWith('git+') || name.endsWith(`${manifest.name}-${manifest.version}.tgz`);
    assert.ok(isOurs || client in manifest.peerDependencies, `${name} is no peer of ours`);
  } else assert.ok(['ci', 'pack', 'init'].includes(verb) || verb in manifest.scripts, `npm ${verb}`);
}

export function checkCommand(words, folder) {
  const [program, ...rest] = words;
  const assertExists = (path) => assert.ok(globSync(path, { cwd: folder }).length > 0, `there is no ${path}`);
  if (program === 'npx') return checkCommand(rest, folder);
  if (program === 'npm') return checkNpm(rest);
  if (program === 'cucumber-js') return assert.deepEqual(rest, []);
  if (program === 'alias') return assert.equal(rest[0].replace('$PWD', ROOT), `stagecheck="node ${CLI}"`);
  if (program === 'node' && resolve(folder, rest[0]) === CLI)
    return checkCommand(['stagecheck', ...rest.slice(1)], folder);
  if (program === 'stagecheck') {
    for (const path of rest.filter((word) => /^(contracts|features)\//.test(word))) assertExists(path);
    return parseCommand(rest);
  }
  assert.ok(['node', 'tsx', 'bash'].includes(program), `no test knows the program ${program}`);
  assertExists(rest.find((word) => word.includes('/')));
}

export function checkShell({ page, text }) {
  // An example's commands start in its folder, unless they go there first.
  let folder = page.startsWith('examples/') && !/^cd /m.test(text) ? join(ROOT, dirname(page)) : ROOT;
  for (const words of text.split(/\n|&&/).map(wordsOf)) {
    if (words[0] === 'cd')
      assert.ok(existsSync((folder = resolve(folder, words[1]))), `there is no ${folder}`);
    else if (words.length > 0) checkCommand(words, folder);
  }
}

/** A synopsis must parse with all that it marks as optional, and with none of it. */
export function checkUsage({ page, text }) {
  for (const optional of ['$1', '']) checkShell({ page, text: text.replace(/\[(.*?)\]/g, optional) });
}
