import assert from 'node:assert/strict';
import { symlinkSync } from 'node:fs';
import { join, relative } from 'node:path';
import { test } from 'node:test';
import { stageFiles } from '../../src/tools/specs/results/stage-files.ts';
import { project } from '../support/cli.ts';

/** Writes both kinds of file, and asserts that only the first count for the stage in `stages/s`. */
function assertCounts(settings, counted, uncounted, root = project()) {
  project({ 'stages/s/stage.yaml': '', ...counted, ...uncounted }, root);
  const found = stageFiles(root, join(root, 'stages/s/stage.yaml'), settings).map((file) =>
    relative(root, file),
  );
  assert.deepEqual(found.sort(), ['stages/s/stage.yaml', ...Object.keys(counted)].sort());
}

const empty = (...names) => Object.fromEntries(names.map((name) => [name, '']));

test('what env names counts, even where git ignores it', () => {
  const root = project();
  const env = {
    RULES: '../../config/my rules.json',
    LOCAL: 'local.conf',
    MODEL: join(root, 'model.bin'),
    PYTHONPATH: '.:../../lib',
    NODE_OPTIONS: '--require=../../preload.js',
    LOG: '../../run.log',
    SEPARATOR: '/',
    PORT: 80,
  };
  const counted = empty('config/my rules.json', 'stages/s/local.conf', 'model.bin', 'lib/a.py', 'preload.js');
  for (const build of [{}, { build: 'make' }])
    assertCounts(
      { env, ...build },
      counted,
      { '.gitignore': '*.conf', ...empty('run.log', 'config/other.json') },
      root,
    );
});

test('.env files count, with what they name, and so do other dotfiles that no tool leaves behind', () => {
  assertCounts(
    {},
    { 'stages/s/.env': 'RULES=../../rules.json', ...empty('rules.json', '.env.local', 'stages/s/.nvmrc') },
    { '.gitignore': '.env*', ...empty('stages/other/.env', 'stages/s/.DS_Store', 'stages/s/.venv/a.py') },
  );
});

test('what setup and the code name counts, unless git ignores it', () => {
  assertCounts(
    { setup: 'rm -f ../../state.db; psql -f ../../tables.sql' },
    {
      'stages/s/a.py': 'open("../../words.txt"); open("../../state.db")',
      ...empty('words.txt', 'tables.sql'),
    },
    { '.gitignore': '*.db', 'state.db': '' },
  );
});

test('.gitignore is read as git reads it, but hides nothing of a folder that is named', () => {
  assertCounts({}, empty('stages/s/x.gen', 'stages/s/sub/b.gen', 'stages/s/A.GEN'), {
    '.gitignore': '[a-c].gen\r\n\\#notes\r\n',
    'stages/s/sub/.gitignore': '!b.gen',
    ...empty('stages/s/b.gen', 'stages/s/#notes'),
  });
  assertCounts({ run: 'node ../../lib' }, empty('stages/s/a.sh', 'lib/index.js'), {
    '.gitignore': 'stages/\nlib/',
  });
});

test('a linked folder counts, and a loop of links ends', () => {
  const root = project(empty('lib/a.py', 'stages/s/stage.yaml'));
  symlinkSync('../../lib', join(root, 'stages/s/lib'));
  symlinkSync('.', join(root, 'lib/again'));
  assertCounts({}, empty('stages/s/lib/a.py'), {}, root);
});
