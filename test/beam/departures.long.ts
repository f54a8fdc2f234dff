// The smallest case of each way in which Beam's Python runner and the model differ.
import assert from 'node:assert/strict';
import { before, describe, test } from 'node:test';
import { messageFromValue } from '../../src/core/message.ts';
import { needs } from '../support/cli.ts';
import { contractOf, disagreements, throughBeam } from './beam.ts';
import { departureAt, isClosingPane, relabelled } from './departures.ts';

/** A number is an event at that time, and `w10` a watermark. */
function caseOf(given, script) {
  const spec = { combine: 'count', ...given };
  const messages = script
    .split(' ')
    .map((word) =>
      word[0] === 'w'
        ? { watermark: Number(word.slice(1)) }
        : { key: 'a', at: Number(word), value: 1, item: '' },
    )
    .map((value) => messageFromValue(value));
  return { spec, contract: contractOf(spec), messages };
}

const panes = ({ history }) =>
  history.events
    .filter(({ type }) => type === 'received')
    .map(({ message: { value } }) => `[${value.start}, ${value.end}) ${value.result} ${value.timing}`);
const kinds = (run) => [...new Set(disagreements(run).map(({ kind }) => kind))];

describe("Beam's Python runner", needs('beam-python'), () => {
  let runs = {};
  before(async () => {
    const cases = {
      uncorrected: caseOf({ size: 10, lateness: 5, isUncorrected: true }, '1 w15 2'),
      corrected: caseOf({ size: 10, lateness: 5 }, '1 w14 2 w15 3'),
      closed: caseOf({ gap: 10 }, '0 w10 5'),
      revived: caseOf({ gap: 10, lateness: 100, late: 2 }, '0 w10 5 w15'),
      short: caseOf({ size: 10, lateness: 5, late: 2 }, '1 w10 2 w15'),
      held: caseOf({ size: 10, lateness: 100, early: 2, late: 2, onTime: false }, '1 w10 2'),
      bornLate: caseOf({ size: 10, lateness: 100, late: 3 }, 'w10 1'),
    };
    const done = await throughBeam(Object.values(cases));
    runs = Object.fromEntries(Object.keys(cases).map((name, index) => [name, done[index]]));
  });

  test('takes an event at watermark = end + lateness, unless the lateness is a microsecond less', () => {
    for (const run of [runs.uncorrected, runs.corrected])
      assert.deepEqual(panes(run), ['[0, 10) 1 ON_TIME', '[0, 10) 2 LATE']);
    assert.deepEqual([kinds(runs.uncorrected), kinds(runs.corrected)], [['repeated'], []]);
  });

  test('merges with a session that has closed', () => {
    const { contract, messages } = runs.closed;
    assert.deepEqual(panes(runs.closed), ['[0, 10) 1 ON_TIME', '[0, 15) 2 ON_TIME']);
    assert.deepEqual(kinds(runs.closed), ['stray', 'missing']);
    assert.equal(departureAt(contract, messages), 'meets a closed session');
  });

  test('gives no on-time pane for a session that has fired and grown', () => {
    const { contract, messages } = runs.revived;
    assert.deepEqual(panes(runs.revived), ['[0, 10) 1 ON_TIME']);
    assert.deepEqual(kinds(runs.revived), ['missing', 'overdue']);
    assert.equal(departureAt(contract, messages.slice(0, -1)), 'revives a session');
  });

  test('gives no last pane when a window closes', () => {
    assert.deepEqual(panes(runs.short), ['[0, 10) 1 ON_TIME']);
    assert.deepEqual(kinds(runs.short), ['missing', 'overdue']);
    assert.ok(disagreements(runs.short).every((each) => isClosingPane(each, runs.short.contract)));
  });

  test('calls a late pane early', () => {
    assert.deepEqual(panes(runs.held), ['[0, 10) 2 EARLY']);
    assert.deepEqual([kinds(runs.held), kinds(relabelled(runs.held))], [['mislabelled'], []]);
  });

  test('throws on an event between hopping windows', async () => {
    const between = caseOf({ size: 5, every: 10 }, '7');
    assert.equal(departureAt(between.contract, between.messages), 'is in no window');
    await assert.rejects(throughBeam([between]), /IndexError/);
  });

  test('fires at once for a window whose first event is late, which the model allows', () => {
    assert.deepEqual(panes(runs.bornLate), ['[0, 10) 1 LATE']);
    assert.deepEqual(kinds(runs.bornLate), []);
  });
});
