// The blocks of the manual that show what the product prints, writes or reads. Each is made again here.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { globSync } from 'tinyglobby';
import { parse } from 'yaml';
import { loadSchemaFile } from '../../src/contract/schema/load.ts';
import { stringifyJson } from '../../src/core/json/stringify.ts';
import { parseFormat } from '../../src/io/formats/catalogue.ts';
import { codecOf } from '../../src/io/formats/codec.ts';
import { EDITOR_SETTINGS } from '../../src/tools/init/editor-files.ts';
import { planStage } from '../../src/tools/load/plan.ts';
import { needs, project, report, stagecheck } from '../support/cli.ts';
import { parseCommand, wordsOf } from './commands.ts';
import { textsIn } from './pages.ts';

const withoutComments = (jsonc) => parse(jsonc.replace(/(^| )\/\/ .*/gm, ''));

/** The keys at every depth, but for those of what the sample leaves empty. */
function assertSameKeys(real, sample) {
  if (typeof sample !== 'object' || Object.keys(sample).length === 0) return;
  if (Array.isArray(sample)) return assertSameKeys(real[0], sample[0]);
  assert.deepEqual(Object.keys(sample).sort(), Object.keys(real).sort());
  for (const key of Object.keys(sample)) assertSameKeys(real[key], sample[key]);
}

const rounding = () =>
  project({
    'contracts/a.contract.json': {
      stage: 'a',
      input: { type: 'object', properties: { id: { type: 'integer' } } },
    },
    'stages/a/stage.json': { contract: 'a', run: "sed -u 's/9007199254740993/9007199254740992/'" },
    'features/a.feature': `Feature: a
      Scenario: b
        Given the "a" stage
        When upstream sends:
          | id |
          | 1  |
        Then downstream receives 1 message`,
  });

function readXml(text, root, schema) {
  const types = loadSchemaFile('a.json', project({ 'a.json': schema }));
  return JSON.parse(stringifyJson(codecOf(parseFormat(`xml:${root}`), [types]).read(Buffer.from(text))));
}

function orderAndItsValue() {
  const object = (properties) => ({ type: 'object', properties });
  const weight = object({ '#text': { type: 'number' } });
  const schema = object({ '@id': { type: 'integer' }, item: { type: 'array', items: object({ weight }) } });
  const [[xml], [json]] = ['xml', 'json'].map((kind) => textsIn('docs/formats.md', kind));
  assert.deepEqual(readXml(xml, 'order', schema), JSON.parse(json));
}

export const SAMPLES = [
  { page: 'docs/repositories.md', start: 'name: Deploy', checkedIn: 'test/repositories/recipe.system.ts' },
  { page: 'docs/safety.md', start: 'A string was cut', checkedIn: 'test/safety/commands.system.ts' },
  {
    page: 'README.md',
    start: '✗ passthrough',
    async check(text, context) {
      if (needs('jq').skip || String(execFileSync('jq', ['--version'])).trim() !== 'jq-1.6')
        return context.skip('needs jq 1.6');
      const { stdout } = await stagecheck(wordsOf(/Repeat: +stagecheck (.*)/.exec(text)[1]));
      // Shrinking is rationed by time.
      const steady = (lines) => lines.replace(/from \d+ tried/g, '');
      assert.ok(steady(stdout).includes(steady(text)), stdout);
    },
  },
  {
    page: 'docs/commands.md',
    start: '{',
    async check(text) {
      const args = ['check', '--json', '--law', 'passthrough', '--seed', '7'];
      assertSameKeys(JSON.parse((await stagecheck(args, { cwd: rounding() })).stdout), withoutComments(text));
    },
  },
  {
    page: 'docs/specs.md',
    start: '{',
    async check(text) {
      const cwd = rounding();
      assert.equal((await report(['test'], { cwd })).code, 0);
      const [saved] = globSync('reports/runs/results/*.json', { cwd });
      const real = JSON.parse(readFileSync(join(cwd, saved), 'utf8'));
      // The page lists these among the optional keys.
      delete real.results[0].example;
      delete real.results[0].strength;
      delete real.results[0].options;
      assertSameKeys(real, withoutComments(text));
    },
  },
  {
    page: 'docs/diff.md',
    start: '✗ breaking',
    async check(text) {
      const schema = (...languages) => ({ type: 'object', properties: { lang: { enum: languages } } });
      const cwd = project({ 'old.json': schema('en', 'de'), 'new.json': schema('en') });
      const { stdout } = await stagecheck(['diff', 'old.json', 'new.json'], { cwd });
      assert.equal(stdout, `OLD  old.json\nNEW  new.json\n\n${text}`);
    },
  },
  {
    page: 'docs/safety.md',
    start: 'A string was cut short',
    async check(text) {
      const cwd = project({
        'contracts/a.contract.json': { stage: 'a', input: { type: 'object' }, redact: ['/user/email'] },
        'stages/a/stage.json': { contract: 'a', run: "sed -u '/jessie.barnes@/s/e.example//'" },
        'a.ndjson': '{"user":{"email":"jessie.barnes@example.example"}}\n',
      });
      const { stdout } = await stagecheck(['replay', 'a', 'a.ndjson'], { cwd });
      assert.ok(stdout.includes(text.replace(/^(?=.)/gm, '  ')), stdout);
    },
  },
  {
    page: 'docs/editors.md',
    start: '{',
    check: (text) => assert.deepEqual(JSON.parse(text), EDITOR_SETTINGS),
  },
  { page: 'docs/formats.md', start: '<order', check: orderAndItsValue },
  { page: 'docs/formats.md', start: '{ "@id"', check: orderAndItsValue },
  {
    page: 'docs/formats.md',
    start: '<failure',
    check: (text) =>
      assert.deepEqual(readXml(text, 'failure', {}), { message: '<order id=', error: 'unclosed token' }),
  },
  {
    page: 'docs/load.md',
    start: '$ stagecheck load',
    // A measured plan varies with the machine, so this is the plan for the stations' times in theory.
    check(text) {
      const { target: rate, backlog } = parseCommand(wordsOf(text.split('\n')[0]).slice(2));
      for (const [name, ms] of Object.entries({ body: 20, paint: 40, wheels: 10 })) {
        const plan = planStage({ name, replicas: 1, perCopy: 1000 / ms, share: 1 }, { rate, backlog });
        const row = [name, plan.replicas, `${Math.round(100 * plan.utilisation)}%`, plan.replicasToCatchUp];
        assert.match(text, new RegExp(`^ +${row.join(' +')}$`, 'm'));
      }
      parseCommand(['load', 'factory', ...wordsOf(/run with: (.*)/.exec(text)[1])]);
    },
  },
  { page: 'examples/images/README.md', start: 'Note: The stages', checkedIn: 'test/examples/images.long.ts' },
];
