import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { emptyHistogram, percentile, record } from '../../src/tools/load/histogram.ts';
import { planStage } from '../../src/tools/load/plan.ts';
import { hasFallenBehind, steadyRate, wasRising } from '../../src/tools/load/rates.ts';
import { SendWindow } from '../../src/tools/load/send-window.ts';
import { bottleneckOf } from '../../src/tools/load/study.ts';

const capacity = (more = {}) => ({
  name: 's',
  replicas: 1,
  perCopy: 25,
  share: 1,
  cpuSecondsPerMessage: 0,
  ...more,
});

test('stations of 20, 40 and 10 ms need 2, 4 and 1 machines for a car every 10 ms', () => {
  const plans = [20, 40, 10].map((ms) =>
    planStage(capacity({ perCopy: 1000 / ms }), { rate: 100, backlog: 0 }),
  );
  assert.deepEqual(
    plans.map(({ replicas, utilisation }) => [replicas, utilisation]),
    [2, 4, 1].map((replicas) => [replicas, 1]),
  );
  assert.equal(planStage(capacity(), { rate: 100.1, backlog: 0 }).replicas, 5);
});

test('a stage is planned for the messages that reach it', () => {
  const replicas = (share) => planStage(capacity({ share }), { rate: 100, backlog: 0 }).replicas;
  assert.deepEqual([0, 0.5, 3].map(replicas), [1, 2, 12]);
});

test('a backlog adds what clears it in 150 s', () => {
  const replicas = (backlog) => planStage(capacity(), { rate: 100, backlog }).replicasToCatchUp;
  assert.deepEqual([0, 1, 3750, 3751, 15_000].map(replicas), [4, 5, 5, 6, 8]);
});

test('scaling down is safe with under 10 s of backlog and under 75% CPU afterwards', () => {
  const down = (backlog, cpuSecondsPerMessage, replicas = 5) =>
    planStage(capacity({ replicas, cpuSecondsPerMessage }), { rate: 50, backlog }).scaleDown;
  assert.deepEqual(down(499, 0.029), { to: 2 });
  assert.deepEqual(down(500, 0), { to: 3 });
  assert.deepEqual(down(0, 0.03), { to: 3 });
  assert.deepEqual(down(1000, 0), { unsafe: 'with 4, the backlog is 10 s of work' });
  assert.deepEqual(down(0, 0.04, 3), { unsafe: 'with 2, each takes 100% of a CPU' });
  assert.deepEqual(down(0, undefined), { unsafe: 'its CPU could not be measured' });
  assert.equal(down(0, 0, 2), undefined);
});

test('the bottleneck allows for copies and for what filters drop, and is not guessed from a lower bound', () => {
  const figures = { stages: [], harness: { isLimit: false } };
  const named = (...each) => bottleneckOf(figures, each.map(capacity))?.name;
  assert.equal(named({ name: 'a', perCopy: 50 }, { name: 'b' }), 'b');
  assert.equal(named({ name: 'a', perCopy: 50 }, { name: 'b', replicas: 3 }), 'a');
  assert.equal(named({ name: 'a', perCopy: 50 }, { name: 'b', share: 0.1 }), 'a');
  assert.equal(named({ name: 'a', perCopy: 50 }, { name: 'b', isAtLeast: true }), undefined);
});

test('on a schedule, only a line that falls behind has a bottleneck', () => {
  const stages = [2, 90].map((mean, at) => ({ name: 'ab'[at], backlog: { mean } }));
  const named = (isGrowing, isLimit) =>
    bottleneckOf({ stages, backlog: { isGrowing }, harness: { isLimit } }, [])?.name;
  assert.deepEqual([named(true, false), named(false, false), named(true, true)], ['b', undefined, undefined]);
});

test('a percentile is never too low, and at most 0.1% too high', () => {
  const durations = fc.array(fc.double({ min: 0.001, max: 1e7, noNaN: true }), { minLength: 1 });
  fc.assert(
    fc.property(durations, fc.integer({ min: 1, max: 100 }), (all, percent) => {
      const histogram = emptyHistogram();
      for (const ms of all) record(histogram, ms);
      const exact = all.toSorted((a, b) => a - b)[Math.ceil((all.length * percent) / 100) - 1];
      const ratio = percentile(histogram, percent) / exact;
      assert.ok(ratio > 1 - 1e-9 && ratio < 1.0021, String(ratio));
    }),
    { seed: 1 },
  );
});

/** Readings every 0.1 s of a run whose messages were finished at these times. */
const timeline = (times) =>
  Array.from({ length: Math.ceil(10 * times.at(-1)) + 2 }, (_, at) => {
    const done = times.filter((time) => time <= at / 10);
    return { seconds: at / 10, done: done.length, doneAtSeconds: done.at(-1) ?? 0 };
  });
const every = (step, from, count) => Array.from({ length: count }, (_, at) => from + at * step);

test('the steady rate leaves out the time to fill the line, and keeps a stall', () => {
  assert.equal(steadyRate(timeline(every(0.25, 0.75, 20)), 5), 4);
  assert.ok(steadyRate(timeline([...every(0.25, 0.25, 12), 6]), 5) < 2);
  assert.equal(steadyRate(timeline(every(0.001, 5.5, 100)), 5), undefined);
});

test('a rate that is still rising is told from one that has levelled', () => {
  assert.equal(wasRising(timeline(every(0.25, 0.25, 30)), 6), false);
  assert.equal(wasRising(timeline([...every(0.25, 0.25, 16), ...every(0.05, 4.05, 50)]), 6), true);
});

test('falling behind is told from one stall, and from a long line', () => {
  const isBehind = (times) =>
    hasFallenBehind(
      timeline(times).map((each) => ({ ...each, backlog: Math.min(80, 10 * each.seconds) - each.done })),
      10,
      8,
    );
  assert.equal(isBehind(every(0.125, 0.125, 80)), true);
  assert.equal(isBehind([...every(0.1, 0.05, 50), ...every(0.001, 10, 30)]), false);
  assert.equal(isBehind(every(0.1, 9, 80)), false);
});

test('the window follows what is finished, and opens in silence only for a stage that may need more', () => {
  const [prompt, reticent] = [new SendWindow(1, undefined), new SendWindow(1, 100)];
  for (const now of [1, 50, 150]) for (const window of [prompt, reticent]) window.blocked(now);
  assert.deepEqual([prompt.size, reticent.size], [2, 4]);
  for (let now = 1000; now < 5000; now += 50) prompt.done(now, 50);
  assert.equal(prompt.size, 2 + 6);
});
