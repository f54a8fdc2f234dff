import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { CAUSES } from '../../src/judge/windows/causes.ts';
import { checkAgreement } from '../../src/judge/windows/check-agreement.ts';
import { checkWindows } from '../../src/judge/windows/check-windows.ts';
import { overdue, overdueCounter } from '../../src/judge/windows/overdue.ts';
import { contractWith, event, historyOf, mark, pane, received, sent } from './written.ts';

const SUMS = contractWith();
const LATE = contractWith({ lateness: '5ms' });
const DELAYED = contractWith({ watermark: { delay: '5ms' } });
const HOPS = contractWith({ window: { hopping: '10ms', every: '5ms' } });
const LEAST = contractWith({ combine: { min: '/value' } });
const ROUNDED = contractWith({ combine: { mean: '/value', within: 0.005 } });
const EARLY = contractWith({ triggers: { early: 2 }, panes: 'discarding' });
const SESSIONS = contractWith({
  window: { session: '10ms' },
  pane: { start: '/start', last: '/last', result: '/result' },
});
const TOP = contractWith({ combine: { top: 1, of: '/value' } });
const STORING = contractWith({ tooLate: 'store' }, {}, { errors: { original: '/message' } });
const HOURS = contractWith(
  { unit: 'date-time', window: { tumbling: '1h' }, watermark: undefined },
  { at: { type: 'string' } },
);
const GLOBAL = { window: 'global', watermark: undefined, pane: { result: '/result' } };
const SOME = contractWith(GLOBAL, {}, { when: { properties: { value: { minimum: 0 } } } });

const stored = (given) => ({
  type: 'stored',
  stage: 0,
  record: given.message,
  original: given.message.value,
});
const day = (clock) => `2024-05-01T${clock}`;

const SOUND = {
  'the end is in the next window': [SUMS, event(9), event(10, 2), mark(10), pane(0, 1), pane(10, 2)],
  'times before 1970 round down': [SUMS, event(-1), pane(-10, 1)],
  'a watermark that goes back is ignored': [SUMS, mark(10), mark(0), event(5)],
  'a late event adds to its window': [LATE, event(1), mark(10), pane(0, 1), mark(14), event(2), pane(0, 2)],
  'an event is dropped from one hop and counts in the other': [HOPS, mark(10), event(7), pane(5, 1)],
  'decimals add up as doubles do': [SUMS, event(1, 0.1), event(2, 0.2), pane(0, 0.3)],
  'a mean is rounded': [ROUNDED, event(1, 1), event(2, 0), event(3, 0), pane(0, 0.33)],
  'an early pane takes more than its count': [
    EARLY,
    event(1),
    event(2),
    event(3),
    event(4),
    pane(0, 3),
    pane(0, 1),
  ],
  'an event joins two sessions': [SESSIONS, event(0), event(15), event(8), pane(0, 3, { last: 15 })],
  'either of a tie is on top': [TOP, event(1, 7), event(2, 8), pane(0, [8])],
  'what is too late is stored': [STORING, mark(10), event(1), stored(event(1))],
  'a message outside "when" passes through': [
    SOME,
    event(1),
    event(2, -1),
    received({ key: 'a', at: 2, value: -1 }),
    pane(0, 1),
  ],
};

/** The kind of the first finding, its usual cause, and the run. */
const FAULTY = [
  ['wrong', 'inclusive', SUMS, event(9), event(10, 2), pane(0, 3), pane(10, 2)],
  ['wrong', 'key', SUMS, event(1), event(2, 2, 'A'), pane(0, 3)],
  ['wrong', 'carried', SUMS, event(1, 5), event(25, 5), pane(0, 5), pane(20, 10)],
  ['wrong', 'rounded', SUMS, event(1, 2.5), pane(0, 2)],
  ['wrong', 'overflow', SUMS, event(1, 2 ** 31 - 1), event(2), pane(0, -(2 ** 31))],
  ['wrong', 'fromZero', LEAST, event(1, 5), pane(0, 0)],
  ['wrong', 'delay', DELAYED, event(1), event(10), event(9, 5), pane(0, 1), pane(10, 1)],
  ['wrong', 'panes', LATE, event(1), mark(10), pane(0, 1), event(2, 5), pane(0, 5)],
  ['wrong', undefined, SUMS, event(1, 5), pane(0, 50)],
  ['missing', 'oneHop', HOPS, event(7), mark(20), pane(5, 1)],
  ['premature', 'premature', SUMS, event(1), pane(0, 1), mark(10)],
  ['repeated', undefined, SUMS, event(1), mark(10), pane(0, 1), pane(0, 1)],
  ['reopened', 'reopened', LATE, mark(15), event(1), pane(0, 1)],
  ['unflushed', 'unflushed', SUMS, event(1)],
  ['no-such-window', 'remainder', SUMS, event(-1), pane(0, 1)],
  ['no-such-window', 'clock', SUMS, event(1), pane(5000, 1)],
  ['no-such-window', 'zone', HOURS, event(day('12:30:00Z')), pane(day('10:00:00Z'), 1)],
  ['no-such-window', 'fraction', HOURS, event(day('12:59:59.999Z')), pane(day('13:00:00Z'), 1)],
  ['no-such-window', 'gap', SESSIONS, event(0), event(10), pane(0, 2, { last: 10 })],
  ['unstored', undefined, STORING, mark(10), event(1)],
  ['stored-twice', undefined, STORING, mark(10), event(1), stored(event(1)), stored(event(1))],
  ['stored', 'dropsEarly', STORING, mark(5), event(1), stored(event(1))],
  ['stored', 'stores', SUMS, mark(10), event(1), stored(event(1))],
];

describe('the auditor', () => {
  for (const [name, [contract, ...events]] of Object.entries(SOUND))
    test(`finds nothing where ${name}`, () =>
      assert.deepEqual(checkWindows(historyOf(events), contract), []));

  for (const [kind, cause, contract, ...events] of FAULTY) {
    test(`finds ${kind}, with ${cause ?? 'nothing'} as its cause`, () => {
      const [finding] = checkWindows(historyOf(events), contract);
      assert.deepEqual([finding?.kind, finding?.cause], [kind, CAUSES[cause]]);
    });
  }

  test('shows the whole output where it has no result', () => {
    const [{ facts }] = checkWindows(historyOf([event(1), received({ key: 'a', start: 0, sum: 1 })]), SUMS);
    assert.deepEqual(facts.at(-1), ['received', '{"key":"a","start":0,"sum":1}']);
  });

  test('holds a pane overdue from the moment that the watermark reaches its end', () => {
    const owed = (...events) => overdue(historyOf(events), SUMS).length;
    assert.deepEqual(
      [owed(event(1), mark(9)), owed(event(1), mark(10)), owed(event(1), mark(10), pane(0, 1))],
      [0, 1, 0],
    );
  });

  test('counts what is overdue in a growing history as an audit of the whole does', () => {
    const start = [event(7), event(12), mark(15), pane(0, 1), mark(20)];
    const endings = [
      [
        [pane(10, 1), pane(5, 2)],
        [1, 0],
      ],
      [
        [pane(5, 9), pane(10, 1)],
        [0, 0],
      ],
      [
        [pane(40, 1), pane(10, 1)],
        [0, 0],
      ],
      [
        [received({}), pane(10, 1)],
        [0, 0],
      ],
    ];
    for (const [ending, expected] of endings) {
      const history = historyOf([]);
      const count = overdueCounter(history, HOPS);
      const counts = [...start, ...ending].map((each) => {
        history.events.push(each);
        assert.equal(count(), overdue(history, HOPS).length);
        return count();
      });
      assert.deepEqual(counts, [0, 0, 2, 1, 2, ...expected]);
    }
  });

  test('gives no verdict on a run with a message that may or may not count', () => {
    assert.deepEqual(checkWindows(historyOf([sent({ key: 'a', at: 1 }), pane(0, 9)]), SUMS), []);
  });
});

describe('two runs with no combine', () => {
  const contract = contractWith({ combine: undefined });
  const agreement = (...runs) => {
    const { compared, findings } = checkAgreement(runs.map(historyOf), contract, {
      labels: ['one', 'other'],
    });
    return [compared, findings.length];
  };
  const streamed = [event(1), mark(10), pane(0, 0.3)];

  test('are compared on a window that only the end of the input closed', () =>
    assert.deepEqual(agreement(streamed, [event(1), pane(0, 7)]), [1, 1]));
  test('are not compared on such a window where the end of the input closes nothing', () => {
    const endless = contractWith(
      { combine: undefined },
      {},
      { waive: { 'batch-equals-stream': 'It never ends.' } },
    );
    const runs = [streamed, [event(1), pane(0, 7)]].map(historyOf);
    assert.equal(checkAgreement(runs, endless, { labels: ['one', 'other'] }).compared, 0);
  });
  test('are not compared on one that holds other events', () =>
    assert.deepEqual(agreement(streamed, [event(2), pane(0, 7)]), [0, 0]));
  test('may differ by rounding', () =>
    assert.deepEqual(agreement(streamed, [event(1), pane(0, 0.1 + 0.2)]), [1, 0]));
});
