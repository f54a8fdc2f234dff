import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { test } from 'node:test';
import { Project } from '../../src/contract/project.ts';
import { messageFromBytes } from '../../src/core/message.ts';
import { randomOf } from '../../src/generate/values/random.ts';
import { OpenWindows } from '../../src/tools/replay/open-windows.ts';
import { report } from '../support/cli.ts';
import { windowedProject } from './windowed.ts';

const LATE = { size: 10_000, combine: 'sum', lateness: 5000, stores: true };
const LIMITS = { atFirst: 100, atMost: 1000 };

/** An event a second, of which one in five is held up, some for too long. */
function traffic({ delay }, count = 2000) {
  const random = randomOf(1);
  return Array.from({ length: count }, (_, n) => {
    const at = n * 1000 - (random.below(5) === 0 ? random.below(30_000) : 0);
    const isWatermark = delay === undefined && n % 7 === 6;
    return JSON.stringify(
      isWatermark ? { watermark: n * 1000 - 2000 } : { key: random.below(4), at, value: n, item: 'x' },
    );
  });
}

/** Runs the stage, and shows what came of it to `OpenWindows` as if each answer had come a little behind the input. */
function watched(spec, tamper = (outputs) => outputs) {
  const cwd = windowedProject(spec);
  const lines = traffic(spec);
  const { stdout, stderr } = spawnSync(process.execPath, [join(cwd, 'stages/s/windower.mjs')], {
    input: lines.join('\n'),
    env: { SPEC: JSON.stringify(spec) },
    encoding: 'utf8',
    maxBuffer: 2 ** 26,
  });
  const linesOf = (text) => text.split('\n').filter(Boolean);
  const message = (line) => messageFromBytes(Buffer.from(line));
  const answers = [
    tamper(linesOf(stdout)).map((line) => ({ type: 'received', stage: 0, message: message(line) })),
    linesOf(stderr).map((line) => ({
      type: 'stored',
      stage: 0,
      record: message(line),
      original: JSON.parse(line).message,
    })),
  ].map((events) => ({ events, all: events.length }));
  const windows = new OpenWindows(new Project(cwd).stage('s').contract, LIMITS);
  const answerUpTo = (share) => {
    for (const { events, all } of answers)
      while (events.length > 0 && all - events.length < all * share) windows.add(events.shift());
  };
  for (const [n, line] of lines.entries()) {
    windows.add({ type: 'sent', stage: 0, message: message(line) });
    answerUpTo((n - 200) / lines.length);
    windows.review();
  }
  answerUpTo(1);
  windows.finish();
  return windows;
}

for (const spec of [
  LATE,
  { ...LATE, every: 2500, delay: 1000, early: 2, discards: true },
  { gap: 3000, combine: 'count', delay: 0, lateness: 8000, early: 2, stores: true },
  { gap: 3000, combine: 'list', lateness: 8000, discards: true },
])
  test(`a long run is judged from its open windows alone: ${JSON.stringify(spec)}`, () => {
    const sound = watched(spec);
    assert.deepEqual(
      [sound.found?.finding.facts, sound.doubt, sound.hasSeenLate],
      [undefined, undefined, true],
    );
    const wrong = watched(spec, (all) =>
      all.with(all.length >> 1, all[all.length >> 1].replace(/"result":\[?/, '$&9')),
    );
    assert.ok(wrong.found, wrong.doubt);
  });

test('a pane that is lost or repeated in a long run is found', () => {
  const spec = { size: 10_000, combine: 'sum', delay: 0 };
  assert.equal(watched(spec, (all) => all.toSpliced(-100, 1)).found.finding.kind, 'missing');
  // So early that the rest of the run is too much to hold.
  assert.equal(watched(spec, (all) => all.toSpliced(5, 1)).found.finding.kind, 'missing');
  assert.ok(watched(spec, (all) => all.toSpliced(500, 0, all[100])).found);
});

test('windows that never close are given up on, with the reason', () => {
  const { doubt, found } = watched({ ...LATE, lateness: 'forever' });
  assert.match(doubt, /too many to hold/);
  assert.equal(found, undefined);
});

test('replay judges an aggregate, and shrinks what it finds', async () => {
  const replayed = (variant) => {
    const more = { 'traffic.ndjson': `${traffic(LATE, 500).join('\n')}\n` };
    return report(['replay', 's', 'traffic.ndjson'], { cwd: windowedProject(LATE, variant, { more }) });
  };
  const [sound, faulty] = await Promise.all(['sound', 'loses-late'].map(replayed));
  assert.equal(sound.code, 0, JSON.stringify(sound));
  for (const law of ['conforms', 'no-loss', 'windows', 'late-data'])
    assert.equal(sound.law(law).status, 'held', law);
  assert.equal(sound.law('windows').cases, 500);
  assert.match(faulty.law('late-data').reason, /not in the error store/);
  assert.ok(faulty.law('late-data').counterexamples[0].input.length <= 3);
});
