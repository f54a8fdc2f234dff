import assert from 'node:assert/strict';
import { cpSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { before, test } from 'node:test';
import { Project } from '../../src/contract/project.ts';
import { buildModel } from '../../src/tools/specs/build-model.ts';
import { pagesOf } from '../../src/tools/specs/pages/pages.ts';
import { markdownFiles } from '../../src/tools/specs/rendering/markdown.ts';
import { readStore } from '../../src/tools/specs/results/result-store.ts';
import { project } from '../support/cli.ts';
import { CONTRACT, FEATURE, inside, rows, STAMP, shop, spec } from './shop.ts';

let tested: string;

before(async () => {
  tested = shop({ '.gitignore': '*.gen\n!kept.gen\n' });
  assert.equal((await inside(tested, 'test')).code, 0);
  assert.equal((await inside(tested, 'check', 'stamp', '--law', 'conforms')).code, 0);
});

/** A copy in another folder, as on another machine, with some files changed. */
function copy(changes = {}) {
  const root = project();
  cpSync(tested, root, { recursive: true });
  return project(changes, root);
}

async function page(root, name = 'contracts/stamp.md') {
  return markdownFiles(pagesOf(await buildModel(new Project(root), readStore(root).results))).get(name);
}

const CHANGES = {
  contract: ['contract', { 'contracts/stamp.contract.yaml': `${CONTRACT}promises: [ordered]\n` }],
  'schema behind a $ref': ['contract', { 'contracts/id.schema.json': { type: 'integer' } }],
  'file of examples': ['contract', { 'contracts/orders.ndjson': '{"id":3}\n' }],
  'stage file': ['stage', { 'stages/stamp/stage.yaml': 'contract: stamp\nrun: cat\n' }],
  'source file': ['stage', { 'stages/stamp/lib/more.sh': 'true\n' }],
  'source file that .gitignore takes back': ['stage', { 'stages/stamp/kept.gen': 'x' }],
  'file that the stage imports': ['stage', { 'stages/shared.sh': `${STAMP}true\n` }],
};

for (const [what, [part, changes]] of Object.entries(CHANGES)) {
  test(`a changed ${what} makes results stale`, async () => {
    const markdown = await page(copy(changes));
    assert.equal(rows(markdown, 'conforms')[0][0], `↻ stale (the ${part} changed since it ran)`);
    assert.doesNotMatch(markdown, /✓|Before:/);
  });
}

test("a change to step files, to what they import or to one from --import makes only scenarios' results stale", async () => {
  const steps = { 'steps/own.mjs': "import '../lib/rule.mjs';", 'lib/rule.mjs': '', 'extra.mjs': '' };
  const ran = copy(steps);
  const stale = /the step files changed/;
  assert.match(await page(ran), stale);
  assert.equal((await inside(ran, 'test', '--import', 'extra.mjs')).code, 0);
  assert.doesNotMatch(await page(ran), stale);
  for (const file of Object.keys(steps)) {
    const markdown = await page(project({ ...steps, [file]: `${steps[file]}\n// changed` }, ran));
    assert.match(markdown, stale, file);
    assert.equal(rows(markdown, 'conforms')[0][0], '✓ held');
  }
});

test('installed, ignored and unrelated files leave results current', async () => {
  const markdown = await page(
    copy({
      'stages/stamp/node_modules/a/index.js': 'x',
      'stages/stamp/parser.gen': 'x',
      'stages/stamp/run.log': 'x',
      'stages/relay/stage.yaml': 'contract: relay\nrun: cat -u\n',
    }),
  );
  assert.equal(markdown, await page(tested));
  assert.deepEqual(rows(markdown, 'conforms'), [['✓ held', '○ not run']]);
});

test('build output leaves results current', async () => {
  const root = shop({
    'stages/stamp/stage.yaml': "contract: stamp\nbuild: printf 'a\\0' > program\nrun: sh stamp.sh\n",
  });
  await inside(root, 'test', '--name', 'stamped');
  project({ 'stages/stamp/program': Buffer.from('b\0'), 'stages/stamp/dist/a.js': 'x' }, root);
  assert.equal(rows(await page(root), 'An order is stamped')[0][0], '✓ passed');
});

test('a stage that is edited while it runs is stale at once', async () => {
  const root = shop({ 'stages/stamp/stamp.sh': 'echo "# edited" >> ../shared.sh\n. ../shared.sh\n' });
  assert.equal((await inside(root, 'test', '--name', 'stamped')).code, 0);
  assert.match(rows(await page(root), 'An order is stamped')[0][0], /stale/);
});

test('only the scenario whose steps changed is stale, wherever the others have moved', async () => {
  const markdown = await page(
    copy({ 'features/stamp.feature': `\n\n${FEATURE.replace('| 2  |', '| 3  |')}` }),
  );
  assert.equal(rows(markdown, 'An order is stamped')[0][0], '✓ passed');
  assert.deepEqual(
    rows(markdown, 'Each order comes out').map(([first]) => first),
    ['✓ passed', '↻ stale (the scenario changed since it ran)'],
  );
});

test('shards that run at once, and swaps, add up to a verdict on each implementation', async () => {
  const root = shop();
  await Promise.all(['1/2', '2/2'].map((shard) => inside(root, 'test', '--shard', shard)));
  await inside(root, 'test', '--stage', 'stamp=stamp-new');
  assert.equal(readdirSync(join(root, 'reports/runs/results')).length, 1);
  const markdown = await page(root);
  assert.deepEqual(rows(markdown, 'An order is stamped'), [['✓ passed', '✗ failed']]);
  assert.deepEqual(rows(markdown, 'Each order comes out').flat(), Array(4).fill('✓ passed'));
  const [[old, rewrite]] = rows(markdown, 'Can it ship?');
  assert.match(old, /^\? unproven/);
  assert.match(rewrite, /^✗ not ready \(1 failed/);
});

test('a pass that proves nothing is not shown as held', async () => {
  const root = shop();
  assert.equal((await inside(root, 'check', 'stamp-new', '--law', 'no-loss')).code, 2);
  assert.deepEqual(rows(await page(root), 'no-loss'), [['○ not run', '? unknown']]);
});

test('a pipeline has a column for each swap', async () => {
  const root = shop();
  await inside(root, 'check', 'shop', '--law', 'conforms');
  const markdown = await page(root, 'pipelines/shop.md');
  assert.deepEqual(rows(markdown, 'Law'), [['as written', 'with stamp-new']]);
  assert.deepEqual(rows(markdown, 'conforms'), [['✓ held', '○ not run']]);
});

test('a command given on the spot says nothing of the stages', async () => {
  const root = shop();
  await inside(root, 'check', 'contracts/stamp.contract.yaml', '--law', 'conforms', '--', 'cat');
  assert.deepEqual(readStore(root).results, []);
});

test('damaged and foreign results are named and left out, and stop nothing', async () => {
  const root = copy({
    'reports/runs/results/0123456789abcdef.json': '{"version": 1, "resu',
    'reports/runs/results/null.json': 'null',
    'reports/runs/results/odd.json': { version: 1, results: [{ name: 7 }] },
    'reports/runs/results/next.json': { version: 2 },
  });
  const { code, stderr } = await inside(root, 'docs');
  assert.equal(code, 0);
  assert.equal(stderr.match(/it is damaged/g).length, 3);
  assert.match(stderr, /next\.json: another version/);
  assert.equal(rows(spec(root, 'contracts/stamp.md'), 'conforms')[0][0], '✓ held');
  assert.equal((await inside(root, 'test', '--name', 'stamped')).code, 0);
  const { damaged, otherVersion } = readStore(root);
  assert.deepEqual([damaged.length, otherVersion.length], [2, 1], 'only a damaged file of ours is removed');
});

test('a failure in a chain counts against its stages, or against the one that was swapped in', async () => {
  const root = shop({
    'features/stamp.feature': `Feature: Chains\nScenario: Unchanged\nGiven the stages "stamp, relay"\nWhen upstream sends:\n| id |\n| 1 |\nThen downstream receives the messages unchanged`,
  });
  await inside(root, 'test');
  await inside(root, 'test', '--stage', 'stamp=stamp-new');
  const markdown = await page(root);
  assert.deepEqual(rows(markdown, 'Unchanged'), [['✗ failed', '✓ passed']]);
  assert.match(
    rows(markdown, 'Can it ship?')[0].join('|'),
    /^✗ not ready \(1 failed in a pipeline.*\|\? unproven/,
  );
});
