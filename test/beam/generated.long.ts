import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { before, describe, test } from 'node:test';
import { FOREVER, NANOS_IN } from '../../src/contract/aggregates/aggregation.ts';
import { audit } from '../../src/judge/windows/audit.ts';
import { boundsOf } from '../../src/judge/windows/ledger.ts';
import { needs } from '../support/cli.ts';
import { verdicts, windowedProject } from '../windows/windowed.ts';
import { disagreements, STAGE, throughBeam } from './beam.ts';
import { COMBINES, generatedCases, SHAPES } from './cases.ts';
import { isClosingPane, relabelled } from './departures.ts';

const { ms } = NANOS_IN;
const total = (runs, count) => runs.reduce((sum, run) => sum + Number(count(run)), 0);

/** What a case may put to the test. */
const TRAITS = {
  ...Object.fromEntries(SHAPES.map((name) => [name, ({ shape }) => shape === name])),
  ...Object.fromEntries(COMBINES.map((name) => [name, ({ spec }) => spec.combine === name])),
  'an offset': ({ spec }) => spec.offset > 0,
  'watermark messages': ({ messages }) => messages.some(({ value }) => 'watermark' in value),
  'a derived watermark': ({ spec }) => spec.delay !== undefined,
  discarding: ({ spec }) => spec.discards,
  accumulating: ({ spec }) => !spec.discards,
  'before 1970': ({ events }) => events.some(({ time }) => time < 0n),
  'a late event that counts': ({ windows }) => windows.some(hasLate),
  'a dropped event': ({ events }) => events.some(({ droppedFrom }) => droppedFrom.length > 0),
  'dropped from only some windows': ({ events }) =>
    events.some(({ droppedFrom, countedIn }) => droppedFrom.length > 0 && countedIn > 0),
  'an event that joins two sessions': ({ windows }) => windows.some(({ parents }) => parents.length > 1),
  'a late event that grows a session': ({ windows }) =>
    windows.some(({ parents, bornAt }) => parents.some(({ dueAt }) => dueAt < bornAt)),
  'an early pane': ({ panes }) => panes.some(({ timing }) => timing === 'early'),
  'a late pane': ({ panes }) => panes.some(({ timing }) => timing === 'late'),
  'an event at the end of a window': ({ events, windows }) =>
    events.some(({ time, key }) =>
      windows.some((each) => each.end === time && each.key[0] === key[0] && each.mergedAt === Infinity),
    ),
  'dropped at watermark = end + lateness': ({ events, marks, spec, contract }) =>
    events.some(({ at, time }) =>
      boundsOf(contract.aggregation.window, time).some(
        ({ end }) => Number(end / ms) + spec.lateness === Math.max(...marks.slice(0, at)),
      ),
    ),
};

function hasLate({ events, dueAt }) {
  return events.some(({ at }) => at > dueAt);
}

function surveyed(run) {
  const { ledger, panes } = audit(run.history, run.contract);
  return {
    ...run,
    events: ledger.events,
    windows: [...ledger.windows.values()],
    panes: [...panes.byWindow.values()].flat(),
    marks: run.messages.map(({ value }) => value.watermark ?? value.at - (run.spec.delay ?? Infinity)),
  };
}

const inWindow = (part) => (old) =>
  part in old.window && { window: { ...old.window, [part]: old.window[part] + ms } };
const inTriggers = (side) => (old) =>
  old.triggers[side] && { triggers: { ...old.triggers, [side]: old.triggers[side] + 1 } };

/** The least change to each part of a contract, or nothing where it has no such part. */
const MUTATIONS = {
  size: inWindow('size'),
  every: inWindow('every'),
  offset: inWindow('offset'),
  gap: inWindow('gap'),
  'more lateness': ({ lateness, watermark }) =>
    watermark && lateness < FOREVER && { lateness: lateness + ms },
  'less lateness': ({ lateness }) => lateness > 0n && lateness < FOREVER && { lateness: lateness - ms },
  delay: ({ watermark }) => watermark?.delay !== undefined && { watermark: { delay: watermark.delay + ms } },
  early: inTriggers('early'),
  late: inTriggers('late'),
  panes: ({ discards }) => ({ discards: !discards }),
  combine: ({ combine }) => ({
    combine: combine.op === 'count' ? { op: 'sum', value: ['value'], within: 0 } : { op: 'count' },
  }),
};

describe('Apache Beam as a stage', needs('beam-python'), () => {
  let runs = [];
  before(async () => {
    runs = (await throughBeam(generatedCases(1, 72))).map(relabelled).map(surveyed);
  });

  test('gives each pane that we expect, when we expect it, and no other', (t) => {
    assert.equal(runs.length, 504);
    const unclosed = runs.map((run) => {
      const all = disagreements(run);
      const seen = run.history.events.map(({ message }) => message.bytes).join('\n');
      const unexplained = all.filter((each) => !isClosingPane(each, run.contract)).map(({ kind }) => kind);
      assert.deepEqual(unexplained, [], `${unexplained}: ${JSON.stringify(run.spec)}\n${seen}`);
      // The runner stalls at the end only over a watermark that it still holds back, for one of those two reasons.
      assert.ok(
        !run.hasStalled || all.length + run.relabelled > 0,
        `stalled: ${JSON.stringify(run.spec)}\n${seen}`,
      );
      return all.filter(({ kind }) => kind === 'missing').length;
    });
    const leftOut = (why) => total(runs, (run) => run.leftOut.filter((each) => each === why).length);
    const [events, panes] = ['events', 'panes'].map((part) => total(runs, (run) => run[part].length));
    t.diagnostic(`${events} events, ${panes} panes, ${total(runs, (run) => run.hasStalled)} stalls`);
    // What is set aside must stay a small part.
    for (const [name, count, most] of [
      ['closing panes that it lacks', total(unclosed, Number), panes / 8],
      ['panes relabelled', total(runs, (run) => run.relabelled), panes / 30],
      ['events that meet a closed session', leftOut('meets a closed session'), events / 100],
      ['events that revive a session', leftOut('revives a session'), events / 100],
      ['events in no window', leftOut('is in no window'), events / 30],
    ]) {
      t.diagnostic(`${name}: ${count}`);
      assert.ok(count > 0 && count < most, `${name}: ${count}`);
    }
  });

  test('the cases put each rule to the test', (t) => {
    for (const [name, has] of Object.entries(TRAITS)) {
      const count = total(runs, has);
      t.diagnostic(`${name}: ${count}`);
      assert.ok(count >= 20, `only ${count} cases have ${name}`);
    }
  });

  test('disagrees with a contract that differs in any one part', () => {
    for (const [name, mutate] of Object.entries(MUTATIONS)) {
      const isCaught = ({ history, contract }) => {
        const change = mutate(contract.aggregation);
        if (!change) return false;
        const mutant = { ...contract, aggregation: { ...contract.aggregation, ...change } };
        const { strays, discrepancies } = audit(history, mutant);
        return strays.length > 0 || discrepancies.some((each) => !isClosingPane(each, mutant));
      };
      assert.ok(runs.some(isCaught), name);
    }
  });
});

test('Apache Beam keeps the laws', needs('beam-python'), async () => {
  const spec = { size: 60_000, every: 20_000, offset: 5000, lateness: 30_000, early: 2, combine: 'sum' };
  const cwd = windowedProject(spec, 'sound', {
    stage: { run: 'exec beam-python beam_stage.py', timeout: '2m' },
    more: { 'stages/s/beam_stage.py': readFileSync(STAGE) },
  });
  const all = await verdicts(cwd, 1, ['windows', 'late-data']);
  for (const [law, { cases, faults }] of Object.entries(all)) {
    assert.deepEqual(faults, [], law);
    assert.ok(cases >= 20, law);
  }
});
