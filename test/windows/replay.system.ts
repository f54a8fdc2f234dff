import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { test } from 'node:test';
import { Project } from '../../src/contract/project.ts';
import { memo } from '../../src/core/json/memo.ts';
import { messageFromBytes } from '../../src/core/message.ts';
import { randomOf } from '../../src/generate/values/random.ts';
import { IndexRing } from '../../src/tools/replay/indexed/index-ring.ts';
import { localScreener } from '../../src/tools/replay/screener.ts';
import { OpenWindows } from '../../src/tools/replay/windows/open-windows.ts';
import { ReplayedWindows } from '../../src/tools/replay/windows/replayed-windows.ts';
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

const linesOf = (text) => text.split('\n').filter(Boolean);
const message = (line) => messageFromBytes(Buffer.from(line));

const runOf = memo((spec) => {
  const cwd = windowedProject(spec);
  const lines = traffic(spec, spec.count);
  const { stdout, stderr } = spawnSync(process.execPath, [join(cwd, 'stages/s/windower.mjs')], {
    input: lines.join('\n'),
    env: { SPEC: JSON.stringify(spec) },
    encoding: 'utf8',
    maxBuffer: 2 ** 26,
  });
  return {
    contract: new Project(cwd).stage('s').contract,
    lines,
    outputs: linesOf(stdout),
    records: linesOf(stderr),
  };
});

function answersOf(outputs, records) {
  return [
    outputs.map((line) => ({ type: 'received', stage: 0, message: message(line) })),
    records.map((line) => ({
      type: 'stored',
      stage: 0,
      record: message(line),
      original: JSON.parse(line).message,
    })),
  ];
}

const RING = new IndexRing();

/** Runs the stage, and shows what came of it to `ReplayedWindows` as if each answer had come a little behind the input. */
function watched(spec, tamper = (outputs) => outputs, tamperWithRecords = (records) => records) {
  const { contract, lines, outputs, records } = runOf(spec);
  const answers = answersOf(tamper(outputs), tamperWithRecords(records)).map((events) => ({
    events,
    all: events.length,
  }));
  const [windows, screen] = [new ReplayedWindows(contract, LIMITS), localScreener(contract, RING)];
  const answerUpTo = (share) => {
    for (const { events, all } of answers)
      while (events.length > 0 && all - events.length < all * share) windows.receive(events.shift());
  };
  for (let n = 0; n < lines.length; n += 10) {
    const bytes = Buffer.from(`${lines.slice(n, n + 10).join('\n')}\n`);
    windows.send({ bytes, ...screen(bytes, n % 30 ? RING.place(bytes) : undefined), originOf: String });
    answerUpTo((n - 200) / lines.length);
    windows.review();
  }
  windows.endInput();
  answerUpTo(1);
  windows.finish();
  const { found, doubt, latest } = windows.audit;
  return { found, doubt, hasSeenLate: windows.hasSeenLate, wasAudited: latest !== undefined };
}

const TAMPERINGS = [
  (all, at) => all.toSpliced(at, 1),
  (all, at) => all.toSpliced(at, 0, all[at]),
  (all, at) => all.with(at, all[at].replace(/"result":\[?/, '$&9')),
  (all, at) => all.with(at, all[at].replace(/"timing":"[^"]*"/, '"timing":"early"')),
  (all, at) => all.with(at, all[at + 1]).with(at + 1, all[at]),
];

for (const spec of [
  { size: 10_000, combine: 'top', delay: 0, stores: true },
  { size: 10_000, combine: 'max', lateness: 9000, late: 2, early: 2 },
  { size: 10_000, every: 4000, offset: 500, combine: 'mean', delay: 3000, lateness: 5000, onTime: false },
  { size: 3000, every: 5000, combine: 'list', delay: 1000, lateness: 7000, discards: true, stores: true },
  { gap: 6000, combine: 'sum', delay: 20_000 },
  { combine: 'count', early: 5, delay: 0 },
].map((each) => ({ ...each, count: 600 })))
  test(`a tally gives the verdict of an audit of the whole run: ${JSON.stringify(spec)}`, () => {
    const { contract, lines, outputs, records } = runOf(spec);
    const isFaulty = (...answers) => {
      const whole = new OpenWindows(contract);
      for (const line of lines) whole.add({ type: 'sent', stage: 0, message: message(line) });
      for (const event of answersOf(...answers).flat()) whole.add(event);
      whole.finish();
      return whole.found !== undefined;
    };
    const { found, wasAudited } = watched(spec);
    assert.deepEqual([found, wasAudited, isFaulty(outputs, records)], [undefined, false, false]);
    const random = randomOf(Number(process.env.SEED ?? 1));
    for (const tamper of TAMPERINGS) {
      const tampered = tamper(outputs, random.below(outputs.length - 1));
      assert.equal(
        watched(spec, () => tampered).found !== undefined,
        isFaulty(tampered, records),
        String(tamper),
      );
    }
    for (const tamper of spec.stores ? TAMPERINGS.slice(0, 2) : [])
      assert.ok(watched(spec, undefined, (all) => tamper(all, all.length >> 1)).found, String(tamper));
  });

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
