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

const BASE = { stage: 's', input: { type: 'object' }, services: { a: { env: 'A' }, b: { env: 'B' } } };
const promising = (law, figures) => ({ promises: [{ [law]: figures }] });
const retrying = (errors) => ({ errors: { original: '/message', attempts: 3, ...errors } });
const routed = (route) => ({ services: { a: { env: 'A', routes: { '/u': route } } } });
const waiting = (backoff) => retrying({ backoff });

function weights(old, next) {
  const folder = project({
    'old.contract.json': { ...BASE, ...old },
    'new.contract.json': { ...BASE, ...next },
  });
  const operands = loadOperands(join(folder, 'old.contract.json'), join(folder, 'new.contract.json'));
  return compareOperands(operands, 'backward', false).findings.map(({ weight, part }) => `${weight} ${part}`);
}

const figure = (law, key, old, next, others = {}) => [
  `promises.${law}.${key}`,
  promising(law, { ...others, [key]: old }),
  promising(law, { ...others, [key]: next }),
];

test('a tighter bound promises more, and a looser one breaks', () => {
  for (const [part, loose, tight] of [
    figure('back-pressure', 'messages', 100, 10),
    figure('buffers', 'messages', 10, 100),
    figure('buffers', 'megabytes', undefined, 100, { messages: 10 }),
    figure('pulls', 'capacity', 2, 1),
    figure('bounded-concurrency', 'calls', 10, 5),
    figure('graceful-stop', 'within', '1m', 30),
    figure('graceful-stop', 'within', undefined, '5s'),
    figure('at-least-once', 'redelivery', 2, '1500ms'),
    figure('scales-out', 'copies', undefined, 3),
    figure('deduplicates', 'within', undefined, 101),
    figure('unique-jobs', 'workers', 9, undefined),
    figure('no-head-of-line', 'messages', 2, 3),
    figure('caches', 'coalesces', false, undefined),
    figure('batches', 'size', undefined, 50),
    ['errors.backoff', retrying(), waiting({ first: '1s' })],
    ['errors.backoff', waiting({ first: '1s', jitter: 0.5 }), waiting({ first: '1s' })],
    ['errors.backoff', waiting({ first: '1s', factor: 3, max: '2s' }), waiting({ first: '1s', factor: 3 })],
    ['errors.retryAfter', retrying(), retrying({ retryAfter: true })],
    ['errors.permanent', retrying({ permanent: [404] }), retrying({ permanent: [400, 404] })],
    ['errors.transient', retrying(), retrying({ transient: ['reset'] })],
    ['errors.callTimeout', retrying(), retrying({ callTimeout: '1s' })],
  ])
    assert.deepEqual(
      [weights(loose, tight), weights(tight, loose)],
      [[`added ${part}`], [`breaking ${part}`]],
    );
});

test('any other change of a figure breaks both ways', () => {
  for (const [part, one, other] of [
    figure('bounded-concurrency', 'service', 'a', 'b', { calls: 1 }),
    ['services.a.routes./u.bulk', routed({}), routed({ bulk: { keys: 'ids' } })],
    ['errors.requeues', retrying(), retrying({ requeues: true })],
    ['errors.callTimeout', retrying({ callTimeout: '1s' }), retrying({ callTimeout: '2s' })],
    ['errors.backoff', waiting({ first: '1s', factor: 4 }), waiting({ first: '2s' })],
  ])
    assert.deepEqual(
      [weights(one, other), weights(other, one)],
      [[`breaking ${part}`], [`breaking ${part}`]],
    );
});

test('another spelling is no change', () => {
  const old = { requeues: false, backoff: { first: '1s' }, permanent: [400, 404], callTimeout: '1m' };
  const next = { backoff: { first: '1000ms', factor: 1 }, permanent: [404, 400], callTimeout: '60s' };
  assert.deepEqual(weights(retrying(old), retrying(next)), []);
  const [part, one, other] = figure('caches', 'service', ['a', 'b'], ['b', 'a']);
  assert.deepEqual(weights(one, other), [`noted ${part}`]);
});

test("a contract's page shows its figures", async () => {
  const contract = {
    ...BASE,
    ...promising('bounded-concurrency', { calls: 5, service: 'a' }),
    ...retrying({ backoff: { first: '1s', factor: 2, jitter: 0.1 }, permanent: [400, 404] }),
  };
  const root = project({ 'contracts/s.contract.json': contract });
  const page = markdownFiles(pagesOf(await buildModel(new Project(root), []))).get('contracts/s.md');
  assert.match(page, /\[bounded-concurrency\]\S+ \(calls: `5`, service: `a`\)/);
  assert.match(page, /1000 ms, then 2 times as long each time, give or take 10%/);
  assert.match(page, /Tried once:\*\* 400, 404/);
});
