import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import fc from 'fast-check';
import { loadContract } from '../../src/contract/load-contract.ts';
import { stageForCommand } from '../../src/contract/stage.ts';
import { pipelineOf } from '../../src/contract/subject.ts';
import { same } from '../../src/core/json/differences.ts';
import { withoutValueAt, withValueAt } from '../../src/core/json/pointer.ts';
import { fits } from '../../src/generate/values/fits.ts';
import { loosened } from '../../src/tools/diff/passed-through.ts';
import { fitOf, orderingConflicts } from '../../src/tools/diff/pipeline-fit.ts';
import { project } from '../support/cli.ts';
import { load, schemas, VALUES } from './arbitraries.ts';

const LOOSE = { type: 'object' };
const [TEXT, COUNT] = [{ type: 'string' }, { type: 'integer' }];
const having = (properties) => ({ type: 'object', required: Object.keys(properties), properties });

function pipeline(order, contracts) {
  const stages = Object.entries(contracts).map(([name, contract]) => {
    const folder = project({ 'contract.json': { stage: name, input: LOOSE, output: LOOSE, ...contract } });
    return stageForCommand(loadContract(join(folder, 'contract.json')), { shell: 'cat' }, folder);
  });
  return pipelineOf({ name: 'all', file: 'all.pipeline.yaml', order }, stages);
}

const verdicts = ({ edges }) => edges.map(({ from, to, verdict }) => `${from}>${to} ${verdict}`);
const consumer = (needs) => [{ name: 'app', needs: load(needs) }];

test('passthrough carries a field past loose outputs, to a later stage and to a consumer', () => {
  const user = having({ user: having({ id: TEXT }) });
  const subject = pipeline('fixed', {
    a: { input: user, writes: ['/user/name'] },
    b: { writes: ['/n'], output: having({ n: COUNT }) },
    c: { input: user },
  });
  const fit = fitOf(subject, consumer({ allOf: [user, having({ n: COUNT })] }));
  assert.deepEqual(verdicts(fit), ['a>b compatible', 'b>c compatible', 'c>app compatible']);
});

test('a field is not vouched for once a stage may change it', () => {
  for (const change of [
    { writes: ['/id'] },
    { writes: ['/*'] },
    { kind: 'aggregate' },
    { waive: { passthrough: 'old' } },
  ]) {
    const subject = pipeline('fixed', {
      a: { input: having({ id: TEXT }), ...change },
      b: { input: having({ id: TEXT }) },
    });
    const { verdict, edges } = fitOf(subject, []);
    assert.equal(verdict, 'breaking');
    assert.deepEqual(edges[0].breaks[0], {
      pointer: '/id',
      keyword: 'required',
      words: 'b requires it; a allows it to be missing.',
      witness: '{}',
    });
  }
});

test('one misfit neither hides the next nor is repeated', () => {
  const subject = pipeline('fixed', {
    a: { input: having({ id: COUNT }) },
    b: { input: having({ id: TEXT }) },
    c: { input: having({ id: TEXT }) },
  });
  assert.deepEqual(verdicts(fitOf(subject, consumer(having({ x: TEXT })))), [
    'a>b breaking',
    'b>c compatible',
    'c>app breaking',
  ]);
});

test('a field that passes through is still known after a misfit', () => {
  const subject = pipeline('fixed', {
    a: { input: having({ id: COUNT }) },
    b: { input: having({ x: TEXT }) },
  });
  assert.deepEqual(verdicts(fitOf(subject, consumer(having({ id: COUNT })))), [
    'a>b breaking',
    'b>app compatible',
  ]);
});

test('an output that contradicts passthrough does not fit everything', () => {
  const subject = pipeline('fixed', {
    a: { input: having({ id: COUNT }), output: having({ id: TEXT }) },
    b: { input: having({ x: TEXT }) },
  });
  assert.equal(fitOf(subject, []).verdict, 'breaking');
});

test('a written field is not assumed to be absent, and an unheard-of one is', () => {
  const subject = pipeline('fixed', { a: { writes: ['/n'] }, b: {} });
  assert.equal(fitOf(subject, consumer({ properties: { n: COUNT } })).verdict, 'breaking');
  const [, edge] = fitOf(subject, consumer({ properties: { m: COUNT } })).edges;
  assert.deepEqual([edge.verdict, edge.assumptions.map(({ pointer }) => pointer)], ['compatible', ['/m']]);
});

test('what a stage carries, and what a filter keeps, is known afterwards', () => {
  const subject = pipeline('fixed', {
    a: { input: having({ lang: TEXT }), kind: 'filter', keeps: { properties: { lang: { const: 'en' } } } },
    b: { carries: { '/meta/language': '/lang' } },
  });
  assert.equal(
    fitOf(subject, consumer(having({ meta: having({ language: { const: 'en' } }) }))).verdict,
    'compatible',
  );
});

test('in any order every pair is an edge, and the end has what each stage wrote', () => {
  const subject = pipeline('any', {
    a: { input: having({ id: TEXT }), writes: ['/x'], output: having({ x: COUNT }) },
    b: { writes: ['/y'], output: having({ y: TEXT }) },
    c: { input: { ...LOOSE, properties: { y: COUNT } } },
  });
  assert.deepEqual(verdicts(fitOf(subject, consumer(having({ id: TEXT, x: COUNT, y: TEXT })))), [
    'a>b compatible',
    'a>c compatible',
    'b>a compatible',
    'b>c breaking',
    'c>a compatible',
    'c>b compatible',
    'all>app compatible',
  ]);
});

test('whatever passthrough allows to come out fits what is said to be known', () => {
  const place = fc.array(fc.constantFrom('a', 'b', '0', '*'), { minLength: 1, maxLength: 2 });
  let judged = 0;
  const property = fc.property(schemas(2), place, (written, path) => {
    const schema = load(written);
    const after = loosened([schema], [path]);
    const targets = ['a', 'ab', '0'].map((key) => path.map((each) => (each === '*' ? key : each)));
    for (const value of VALUES.filter((each, index) => index % 3 === 0 && fits(schema, each))) {
      const outputs = targets.flatMap((at) => [
        withoutValueAt(value, at),
        withValueAt(value, at, 'a'),
        withValueAt(value, at, [7]),
      ]);
      for (const output of outputs.filter((each) => same(value, each, { ignore: [path] }))) {
        judged++;
        assert.ok(fits(after, output), `${JSON.stringify(value)} became ${JSON.stringify(output)}`);
      }
    }
  });
  fc.assert(property, { seed: 1, numRuns: Number(process.env.DIFF_RUNS ?? 200), includeErrorInReport: true });
  assert.ok(judged > 1000);
});

test('an ordering conflict names both stages and both pointers', () => {
  const contracts = {
    a: { reads: [], writes: ['/user/name', '/tags/*'] },
    b: { reads: ['/user'], writes: ['/tags/0'] },
    c: { reads: [], kind: 'filter', keeps: { properties: { tags: { contains: { const: 'x' } } } } },
    d: { when: { required: ['user'] } },
  };
  const { conflicts, undeclared } = orderingConflicts(pipeline('any', contracts));
  assert.deepEqual(
    conflicts.map(({ writer, written, other, through, used }) =>
      [writer, written, other, through, used].join(' '),
    ),
    [
      'a /user/name b reads /user',
      'a /tags/* b writes /tags/0',
      'a /tags/* c keeps /tags/*',
      'a /user/name d when /user',
      'b /tags/0 c keeps /tags/*',
    ],
  );
  assert.equal(
    conflicts[0].words,
    'a writes /user/name, and b reads /user: b may act differently before it and after it.',
  );
  assert.deepEqual(
    undeclared.map(({ stage }) => stage),
    ['d'],
  );
  assert.deepEqual(orderingConflicts(pipeline('fixed', contracts)), { conflicts: [], undeclared: [] });
});

test('writing inside an object that is already there does not disturb a test for that object', () => {
  const when = { required: ['user'], properties: { user: having({ id: TEXT }) } };
  const subject = pipeline('any', {
    a: { when, reads: [], writes: ['/user/name'] },
    b: { when, reads: ['/user/id'] },
  });
  assert.deepEqual(orderingConflicts(subject), { conflicts: [], undeclared: [] });
});

test('nothing is assumed absent beneath a written place that the writer leaves undescribed', () => {
  const withMeta = (meta) => ({ ...LOOSE, properties: { meta } });
  const last = { input: withMeta({ properties: { lang: { enum: ['en'] } } }) };
  const described = { ...LOOSE, properties: { n: COUNT } };
  const lastEdge = (writes, output, between = {}) =>
    fitOf(pipeline('fixed', { a: { writes, output }, ...between, last })).edges.at(-1);
  for (const edge of [
    lastEdge(['/meta'], withMeta(LOOSE)),
    lastEdge(['/meta'], described),
    lastEdge([''], withMeta(LOOSE)),
    lastEdge([''], LOOSE),
    lastEdge(['/meta'], withMeta({ anyOf: [described, LOOSE] })),
    lastEdge(['/meta'], withMeta(LOOSE), { b: { input: withMeta(described) } }),
  ]) {
    assert.equal(edge.verdict, 'breaking');
    assert.notEqual(JSON.parse(edge.breaks[0].witness).meta.lang ?? 'missing', 'en');
    assert.equal(edge.breaks[0].pointer, '/meta/lang');
  }
  for (const [edge, pointer] of [
    [lastEdge(['/meta'], withMeta(described)), '/meta/lang'],
    [lastEdge([''], withMeta(described)), '/meta/lang'],
    [lastEdge([''], described), '/meta'],
  ])
    assert.deepEqual([edge.verdict, edge.assumptions.map((each) => each.pointer)], ['compatible', [pointer]]);
});
