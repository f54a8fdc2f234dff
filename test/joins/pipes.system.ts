import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { byName, graph } from '../graphs/stages.ts';
import { project, report, stagecheck } from '../support/cli.ts';
import { feature, nodeStage } from '../support/stages.ts';
import { CUSTOMER, joining, joinStage } from './orders.ts';

const ADA = 'When the "customers" input sends: // | id | name | // | 7 | Ada |';
const EVE = 'When the "customers" input sends: >> {"id": 7, "name": "Eve"}';
const order = (id) => `When upstream sends: >> {"id": ${id}, "customer": 7}`;
const named = (...rows) => `Then downstream receives: // | id | customer | name | // ${rows.join(' // ')}`;

function stage(name, contract, options, settings = {}) {
  const env = { CUSTOMERS: '${inputs.customers.name}' };
  return {
    [`stages/${name}/stage.json`]: { contract, run: 'exec node stage.mjs', env, ...settings },
    [`stages/${name}/stage.mjs`]: joinStage(options),
  };
}

const FILES = {
  'contracts/join.contract.json': { stage: 'join', ...joining() },
  'contracts/lookup.contract.json': { stage: 'lookup', ...joining({ lookup: true }) },
  'contracts/tidy.contract.json': { stage: 'tidy', input: CUSTOMER, id: '/id' },
  'stages/tidy/stage.json': { contract: 'tidy', run: 'exec node stage.mjs' },
  'stages/tidy/stage.mjs': nodeStage('out(line)'),
  ...stage('join', 'join', {}),
  ...stage('forgets', 'join', { lookup: true }),
  ...stage('trusting', 'join', { trusts: true }),
  ...stage('lookup', 'lookup', { lookup: true }),
  ...stage('filed', 'lookup', { lookup: true, tableFirst: true }, { inputs: { customers: 'file' } }),
  ...graph(
    'shop',
    'tidy, join',
    ['upstream -> join', 'raw -> tidy', 'tidy -> join.customers', 'join -> downstream'],
    'sources: { raw: true }',
  ),
};

test('steps send to each input in turn, on pipes, files and edges', async () => {
  const given = (name) => `Given the "${name}" stage`;
  const scenarios = {
    turns: [
      given('lookup'),
      order(1),
      ADA,
      order(2),
      EVE,
      order(3),
      named('| 2 | 7 | Ada |', '| 3 | 7 | Eve |'),
      'And no message is lost',
    ],
    waits: [given('join'), order(1), 'Then downstream receives nothing', ADA, named('| 1 | 7 | Ada |')],
    restarts: [
      given('lookup'),
      ADA,
      order(1),
      named('| 1 | 7 | Ada |'),
      'When the stage is restarted',
      order(2),
      named('| 2 | 7 | Ada |'),
    ],
    filed: [given('filed'), order(1), ADA, named('| 1 | 7 | Ada |')],
    graph: [
      'Given the "shop" pipeline',
      ADA.replace('customers', 'raw'),
      order(1),
      named('| 1 | 7 | Ada |'),
      'And the edge "tidy -> join.customers" carries 1 message',
      'And the edge "raw -> tidy" carries 1 message',
    ],
    shrugs: [
      given('join'),
      'When the "customers" input sends the raw line: >> oops',
      ADA,
      order(1),
      'Then bad lines are handled as the contract says',
    ],
    chokes: [
      given('trusting'),
      'When the "customers" input sends the bytes "null"',
      ADA,
      order(1),
      'Then bad lines are handled as the contract says',
    ],
    misspelt: [given('join'), ADA.replace('customers', 'custmers')],
  };
  const cwd = project({ ...FILES, 'features/a.feature': feature(scenarios, '') });
  const { misspelt, chokes, ...others } = byName(await report(['test'], { cwd }));
  assert.equal(Object.keys(others).length, 6);
  for (const { name, status, reason } of Object.values(others))
    assert.equal(status, 'passed', `${name}: ${reason}`);
  assert.match(chokes.reason, /After a bad line on the "customers" input/);
  assert.match(misspelt.reason, /has no input "custmers"/);
});

test('input-order reports a pair, and keeps a feature that fails in the same way', async () => {
  const cwd = project(FILES);
  const { law } = await report(['check', 'forgets', '--law', 'input-order'], { cwd });
  assert.deepEqual(law('input-order').counterexamples[0].sentTo, ['input', 'customers']);
  const kept = readFileSync(join(cwd, 'reports/runs/forgets/input-order.feature'), 'utf8');
  assert.match(kept, /When upstream sends:.*And the "customers" input sends:.*whichever input comes first/s);
});

test('the messages of a graph meet, and fits and docs know its edges', async () => {
  const cwd = project(FILES);
  const { laws } = await report(['check', 'shop', '--law', 'no-loss', '--law', 'fits'], { cwd });
  assert.deepEqual(
    laws.map(({ status }) => status),
    ['held', 'held'],
  );
  project(
    { 'contracts/tidy.contract.json': { stage: 'tidy', input: { ...CUSTOMER, required: ['id'] } } },
    cwd,
  );
  const { output } = await stagecheck(['check', 'shop', '--law', 'fits'], { cwd });
  assert.match(output, /tidy -> join\.customers/);
  assert.match(output, /name/);
  await stagecheck(['docs', '--site', 'site'], { cwd });
  const page = readFileSync(join(cwd, 'site/pipelines/shop.html'), 'utf8');
  assert.match(page, /upstream to join, raw to tidy, tidy to join/);
});
