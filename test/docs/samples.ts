// The blocks of the manual that show what the product prints, writes or reads. Each is made again here.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { globSync } from 'tinyglobby';
import { parse } from 'yaml';
import { EDITOR_SETTINGS } from '../../src/tools/init/editor-files.ts';
import { needs, project, report, stagecheck } from '../support/cli.ts';
import { wordsOf } from './commands.ts';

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

export const SAMPLES = [
  {
    page: 'docs/guides/repositories.md',
    start: 'name: Deploy',
    checkedIn: 'test/repositories/recipe.system.ts',
  },
  {
    page: 'README.md',
    start: '✗ passthrough',
    async check(text, context) {
      if (needs('jq').skip || String(execFileSync('jq', ['--version'])).trim() !== 'jq-1.6')
        return context.skip('needs jq 1.6');
      const { stdout } = await stagecheck(
        wordsOf('check contracts/filter.contract.yaml --law passthrough --seed 7 -- jq -c .'),
      );
      // Shrinking is rationed by time.
      const steady = (lines) => lines.replace(/from \d+ tried/g, '');
      assert.ok(steady(stdout).includes(steady(text)), stdout);
    },
  },
  {
    page: 'docs/reference/reports.md',
    start: '{\n  "verdict"',
    async check(text) {
      const args = ['check', '--json', '--law', 'passthrough', '--seed', '7'];
      assertSameKeys(JSON.parse((await stagecheck(args, { cwd: rounding() })).stdout), withoutComments(text));
    },
  },
  {
    page: 'docs/reference/reports.md',
    start: '{\n  "version"',
    async check(text) {
      const cwd = rounding();
      assert.equal((await report(['test'], { cwd })).code, 0);
      const [saved] = globSync('reports/runs/results/*.json', { cwd });
      const real = JSON.parse(readFileSync(join(cwd, saved), 'utf8'));
      // These are optional.
      delete real.results[0].example;
      delete real.results[0].strength;
      delete real.results[0].options;
      assertSameKeys(real, withoutComments(text));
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
    page: 'docs/platforms.md',
    start: '{',
    check: (text) => assert.deepEqual(JSON.parse(text), EDITOR_SETTINGS),
  },
  { page: 'examples/images/README.md', start: 'Note: The stages', checkedIn: 'test/examples/images.long.ts' },
];
