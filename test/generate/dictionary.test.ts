import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { Project } from '../../src/contract/project.ts';
import { stageForCommand } from '../../src/contract/stage.ts';
import { corpusOf } from '../../src/generate/corpus/corpus.ts';
import { corpusWith } from '../../src/generate/corpus/dictionary.ts';
import { dictionaryOf } from '../../src/tools/dictionary/dictionary.ts';
import { project, report } from '../support/cli.ts';
import { nodeStage } from '../support/stages.ts';
import { contractOf } from './contracts.ts';

const input = {
  type: 'object',
  required: ['id', 'plan', 'cents', 'tier'],
  properties: {
    id: { type: 'integer', minimum: 0, maximum: 1e6 },
    plan: { type: 'string' },
    cents: { type: 'integer', minimum: 0, maximum: 1e6 },
    tier: { enum: ['basic', 'silver', 'gold'] },
  },
};
const FILES = {
  'contracts/c.contract.json': { stage: 'c', input, id: '/id' },
  'stages/s/stage.json': { contract: 'c', run: 'python3 main.py', env: { LIMIT: '640', LOGIN: 'hidden-a' } },
  'stages/s/main.py': [
    'import plans',
    '# "hidden-b" is only a comment',
    'rules = load("rules.yaml")',
    'if m["cents"] > 7_351: pass_on("late fee")',
    'PASSWORD = "hidden-c"',
    'client("sk4hidden9f8e7d6c5b4a", "db.hidden.example", "10.1.2.3", "/var/hidden")',
  ].join('\n'),
  'stages/s/plans.py': "OLD = 'legacy'",
  'stages/s/rules.yaml': 'blocked:\n  - Peru\ntoken:\n  hidden-d\n',
  'stages/s/.env': 'NAME="hidden-e"',
  'stages/s/secrets.json': '["hidden-f"]',
  'stages/s/node_modules/x/index.js': '"hidden-g"',
  'stages/s/.gitignore': 'local.json',
  'stages/s/local.json': '["hidden-h"]',
};

test("a stage's dictionary has its own literals, and no secret, address or installed code", () => {
  const root = project(FILES);
  const stage = new Project(root).stage('s');
  const byCommand = stageForCommand(stage.contract, stage.command, join(root, 'stages/s'));
  for (const each of [stage, byCommand]) {
    const dictionary = dictionaryOf(root, [each]);
    for (const entry of [7351, 'late fee', 'legacy', 'Peru'])
      assert.ok(dictionary.includes(entry), String(entry));
    assert.doesNotMatch(dictionary.join(' '), /hidden|10\.1/);
  }
  assert.ok(dictionaryOf(root, [stage]).includes(640));
});

test('entries are sent with their neighbours, as keys, and with each enum value, in the place of filler', () => {
  const contract = contractOf({ input, id: '/id' });
  const messages = corpusWith(contract, 1, ['legacy', 73]);
  const sent = messages.map(({ value }) => value);
  assert.ok(sent.some(({ cents, tier }) => cents === 74 && tier === 'gold'));
  assert.ok(sent.some(({ plan }) => plan === 'LEGACY') && sent.some(({ plan }) => plan.length === 73));
  assert.ok(sent.some((value) => 'legacy' in value));
  assert.equal(messages.length, corpusOf(contract, 1).messages.length);
  assert.deepEqual(corpusWith(contract, 1, ['legacy', 73]).slice(0, -2), messages.slice(0, -2));
});

test('compare finds a special case that only the old stage has', async () => {
  const cwd = project({
    'c.contract.json': { stage: 'c', input, id: '/id', writes: ['/free'], waive: { 'long-line': 'slow' } },
    'old.mjs': nodeStage('out({ ...m, free: m.plan === "legacy" })'),
    'new.mjs': nodeStage('out({ ...m, free: false })'),
  });
  const { law } = await report(
    ['compare', 'c.contract.json', '--old', 'node old.mjs', '--new', 'node new.mjs'],
    { cwd },
  );
  assert.match(law('equivalence').counterexamples[0].input[0], /"plan":"legacy"/);
});
