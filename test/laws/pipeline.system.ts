import assert from 'node:assert/strict';
import { test } from 'node:test';
import { project, report } from '../support/cli.ts';
import { feature, MESSAGE, nodeStage } from '../support/stages.ts';

function pipeline(stages, more = {}, files = {}) {
  const each = Object.entries(stages).flatMap(([name, [clauses, body = 'out(line)']]) => [
    [
      `contracts/${name}.contract.json`,
      { stage: name, input: MESSAGE, id: '/id', waive: { int64: 'JSON.parse' }, ...clauses },
    ],
    [`stages/${name}/stage.json`, { contract: name, run: 'echo >> ../../starts; node stage.mjs' }],
    [`stages/${name}/stage.mjs`, nodeStage(body)],
  ]);
  return project({
    ...Object.fromEntries(each),
    'contracts/p.pipeline.json': { pipeline: 'p', stages: Object.keys(stages), ...more },
    ...files,
  });
}

const check = (cwd, ...laws) =>
  report(['check', 'contracts/p.pipeline.json', '--seed', '1', ...laws.flatMap((law) => ['--law', law])], {
    cwd,
  });
const withScore = (type) => ({
  ...MESSAGE,
  required: ['id', 'score'],
  properties: { ...MESSAGE.properties, score: { type } },
});
const scoring = (type) => [{ writes: ['/score'], output: withScore(type) }, 'process.exit(1)'];

test('an output that the next stage would refuse is found without running anything', async () => {
  const [fitting, misfit] = await Promise.all(
    ['integer', 'number'].map((type) =>
      check(pipeline({ a: scoring(type), b: [{ input: withScore('integer') }] }), 'fits'),
    ),
  );
  assert.deepEqual([fitting.code, misfit.code], [0, 1]);
  const [{ pointer, input }] = misfit.law('fits').counterexamples;
  assert.equal(pointer, '/score');
  assert.ok(!Number.isInteger(JSON.parse(input[0]).score));
});

test("a pipeline's consumers are held to its contracts, and to its outputs in scenarios", async () => {
  const steps = ['When upstream sends: >> {"id": 1}', 'Then downstream receives 1 message'];
  const cwd = pipeline(
    { a: [{}], b: [{}] },
    { consumers: { search: { required: ['text'] } } },
    { 'features/a.feature': feature({ steps }, 'Given the "p" pipeline') },
  );
  assert.match((await check(cwd, 'fits')).law('fits').reason, /the "search" consumer does not take/);
  assert.match((await report(['test'], { cwd })).scenarios[0].reason, /what the "search" consumer needs/);
});

test('an ordering conflict is shown by a run, and explained from reads and writes', async () => {
  const upper = [{ reads: ['/text'], writes: ['/text'] }, 'out({ ...m, text: m.text?.toUpperCase() })'];
  const quote = [{ reads: ['/text'], writes: ['/quote'] }, 'out({ ...m, quote: m.text })'];
  const { law, notes } = await check(
    pipeline({ upper, quote, copy: [{ reads: [] }] }, { order: 'any' }),
    'fits',
    'stage-order',
  );
  const [{ input, pointer, facts }, ...others] = law('stage-order').counterexamples;
  assert.deepEqual([input.length, pointer, others], [1, '/quote', []]);
  assert.deepEqual(
    facts
      .slice(1)
      .map(([label]) => label)
      .sort(),
    ['quote → upper', 'upper → quote'],
  );
  assert.match(notes.join(), /upper.* writes \/text.*quote.* reads/);
  assert.deepEqual(
    notes
      .find((note) => note.includes('in pairs'))
      .split('\n')
      .slice(1),
    [
      '  upper  commutes with copy; does not commute with quote',
      '  quote  commutes with copy; does not commute with upper',
      '  copy   commutes with upper, quote',
    ],
  );
});

test('a conflict that takes three stages is found', async () => {
  const marking = (name) => [{ writes: [`/${name}`] }, `out({ ...m, ${name}: 1 })`];
  const both = [{ writes: ['/c'] }, 'out({ ...m, c: m.a === 1 && m.b === 1 })'];
  const steps = ['When upstream sends: >> {"id": 1}', 'Then every order of the stages gives the same result'];
  const cwd = pipeline(
    { c: both, a: marking('a'), d: marking('d'), b: marking('b') },
    {},
    { 'features/a.feature': feature({ steps }, 'Given the "p" pipeline') },
  );
  const [{ facts }] = (await report(['test'], { cwd })).scenarios[0].counterexamples;
  assert.deepEqual(facts[1][0].split(' → ').sort(), ['a', 'b', 'c']);
});
