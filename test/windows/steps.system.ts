// Each step is shown to pass, to fail and to refuse where it should. All the scenarios share one run of the command.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { project, report } from '../support/cli.ts';
import { feature } from '../support/stages.ts';
import { contractFor } from './windowed.ts';

const SUM = { size: 60_000, combine: 'sum' };
const LATE = { ...SUM, lateness: 60_000, stores: true };
const EARLY = { ...SUM, early: 2 };
const TOP = { size: 60_000, combine: 'top' };
const STAGES = {
  sum: [SUM],
  late: [LATE],
  early: [EARLY],
  top: [TOP],
  derived: [{ ...SUM, delay: 5000 }],
  sessions: [{ gap: 60_000, combine: 'count' }],
  global: [{ combine: 'count' }],
  unstated: [{ ...SUM, isUnstated: true }],
  discarding: [{ ...EARLY, discards: true }],
  hasty: [SUM, 'fires-a-tick-early'],
  twice: [SUM, 'fires-twice'],
  sluggish: [SUM, 'closes-at-end'],
  inclusive: [SUM, 'inclusive-end'],
  forgiving: [LATE, 'never-drops'],
  losing: [LATE, 'loses-late'],
  unflushed: [SUM, 'never-flushes'],
  excused: [SUM, 'never-flushes', { waive: { 'batch-equals-stream': 'it is never stopped' } }],
  bundling: [EARLY, 'fires-in-bundles'],
  'bundling-discards': [{ ...EARLY, discards: true }, 'fires-in-bundles'],
  'other-panes': [EARLY, 'other-panes'],
};

const files = {
  'windower.mjs': readFileSync(join(import.meta.dirname, 'stages/windower.mjs')),
  'contracts/cat.contract.json': {
    stage: 'cat',
    input: { type: 'object' },
    control: { required: ['watermark'] },
  },
  'stages/cat/stage.json': { contract: 'cat', run: 'cat' },
  'contracts/behind.pipeline.json': { pipeline: 'behind', stages: ['cat', 'sum'] },
  'contracts/ahead.pipeline.json': { pipeline: 'ahead', stages: ['inclusive', 'cat'] },
};
for (const [stage, [spec, VARIANT = 'sound', more]] of Object.entries(STAGES)) {
  files[`contracts/${stage}.contract.json`] = { ...contractFor(spec), stage, ...more };
  files[`stages/${stage}/stage.json`] = {
    contract: stage,
    run: 'exec node ../../windower.mjs',
    env: { SPEC: JSON.stringify(spec), VARIANT },
    timeout: stage === 'sluggish' ? '2s' : '60s',
  };
}

const table = (step, ...rows) =>
  [step, ...rows.map((row) => `| ${row.replaceAll(', ', ' | ')} |`)].join(' // ');
const events = (...rows) => table('When upstream sends these events:', 'time, key, value', ...rows);
const panes = (...rows) => table('Then these panes come out:', ...rows);
const to = (time) => `When the watermark advances to ${time}`;
const NONE = 'Then no pane comes out';
const PAST = 'When the watermark advances past every window';
const THREE = events('10s, a, 1', '20s, a, 2', '70s, b, 4');
const A = panes('key, start, end, result', 'a, 0s, 1m, 3');
const TOO_LATE = [THREE, to('2m'), events('30s, c, 8')];
const STORED = table('Then these events are stored as too late:', 'time, key', '30s, c');
const TIED = table(
  'When upstream sends these events:',
  'time, item',
  ...[...'wxyzz'].map((item) => `1s, ${item}`),
);
const WRONG = 'the scenario is wrong, not the stage: ';

/** A name has the status, the subject, and after => what the reason must hold. */
const SCENARIOS = {
  'passed sum: open windows are not flushed by the last step': [
    THREE,
    to('59999'),
    NONE,
    to('00:01'),
    A,
    to('90s'),
    NONE,
  ],
  'passed sum: nor by a step before it': [THREE, to('1m'), 'Then the error store is empty', A],
  'passed sum: closing flushes, and windows come in any order': [
    THREE,
    'When upstream closes',
    panes('key, result', 'b, 4', 'a, 3'),
  ],
  'passed sum: every way to write a time': [
    'And the day is 2024-03-01',
    events('10:05, a, 1', '2024-03-01T11:05:59.999+01:00, a, 2', '1709287530000, a, 4', '605m, a, 8'),
    PAST,
    panes('start, end, result', '10:05, 2024-03-01T10:06:00Z, 15'),
  ],
  'passed derived: what moves the watermark is not seen': [
    THREE,
    A,
    to('119999'),
    NONE,
    to('2m'),
    panes('key', 'b'),
    PAST,
    NONE,
  ],
  'passed sessions: an event joins two': [
    events('0s, a, 1', '100s, a, 1', '50s, a, 1'),
    PAST,
    panes('start, end, result', '0s, 160s, 3'),
  ],
  'passed global: only the end can bring the pane': [
    table('When upstream sends these events:', 'key', 'a', 'a'),
    panes('key, result', 'a, 2'),
  ],
  'passed early: a count trigger': [events('1s, a, 1', '2s, a, 2'), panes('result, timing', '3, early')],
  'passed discarding: panes of what is new': [
    events('1s, a, 1', '2s, a, 2', '3s, a, 4'),
    to('1m'),
    panes('result', '3', '4'),
  ],
  'passed bundling: a count trigger that waits for more': [events('1s, a, 1', '2s, a, 2', '3s, a, 4'), NONE],
  'passed late: a late pane': [THREE, to('1m'), A, events('30s, a, 8'), panes('result, timing', '11, late')],
  'passed late: a stored event': [...TOO_LATE, STORED],
  'passed top: any that tie': [TIED, PAST, panes('item, score', 'z, 2', 'y, 1', 'x, 1')],
  'passed sum: generated events': [
    'When upstream sends events at the edges of windows',
    'Then every pane is as the contract says',
  ],
  'passed excused: a waiver': [THREE, to('1m'), A],
  'passed behind: the last stage of a chain': [THREE, to('1m'), A],
  'passed bundling: compared': [
    'And it replaces the "early" stage',
    'When upstream sends events as the watermark advances',
    'Then it does the same as what it replaces',
  ],
  'passed bundling-discards: compared': [
    'And it replaces the "discarding" stage',
    'When upstream sends events as the watermark advances',
    'Then it does the same as what it replaces',
  ],

  'failed other-panes: compared': [
    'And it replaces the "early" stage',
    events('1s, a, 1', '2s, a, 2', '3s, a, 4', '4s, a, 8'),
    'Then it does the same as what it replaces',
  ],
  'failed hasty: a pane with the right result, too soon': [THREE, to('59999'), NONE, to('1m'), A],
  'failed early: a pane of a count trigger, on its way': [events('1s, a, 1', '2s, a, 2'), NONE],

  'failed twice: one more after the last step => more panes than its triggers allow': [THREE, to('1m'), A],
  'failed sluggish: a pane that only the end brings => did not come while the input was open': [
    THREE,
    to('1m'),
    A,
  ],
  'failed unstated: a result that the contract does not know => not just those': [
    THREE,
    to('1m'),
    panes('result', '4'),
  ],
  'failed late: the panes of a window in another order => not just those': [
    THREE,
    to('1m'),
    events('30s, a, 8'),
    panes('key, result', 'a, 11', 'a, 3'),
  ],
  'failed losing: a late event that is lost => not in the error store': [...TOO_LATE, STORED],
  'failed forgiving: unasked => too late has a pane': [...TOO_LATE, 'Then every output fits the contract'],
  'failed unflushed: unasked => never came out': [THREE, to('1m'), A],
  'failed ahead: unasked, inside a chain => the events do not make': [
    events('1m, a, 1'),
    'Then the error store is empty',
  ],

  [`error sum: a wrong sum => ${WRONG}the contract does not give the result`]: [
    THREE,
    to('1m'),
    panes('key, result', 'a, 1'),
  ],
  [`error top: not a tie => ${WRONG}the contract does not give the result`]: [
    TIED,
    PAST,
    panes('item', 'y', 'z', 'x'),
  ],
  [`error sum: a wrong window => ${WRONG}the events make no window`]: [
    THREE,
    to('1m'),
    panes('start', '10s'),
  ],
  [`error sum: an open window => ${WRONG}no pane is due yet`]: [THREE, A],
  [`error sum: a pane left out => ${WRONG}the panes that came`]: [THREE, PAST, A],
  [`error sum: none, where one is due => ${WRONG}the panes that came`]: [THREE, to('1m'), NONE],
  [`error late: not too late => ${WRONG}no event like`]: [THREE, to('1m'), events('30s, c, 8'), STORED],
  'error sum: no time => "soon" is not a time': [events('soon, a, 1')],
  'error sum: no day => is not a date': ['And the day is 2023-02-30', THREE],
  'error sum: an invalid event => /value must be number': [events('1s, a, many')],
  'error global: no watermark => has no "aggregate.watermark"': [to('1m')],
  'error cat: no aggregate => has no "aggregate"': [THREE],
  'error ahead: panes inside a chain => do not come out of': [THREE, NONE],
};

const given = (name) => {
  const [, subject] = /^\w+ ([\w-]+):/.exec(name);
  return `Given the "${subject}" ${subject in STAGES || subject === 'cat' ? 'stage' : 'pipeline'}`;
};
const all = Object.entries(SCENARIOS).map(([name, steps]) => [name, [given(name), ...steps]]);
const cwd = project({ ...files, 'features/a.feature': feature(Object.fromEntries(all), '') });
let run: ReturnType<typeof report>;
const resultOf = async (name) =>
  (await (run ??= report(['test'], { cwd }))).scenarios.find((each) => each.name.startsWith(name));

for (const name of Object.keys(SCENARIOS)) {
  test(name, async () => {
    const { status, reason = '' } = await resultOf(name);
    const [, wanted, mention = ''] = /^(\w+) .*?(?: => (.*))?$/.exec(name);
    assert.equal(status, wanted, reason);
    assert.ok(reason.includes(mention), reason);
  });
}

test('the smallest input and the kept feature hold the watermark, and the feature fails until the stage is fixed', async () => {
  const [{ input, keep }] = (await resultOf('failed forgiving')).counterexamples;
  assert.equal(input.length, 2);
  assert.equal(input[0], '{"watermark":120000}');
  const text = readFileSync(join(cwd, keep), 'utf8');
  project({ 'kept/a.feature': text, 'kept/b.feature': text.replace('"forgiving"', '"late"') }, cwd);
  const { scenarios, notes } = await report(['test', 'kept'], { cwd });
  assert.deepEqual([scenarios.map(({ status }) => status), notes], [['failed', 'passed'], []]);
});
