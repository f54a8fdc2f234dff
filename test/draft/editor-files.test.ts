import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { fileURLToPath, pathToFileURL } from 'node:url';
import stageSchema from '../../schemas/stage.schema.json' with { type: 'json' };
import { BUILT_IN_TRANSPORTS } from '../../src/io/transports/catalogue.ts';
import { EDITOR_SETTINGS_FILE, forEditors } from '../../src/tools/init/editor-files.ts';
import { project } from '../support/cli.ts';

const FILES = {
  'contracts/a.contract.yaml': 'stage: a\n',
  'stages/a/stage.yaml': 'run: cat\n',
  'a.json': '{}',
};
const INSTALLED = {
  'node_modules/stagecheck/schemas/contract.schema.json': {},
  'node_modules/stagecheck/schemas/stage.schema.json': {},
};

for (const [where, root, isRelative, hasSettings] of [
  ['in the project', project(INSTALLED), true, true],
  ['in a project with settings', project({ ...INSTALLED, [EDITOR_SETTINGS_FILE]: {} }), true, false],
  ['above the project', join(project(INSTALLED), 'packages/a'), true, false],
  ['elsewhere', project(), false, false],
]) {
  test(`installed ${where}, each YAML file names its schema`, () => {
    const files = forEditors(FILES, root);
    for (const [path, sort] of [
      ['contracts/a.contract.yaml', 'contract'],
      ['stages/a/stage.yaml', 'stage'],
    ]) {
      const [, named, rest] = /^# yaml-language-server: \$schema=(\S+)\n(.*)/s.exec(files[path]);
      const schema = fileURLToPath(new URL(named, pathToFileURL(join(root, path))));
      assert.ok(existsSync(schema) && schema.endsWith(`/${sort}.schema.json`), schema);
      assert.deepEqual([named.startsWith('../'), rest], [isRelative, FILES[path]]);
    }
    assert.deepEqual([files['a.json'], EDITOR_SETTINGS_FILE in files], ['{}', hasSettings]);
  });
}

test('an editor is offered every transport, for each wire', () => {
  const streams = ['stdin', 'stdout', 'stderr', 'reply', 'output'];
  for (const wire of ['input', 'output', 'errors']) {
    const offered = stageSchema.properties[wire].examples.filter(
      (name) => typeof name === 'string' && !streams.includes(name),
    );
    assert.deepEqual(
      offered,
      BUILT_IN_TRANSPORTS.map(({ name }) => name),
    );
  }
});
