import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import fc from 'fast-check';
import { TOO_BUSY } from '../../src/laws/windows/pane-waits.ts';
import { report } from '../support/cli.ts';
import { ROUNDS } from '../support/soak.ts';
import { blame, contractFor, LAWS, verdicts, windowedProject } from './windowed.ts';

const TUMBLING = { size: 60_000, combine: 'sum' };
const SESSIONS = { gap: 30_000, combine: 'count' };
const LATE = { ...TUMBLING, lateness: 10_000 };

/** Shrinking takes most of the time, so it is left out where the report does not rest on it. */
const UNSHRUNK = Infinity;

/** Each has the law that it breaks, the most messages that it takes to show, and what the report must say. */
const FAULTY = [
  ['inclusive-end', TUMBLING, 'windows', 2, /\[start, end\)/],
  ['inclusive-end', { ...TUMBLING, isUnstated: true }, 'windows', 3, /\[start, end\)/],
  ['processing-time', TUMBLING, 'windows', UNSHRUNK, /follow the clock/],
  ['remainder', TUMBLING, 'windows', UNSHRUNK, /before 1970/],
  ['32-bit-seconds', TUMBLING, 'windows', 2, /far from every event/],
  ['inclusive-gap', SESSIONS, 'windows', UNSHRUNK, /exactly one gap/],
  ['never-merges', SESSIONS, 'windows', UNSHRUNK, /must then be merged/],
  ['never-merges', { ...SESSIONS, delay: 0, lateness: 60_000 }, 'windows', UNSHRUNK, /must then be merged/],
  ['max-from-zero', { combine: 'max' }, 'windows', UNSHRUNK, /wrong result/],
  ['sorts-as-text', { combine: 'top' }, 'windows', UNSHRUNK, /wrong result/],
  ['keys-as-text', TUMBLING, 'windows', 3, /turned into text/],
  ['truncates', { ...TUMBLING, delay: 0 }, 'windows', 2, /cut to a whole number/],
  ['loses-first', { ...TUMBLING, isUnstated: true }, 'windows', UNSHRUNK, /no pane covers/],
  ['no-delay', { ...TUMBLING, delay: 5000 }, 'watermarks', UNSHRUNK, /sooner than/],
  ['counts-at-end', { ...TUMBLING, isUnstated: true }, 'batch-equals-stream', UNSHRUNK, /than in a batch/],
  ['fires-twice', TUMBLING, 'windows', UNSHRUNK, /more panes/],
  [
    'last-to-arrive',
    { ...TUMBLING, combine: 'last', isUnstated: true },
    'message-order',
    UNSHRUNK,
    /order in which/,
  ],
  ['fires-a-tick-early', TUMBLING, 'watermarks', UNSHRUNK, /before it was due/],
  ['closes-at-end', { ...TUMBLING, lateness: 'forever' }, 'watermarks', UNSHRUNK, /while the input was open/],
  [
    'closes-own-key',
    { ...TUMBLING, delay: 0, lateness: 'forever' },
    'watermarks',
    UNSHRUNK,
    /next event of its key|their key/,
  ],
  [
    'closes-when-idle',
    { ...TUMBLING, lateness: 'forever', onTime: true },
    'watermarks',
    UNSHRUNK,
    /events kept coming/,
  ],
  ['never-early', { ...TUMBLING, early: 2 }, 'watermarks', UNSHRUNK, /No early pane/],
  ['never-drops', LATE, 'late-data', UNSHRUNK, /too late/],
  ['inclusive-lateness', { ...LATE, delay: 5000 }, 'late-data', UNSHRUNK, /too late/],
  ['drops-behind-watermark', LATE, 'late-data', 4, /still counts/],
  ['other-panes', LATE, 'late-data', UNSHRUNK, /aggregate.panes/],
  ['loses-late', { ...LATE, stores: true }, 'late-data', UNSHRUNK, /not in the error store/],
  ['never-late', LATE, 'late-data', UNSHRUNK, /No late pane/],
  ['always-on-time', LATE, 'late-data', UNSHRUNK, /wrong timing/],
  ['never-flushes', TUMBLING, 'batch-equals-stream', UNSHRUNK, /end of the input/],
];

/** With no room for other fields, far fewer messages are generated to make events from. */
const closed = (spec) => ({ input: { ...contractFor(spec).input, additionalProperties: false } });

const WAITED_FOR = ['closes-at-end', 'closes-own-key', 'closes-when-idle', 'never-early', 'never-late'];
/** Another law that sees the fault, and must leave the telling to its own. */
const ALSO_SEEN_BY = { truncates: 'batch-equals-stream' };

describe('a faulty aggregate is caught under its own law', { concurrency: 3 }, () => {
  for (const [variant, spec, law, most, telling] of FAULTY) {
    test(`${variant} ${JSON.stringify(spec)}`, async (context) => {
      const cwd = windowedProject(spec, variant, {
        contract: closed(spec),
        stage: { timeout: WAITED_FOR.includes(variant) ? '3s' : '60s' },
      });
      const other = ALSO_SEEN_BY[variant];
      const all = await verdicts(cwd, 1, other ? [law, other] : [law], most !== UNSHRUNK);
      if (variant === 'closes-when-idle' && all[law].caveats.includes(TOO_BUSY))
        return context.skip(TOO_BUSY);
      const faults = blame(all);
      const told = JSON.stringify(
        faults.map(({ law, summary, facts, input, cause }) => ({ law, summary, facts, input, cause })),
        null,
        1,
      );
      assert.deepEqual(
        faults.map((fault) => fault.law),
        [law],
        told,
      );
      if (other) assert.equal(all[other].faults[0]?.explainedBy, law);
      assert.ok(faults[0].input.length <= most, told);
      assert.match(`${faults[0].summary} ${faults[0].cause}`, telling);
    });
  }
});

const seconds = (...choices) =>
  fc.constantFrom(...choices.map((each) => (typeof each === 'number' ? each * 1000 : each)));
const specs = fc
  .tuple(
    fc.oneof(
      fc.record({ size: seconds(0.002, 1, 60), offset: seconds(undefined, 0.001) }),
      fc.record({ size: seconds(10, 25), every: seconds(5, 10, 40) }),
      fc.record({ gap: seconds(0.003, 30) }),
    ),
    fc.record({
      delay: seconds(undefined, 0, 7),
      lateness: seconds(0, 4, 90, 'forever'),
      early: fc.constantFrom(undefined, 1, 3),
      onTime: fc.constantFrom(true, true, false),
      late: fc.constantFrom(undefined, 2, false),
      discards: fc.boolean(),
      stores: fc.boolean(),
      combine: fc.constantFrom('count', 'sum', 'mean', 'min', 'max', 'list', 'top'),
      isUnstated: fc.constantFrom(false, false, true),
    }),
  )
  // Those two depend on the order of arrival, which only a stated combine can allow.
  .map(([window, rest]) => ({
    ...window,
    ...rest,
    isUnstated: rest.isUnstated && !['list', 'top'].includes(rest.combine),
  }));

describe('a sound aggregate is never blamed', { concurrency: 3 }, () => {
  const globals = [{ combine: 'top' }, { combine: 'mean', early: 2, discards: true }];
  for (const [seed, spec] of [...globals, ...fc.sample(specs, { seed: 8, numRuns: 6 * ROUNDS })].entries()) {
    const variant = ['sound', 'fires-in-bundles', 'fires-empty'][seed % 3];
    test(`${variant} ${JSON.stringify(spec)}`, async () => {
      const all = await verdicts(
        windowedProject(spec, variant, { contract: closed(spec), stage: { timeout: '60s' } }),
        seed,
      );
      assert.deepEqual(
        Object.values(all).flatMap(({ faults }) => faults.map(({ timeline, log, ...told }) => told)),
        [],
      );
      const held = LAWS.filter((law) => all[law].cases > 0 && !all[law].skipped);
      assert.deepEqual(
        spec.size || spec.gap ? LAWS : ['windows'],
        spec.size || spec.gap ? held : held.slice(0, 1),
      );
    });
  }
});

test('a law that could compare no result says so', async () => {
  const spec = { combine: 'sum', isUnstated: true, early: 1, discards: true };
  const cwd = windowedProject(spec, 'sound', {
    contract: { aggregate: { ...contractFor(spec).aggregate, key: undefined } },
  });
  const { note } = (await verdicts(cwd, 1, ['message-order']))['message-order'];
  assert.match(note, /No result was judged/);
});

test('check runs the laws of windows, and what it keeps of a fault fails until that is fixed', async () => {
  const sound = await report(['check', 's', '--seed', '1'], {
    cwd: windowedProject({ ...LATE, stores: true }, 'sound', { contract: closed(LATE) }),
  });
  assert.equal(sound.code, 0, JSON.stringify(sound.laws));
  for (const law of [...LAWS, 'conforms', 'no-loss', 'framing', 'deterministic'])
    assert.equal(sound.law(law).status, 'held', law);

  const cwd = windowedProject(LATE, 'never-drops');
  const { keep } = (await report(['check', 's', '--law', 'late-data'], { cwd })).law('late-data')
    .counterexamples[0];
  assert.equal((await report(['test', keep], { cwd })).code, 1);
  const fixed = windowedProject(LATE, 'sound', {
    more: { 'features/kept.feature': readFileSync(join(cwd, keep)) },
  });
  assert.equal((await report(['test'], { cwd: fixed })).code, 0);
});
