import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { Project } from '../../src/contract/project.ts';
import { buildModel } from '../../src/tools/specs/build-model.ts';
import { pagesOf } from '../../src/tools/specs/pages/pages.ts';
import { readinessOf } from '../../src/tools/specs/readiness.ts';
import { markdownFiles } from '../../src/tools/specs/rendering/markdown.ts';
import { siteFiles } from '../../src/tools/specs/rendering/site.ts';
import { Fingerprints } from '../../src/tools/specs/results/fingerprints.ts';
import { addToStore, readStore } from '../../src/tools/specs/results/result-store.ts';
import { project } from '../support/cli.ts';
import { shop } from './shop.ts';
import { troubledShop } from './troubled-shop.ts';

const AT = '2020-02-03T04:05:06.000Z';

const modelOf = (root, results = []) => buildModel(new Project(root), results);

/** What a run of these stages would save for a scenario, or for a law if `judged` is a name. */
function resultOf(root, judged, names, rest = {}) {
  const fingerprints = new Fingerprints(root);
  const stages = names.map((name) => `stages/${name}/stage.yaml`);
  const isLaw = typeof judged === 'string';
  const scenario = isLaw ? fingerprints.law(judged) : fingerprints.scenario(judged);
  return {
    ...(isLaw ? { name: judged } : { feature: judged.file, line: judged.line, name: judged.name }),
    stages,
    basis: { ...fingerprints.subject(stages, rest.definedBy), scenario },
    status: 'failed',
    at: AT,
    ...rest,
  };
}

function notReady(model) {
  return model.contracts.flatMap((spec) =>
    spec.lineUps
      .filter((each) => readinessOf(model, spec, each).state === 'not ready')
      .map(({ label }) => label),
  );
}

test('a failed scenario counts against the stages that it ran, however it chose them', async () => {
  const root = troubledShop({
    'features/z.feature': 'Feature: Own\nScenario: Own\nGiven a stage of our choice',
  });
  const [alone, chain, pipeline, own] = (await modelOf(root)).features.flatMap(({ scenarios }) => scenarios);
  for (const [scenario, stages, rest, expected] of [
    [alone, ['stamp'], {}, ['stamp']],
    [chain, ['stamp', 'relay'], {}, ['relay', 'stamp']],
    [chain, ['stamp', 'relay'], { status: 'passed' }, []],
    [chain, ['stamp-new', 'relay'], {}, ['stamp-new']],
    [pipeline, ['stamp', 'relay'], { definedBy: 'contracts/shop.pipeline.yaml' }, ['relay', 'stamp']],
    [own, ['relay'], {}, ['relay']],
  ])
    assert.deepEqual(
      notReady(await modelOf(root, [resultOf(root, scenario, stages, rest)])),
      expected,
      scenario.name,
    );

  const failed = resultOf(root, chain, ['stamp', 'relay']);
  const model = await modelOf(project({ 'stages/stamp/stamp.sh': 'cat\n' }, root), [failed]);
  const [relay] = model.contracts;
  assert.match(readinessOf(model, relay, relay.lineUps[0]).reason, /1 stale in a pipeline/);
});

test('a field is read by the consumers of a pipeline file, a scenario, a schema file and a pact', async () => {
  const root = troubledShop({
    'features/z.feature': `Feature: More\nScenario: More\nGiven the "relay" stage
      And the "ledger" consumer needs what is in "ledger.json"
      Then downstream receives all that the pact "pact.json" expects`,
    'features/ledger.json': { required: ['tax'] },
    'features/pact.json': {
      consumer: { name: 'mailer' },
      provider: { name: 'relay' },
      messages: [{ description: 'an order', contents: { id: 1 } }],
      metadata: { pactSpecification: { version: '3.0.0' } },
    },
  });
  const files = markdownFiles(pagesOf(await modelOf(root)));
  const readers = (field) =>
    /Read by:\*\* (.*)/.exec(files.get(`fields/${field}.md`))[1].replace(/\]\(.*?\)|\[/g, '');
  assert.deepEqual(
    ['total', 'note', 'tax', 'id'].map(readers),
    ['billing', 'search', 'ledger', 'mailer'].map((name) => `${name} (consumer)`),
  );
  assert.match(files.get('pipelines/shop.md'), /sink --> c0>"billing"\]\n {2}sink --> c1>"search"\]/);

  project({ 'features/ledger.json': '{' }, root);
  const page = markdownFiles(pagesOf(await modelOf(root))).get('fields/total.md');
  assert.match(page, /\[ledger\]\S* \(consumer, may need anything\)/);
});

test('hundreds of fields are folded in groups, after those that the contract names', async () => {
  const pages = pagesOf(await modelOf(troubledShop()));
  const page = siteFiles(pages).get('contracts/wide.html');
  const tables = page
    .split('<table')
    .slice(1)
    .map((table) => table.split('<th scope="row">').length - 1);
  assert.deepEqual([tables[0], Math.max(...tables), tables.reduce((sum, rows) => sum + rows)], [1, 40, 295]);
  assert.match(page, /<summary><span><code>\/customer<\/code> <small>131 fields/);
  assert.match(markdownFiles(pages).get('contracts/wide.md'), /The site lists 174 more fields/);
});

test('a verdict links to its command, age, strength and accepted findings, and committed pages have no time', async () => {
  const root = troubledShop();
  const held = resultOf(root, 'passthrough', ['stamp-new'], {
    status: 'passed',
    cases: 40,
    options: ['--seed', '7'],
    strength: [{ pointer: '/seen', missed: ['absent'] }],
    accepted: [{ stage: 'stamp-new', law: 'passthrough', summary: 'It shouts.', scope: '', state: 'seen' }],
  });
  const pages = pagesOf(await modelOf(root, [held]));
  const site = siteFiles(pages);
  assert.match(
    site.get('matrix.html'),
    /href="results\/stamp-new.html#passthrough">.*?It shouts.*?40 messages, <time/,
  );
  const [entry] = /id="passthrough".*?<\/details>/s.exec(site.get('results/stamp-new.html'));
  for (const part of [
    AT,
    'It shouts',
    '0 of 1 written field guarded',
    'stagecheck check stamp-new --law passthrough --seed 7',
  ])
    assert.ok(entry.includes(part), part);
  assert.match(markdownFiles(pages).get('README.md'), /1 finding accepted/);
  const later = pagesOf(
    await modelOf(root, [{ ...held, at: new Date().toISOString(), cases: 41, options: [] }]),
  );
  assert.deepEqual(markdownFiles(later), markdownFiles(pages));
});

test('results that version 0.1.0 saved open whole, and outlast a new run', async () => {
  const saved = JSON.parse(readFileSync(join(import.meta.dirname, 'results-of-version-1.json'), 'utf8'));
  const root = shop({ 'reports/runs/results/0123456789abcdef.json': saved });
  const fresh = resultOf(root, 'conforms', ['relay'], { at: '2099-01-01T00:00:00.000Z' });
  addToStore(root, [fresh]);
  const { results } = readStore(root);
  assert.deepEqual(results, JSON.parse(JSON.stringify([...saved.results, fresh])));

  const site = siteFiles(pagesOf(await modelOf(root, results)));
  assert.match(site.get('contracts/stamp.html'), /<h3>After<\/h3>.*9007199254740993/s);
  assert.match(
    site.get('results/stamp-new.html'),
    /Not ready.*received: \(nothing\).*stagecheck test features\/stamp.feature:4 --stage stamp=stamp-new.*exited with status 0/s,
  );
  assert.match(site.get('results/stamp.html'), /id="conforms".*?stale.*?no longer counts: .*?held/s);
});
