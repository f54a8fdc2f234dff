// Where a project stands, and on what kind of machine, changes nothing.
import assert from 'node:assert/strict';
import { chmodSync, cpSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { test } from 'node:test';
import { globSync } from 'tinyglobby';
import { temporaryFolder } from '../../src/contract/files/temporary-folder.ts';
import { findProjectRoot } from '../../src/contract/project.ts';
import { parseEndpoint } from '../../src/io/transports/endpoint.ts';
import { loadOperands } from '../../src/tools/diff/operands.ts';
import { readFeatures } from '../../src/tools/specs/features.ts';
import { Fingerprints, UNKNOWN } from '../../src/tools/specs/results/fingerprints.ts';
import { readStore } from '../../src/tools/specs/results/result-store.ts';
import { project, ROOT, run, stagecheck } from '../support/cli.ts';

const ODD = `é İ [1] (x) {a,b} it's "q" $x*! C# 100%`;
const FEATURE = `Feature: Ids
  Scenario: It passes
    Given the "s" stage
    When upstream sends the messages in "contracts/*.ndjson"
    Then downstream receives the messages unchanged
`;
const FILES = {
  'contracts/s.contract.yaml': 'stage: s\ninput: s.json\nexamples: ["*.ndjson"]\nmaxBytes: 100000\n',
  'contracts/s.json': JSON.stringify(
    { properties: { z: {}, ä: {}, I: {}, i: { maximum: 1234.5 } } },
    null,
    2,
  ),
  'contracts/z.ndjson': '{"at":"2024-01-02T23:30:00Z"}\n{"i":1}\n',
  'contracts/ä.ndjson': '{"i":2}\n',
  'stages/s/stage.yaml': 'contract: s\nrun: cat\n',
  [`features/${ODD}.feature`]: FEATURE,
  'features/stages/b.feature': FEATURE.replace('Ids', 'Ärger'),
};
const fromWindows = (text) => `\ufeff${text.replaceAll('\n', '\r\n')}`;
const mapped = (files, change) =>
  Object.fromEntries(Object.entries(files).map(([name, text]) => [name, change(text)]));
const specsOf = (cwd) =>
  Object.fromEntries(
    globSync('reports/specs/**/*.md', { cwd }).map((name) => [name, readFileSync(join(cwd, name), 'utf8')]),
  );

test('results and specs are the same in any folder, locale and time zone, and with CRLF', async () => {
  const plain = project(FILES);
  const odd = join(project(), ODD);
  const [root, installed, TMPDIR] = ['project', 'package', 'tmp'].map((name) => join(odd, name));
  project(mapped(FILES, fromWindows), root);
  mkdirSync(TMPDIR);
  for (const name of ['package.json', 'dist', 'features', 'schemas'])
    cpSync(join(ROOT, name), join(installed, name), { recursive: true });
  symlinkSync(join(ROOT, 'node_modules'), join(installed, 'node_modules'));
  const abroad = (args) =>
    run(process.execPath, [join(installed, 'dist/src/cli/main.js'), ...args], {
      cwd: join(root, 'features/stages'),
      env: { TMPDIR, LC_ALL: 'tr_TR.UTF-8', TZ: 'Asia/Kathmandu' },
    });
  const atHome = (args) => stagecheck(args, { cwd: plain, env: { LC_ALL: 'C', TZ: 'UTC' } });

  for (const args of [['test'], ['check', 's', '--law', 'conforms', '--seed', '1'], ['docs']])
    for (const { code, output } of await Promise.all([atHome(args), abroad(args)]))
      assert.equal(code, 0, output);

  const [here, there] = [plain, root].map((each) => readStore(each).results.map(({ at, ...rest }) => rest));
  assert.equal(here.length, 3);
  assert.deepEqual(there, here);
  assert.ok(Object.keys(specsOf(plain)).length > 1);
  assert.deepEqual(specsOf(root), specsOf(plain));

  project(mapped(specsOf(plain), fromWindows), root);
  const { code, output } = await abroad(['docs', '--check']);
  assert.equal(code, 0, output);
});

test('what cannot be seen in a step or a script is named', async () => {
  const cwd = project({
    ...FILES,
    'stages/s/stage.yaml': 'contract: s\nrun: ./run.sh\n',
    'stages/s/run.sh': '#!/bin/sh\r\ncat\r\n',
    'a.feature': `${FEATURE}  Scenario: b\n    Given the\u00a0"s" stage\n  Scenario: c\n    Given the “s” stage\n`,
  });
  chmodSync(join(cwd, 'stages/s/run.sh'), 0o755);
  const { code, output } = await stagecheck(['test', 'a.feature'], { cwd });
  assert.equal(code, 2);
  for (const cause of [/run\.sh end in CRLF/, /no-break space/, /curly quotes/]) assert.match(output, cause);
});

test('a placeholder in the command is sent to "env"', async () => {
  const cwd = project({ ...FILES, 'stages/s/stage.yaml': 'contract: s\nrun: cat ${run.dir}\n' });
  const { code, output } = await stagecheck(['check', 's', '--law', 'conforms'], { cwd });
  assert.equal(code, 2);
  assert.match(output, /\$\{run\.dir\} is filled in only under "env"/);
});

test('TMPDIR may be relative, and one that is not there is named', (t) => {
  const [folder, env] = [project(), process.env];
  const usual = env.TMPDIR;
  t.after(() => (usual === undefined ? delete env.TMPDIR : (env.TMPDIR = usual)));
  env.TMPDIR = relative('.', folder);
  assert.equal(dirname(temporaryFolder('a')), folder);
  env.TMPDIR = join(folder, 'gone');
  assert.throws(() => temporaryFolder('a'), /gone.*\n.*Set TMPDIR/);
});

test('no feature is passed over for its name', async () => {
  const names = ['{a,b}', '{1..2}', '@all', '!a', 'a?', 'a\\b', '+(a)', '#a'].map(
    (name) => `features/${name}.feature`,
  );
  const features = await readFeatures(project(Object.fromEntries(names.map((name) => [name, FEATURE]))));
  assert.deepEqual(
    features.map(({ file }) => file),
    names.sort(),
  );
});

test('a folder of features named "stages" is not a project', () => {
  const root = project(FILES);
  assert.equal(findProjectRoot(join(root, 'features/stages')), root);
});

test('a "#" in a path is not taken for a pointer, nor dropped', () => {
  const file = join(
    project({ 'C#/a.json': { $defs: { n: { type: 'null' } }, type: 'string' } }),
    'C#/a.json',
  );
  const { old, next } = loadOperands(file, `${file}#/$defs/n`);
  assert.deepEqual([old.type, next.type], [['string'], ['null']]);
  assert.throws(() => parseEndpoint(`file://${file}`, '--to'), /%23/);
});

for (const [how, command, script = ''] of [
  ['names in quotes', 'node "../../my lib/é.js"'],
  ['imports', 'node main.js', "import '../../my lib/é.js';"],
  ["runs from the project's folder", "cd ../.. && node 'my lib/é.js'"],
]) {
  test(`a change is noticed in a file with a space in its path that a stage ${how}`, () => {
    const files = {
      ...FILES,
      'stages/s/stage.yaml': `contract: s\nrun: ${command}\n`,
      'stages/s/main.js': script,
    };
    const [before, after] = ['1', '2'].map(
      (code) =>
        new Fingerprints(project({ ...files, 'my lib/é.js': code })).subject(['stages/s/stage.yaml']).stage,
    );
    assert.notEqual(before, UNKNOWN);
    assert.notEqual(before, after);
  });
}
