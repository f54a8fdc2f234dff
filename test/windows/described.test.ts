import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { Project } from '../../src/contract/project.ts';
import { loadOperands } from '../../src/tools/diff/operands.ts';
import { compareOperands } from '../../src/tools/diff/schemas/comparison.ts';
import { buildModel } from '../../src/tools/specs/build-model.ts';
import { pagesOf } from '../../src/tools/specs/pages/pages.ts';
import { markdownFiles } from '../../src/tools/specs/rendering/markdown.ts';
import { project } from '../support/cli.ts';
import { contractFor, windowedProject } from './windowed.ts';

const SPEC = { size: 60_000, combine: 'sum', lateness: 10_000, delay: 5000, stores: true };
const BASE = contractFor(SPEC);
const edited = (change) => ({ ...BASE, aggregate: change && { ...BASE.aggregate, ...change } });

function changes(old, next) {
  const folder = project({ 'old.contract.json': edited(old), 'new.contract.json': edited(next) });
  const operands = loadOperands(join(folder, 'old.contract.json'), join(folder, 'new.contract.json'));
  return compareOperands(operands, 'backward', false).findings;
}
const weights = (old, next) => changes(old, next).map(({ weight, part }) => `${weight} ${part}`);

test('a change that gives other panes breaks, either way', () => {
  for (const [key, value] of [
    ['window', { tumbling: '2m' }],
    ['window', { tumbling: '1m', offset: '1s' }],
    ['window', { hopping: '1m', every: '30s' }],
    ['watermark', { delay: '6s' }],
    ['lateness', '20s'],
    ['triggers', { early: 5 }],
    ['panes', 'discarding'],
    ['combine', { max: '/value' }],
    ['pane', { ...BASE.aggregate.pane, result: '/total' }],
  ]) {
    assert.deepEqual(weights({}, { [key]: value }), [`breaking aggregate.${key}`]);
    assert.deepEqual(weights({ [key]: value }, {}), [`breaking aggregate.${key}`]);
  }
  assert.match(changes({}, { window: { tumbling: '2m' } })[0].words, /tumbling, 2m long.*tumbling, 1m long/);
});

test('saying more of the same panes is compatible, and taking it back breaks', () => {
  for (const [part, less] of [
    ['aggregate', undefined],
    ['aggregate.combine', { combine: undefined }],
    ['aggregate.combine', { combine: { sum: '/value', within: 0.5 } }],
    ['aggregate.tooLate', { tooLate: 'drop' }],
    ['aggregate.pane', { pane: { ...BASE.aggregate.pane, timing: undefined } }],
  ])
    assert.deepEqual([weights(less, {}), weights({}, less)], [[`added ${part}`], [`breaking ${part}`]]);
  assert.deepEqual(weights({}, { window: { hopping: '60s', every: '1m' }, triggers: { late: 1 } }), []);
});

test("a contract's page gives its windows in words, and a row to each of their laws", async () => {
  const files = markdownFiles(pagesOf(await buildModel(new Project(windowedProject(SPEC)), [])));
  const page = files.get('contracts/s.md');
  for (const words of [
    /tumbling, 1m long/,
    /latest event time, less 5s/,
    /the sum of \/value/,
    /late-data/,
    /batch-equals-stream/,
  ])
    assert.match(page, words);
});
