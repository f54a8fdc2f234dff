import assert from 'node:assert/strict';
import { existsSync, mkdirSync, readdirSync, rmSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { project } from '../support/cli.ts';
import { allSpecs, CONTRACT, FEATURE, inside, nastyProject, rows, shop, spec } from './shop.ts';

test('a project that has never run is described in full, and every link leads somewhere', async () => {
  const root = shop({ 'features/steps.js': 'throw new Error("loaded")' });
  assert.equal((await inside(root, 'docs')).code, 0);
  const contract = spec(root, 'contracts/stamp.md');
  assert.deepEqual(rows(contract, '`/id`'), [
    ['passed through', 'integer', 'required, at most `9223372036854775807`', ''],
  ]);
  assert.equal(rows(contract, '`/seen`')[0][0], '**written**');
  assert.equal(rows(contract, '[idempotent]')[0][0], '◇ waived (it stamps twice)');
  assert.match(spec(root, 'features/stamp.md'), /Every order gets a stamp.*9007199254740993.*○ not run/s);
  assert.match(spec(root, 'fields/seen.md'), /Written by:\*\* \[stamp\].*\n.*Read by:\*\* \[relay\]/);
  assert.match(spec(root, 'pipelines/shop.md'), /```mermaid\n.*s0\["stamp"\] --> s1\["relay"\]/s);
  for (const [name, text] of Object.entries(allSpecs(root))) {
    for (const [, target] of text.matchAll(/\]\(([^)#]+)/g))
      assert.ok(existsSync(join(root, 'reports/specs', dirname(name), target)), `${name} → ${target}`);
  }
});

test('the Markdown shows a real message, and is the same in any folder and with any seed', async () => {
  const [first, second] = await Promise.all(
    ['1', '2'].map(async (seed) => {
      const root = shop();
      await inside(root, 'test', '--seed', seed);
      await inside(root, 'check', 'stamp', '--law', 'conforms', '--seed', seed);
      await inside(join(root, 'stages'), 'docs');
      return allSpecs(root);
    }),
  );
  assert.deepEqual(first, second);
  assert.match(
    first['contracts/stamp.md'],
    /After:\n\n```json\n\{\n {2}"id": 9007199254740993,\n {2}"seen": true\n/,
  );
});

test('--check names what differs, is missing or is left over, and docs fixes it', async () => {
  const root = shop({ 'reports/specs/notes.md': 'Mine.' });
  await inside(root, 'docs');
  rmSync(join(root, 'reports/specs/laws.md'));
  project({ 'contracts/stamp.contract.yaml': CONTRACT.replace('reads: [/note]', 'reads: []') }, root);
  const before = allSpecs(root);
  const { code, stdout } = await inside(root, 'docs', '--check');
  assert.equal(code, 1);
  assert.match(stdout, /differs +reports\/specs\/contracts\/stamp\.md:\d+/);
  assert.match(stdout, /missing +reports\/specs\/laws\.md/);
  assert.match(stdout, /left over +reports\/specs\/fields\/note\.md/);
  assert.deepEqual(allSpecs(root), before);
  await inside(root, 'docs');
  assert.equal((await inside(root, 'docs', '--check')).code, 0);
  assert.equal(spec(root, 'notes.md'), 'Mine.');
});

test('on a fresh clone --check compares all but the results, and then each result that is run', async () => {
  const root = shop();
  await inside(root, 'test');
  await inside(root, 'docs');
  rmSync(join(root, 'reports/runs'), { recursive: true });
  const fresh = await inside(root, 'docs', '--check');
  assert.equal(fresh.code, 0, fresh.output);
  assert.match(fresh.stdout, /Not compared: \d+ of \d+ results/);

  project({ 'features/stamp.feature': FEATURE.replace('      | 2  |\n', '') }, root);
  assert.match((await inside(root, 'docs', '--check')).stdout, /differs +reports\/specs\/matrix\.md/);

  project({ 'features/stamp.feature': FEATURE, 'stages/shared.sh': 'cat\n' }, root);
  await inside(root, 'test', '--name', 'stamped');
  assert.match(
    (await inside(root, 'docs', '--check')).stdout,
    /differs +reports\/specs\/features\/stamp\.md/,
  );
});

for (const name of ['reports/specs/README.md', 'public/index.html', 'public/contracts', 'public']) {
  test(`it refuses to overwrite ${name}, and writes nothing`, async () => {
    const root = shop({ [name]: 'Mine.' });
    const { code, stderr } = await inside(root, 'docs', '--site', 'public');
    assert.equal(code, 2);
    assert.ok(stderr.startsWith(`${name} `), stderr);
    assert.ok(!existsSync(join(root, 'reports/specs/matrix.md')));
  });
}

test('it does not write through a link', async () => {
  const [root, elsewhere] = [shop(), project()];
  mkdirSync(join(root, 'reports/specs'), { recursive: true });
  symlinkSync(elsewhere, join(root, 'reports/specs/contracts'));
  assert.equal((await inside(root, 'docs')).code, 2);
  assert.deepEqual(readdirSync(elsewhere), []);
});

test('markup stays text in Markdown, and names stay within the folder', async () => {
  const root = nastyProject();
  await inside(root, 'test');
  const { code, output } = await inside(root, 'docs');
  assert.equal(code, 0, output);
  const specs = allSpecs(root);
  assert.ok('fields/up.md' in specs);
  for (const [name, text] of Object.entries(specs)) {
    const prose = text.replace(/^(`{3,})\w+\n.*?\n\1$/gms, '');
    assert.doesNotMatch(prose, /<script|[^\\]\]\(javascript|https:\/\/|``|a\|b| \*z\*|\n# # /, name);
  }
  assert.match(specs['features/odd.md'], /\n````gherkin\n/);
  assert.match(specs['pipelines/odd.md'], /v0\{\{"#60;script#62;[\w #;]+"\}\}/);
});

const BAD_INPUT = {
  'no contract': [() => project({ 'contracts/notes.txt': '' }), /no contract to describe/],
  'a bad contract': [
    () => shop({ 'contracts/stamp.contract.yaml': `${CONTRACT}writs: []\n` }),
    /stamp\.contract\.yaml:9: unknown key/,
  ],
  'a bad feature': [
    () => shop({ 'features/bad.feature': 'Feature: a\n Scenario: b\n  Given c\n  oops\n' }),
    /bad\.feature:4: not valid Gherkin/,
  ],
  'a pipeline with an unknown stage': [
    () => shop({ 'contracts/shop.pipeline.yaml': 'pipeline: shop\nstages: [stmap]\n' }),
    /:2: there is no stage "stmap"\n.*"stamp"/,
  ],
};

for (const [what, [make, expected]] of Object.entries(BAD_INPUT)) {
  test(`${what} gives exit 2 and the cause`, async () => {
    const { code, stderr } = await inside(make(), 'docs');
    assert.equal(code, 2);
    assert.match(stderr, expected);
  });
}
