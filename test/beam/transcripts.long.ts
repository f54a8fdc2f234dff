// Beam's own cases for triggers, read from the installed Beam. They are panes that a sound stage would give.
import assert from 'node:assert/strict';
import { before, describe, test } from 'node:test';
import { parseAllDocuments } from 'yaml';
import { messageFromValue } from '../../src/core/message.ts';
import { checkWindows } from '../../src/judge/windows/check-windows.ts';
import { needs, run } from '../support/cli.ts';
import { contractOf } from './beam.ts';

const PRINT = `
import importlib.util, pathlib
print(pathlib.Path(importlib.util.find_spec("apache_beam").origin).with_name("testing").joinpath("data/trigger_transcripts.yaml").read_text())`;

/** Its trigger fires once and then discards the window's events, which no contract can state. */
const DOES_NOT_APPLY = ['garbage_collection'];

/** Nothing, if no contract can state it. A custom window differs only in the timestamps of outputs, which we do not judge. */
function specOf({ window_fn, windowfn, trigger_fn = 'Default', allowed_lateness = 0, accumulation_mode }) {
  const [, shape, span] = /(Fixed|Sessions)\w*\((\d+)\)/.exec(window_fn ?? windowfn);
  if (!/^(Default|AfterWatermark\(.*)$/.test(trigger_fn)) return undefined;
  const count = (name) =>
    Number(new RegExp(`${name}=AfterCount\\((\\d+)`).exec(trigger_fn)?.[1]) || undefined;
  return {
    [shape === 'Fixed' ? 'size' : 'gap']: Number(span),
    lateness: allowed_lateness,
    early: count('early'),
    late: trigger_fn === 'Default' ? 1 : (count('late') ?? false),
    discards: accumulation_mode === 'discarding',
    combine: 'list',
  };
}

/** Each element is its own timestamp, and a window is written with the last instant in it. */
function stepsOf({ transcript }) {
  return transcript.flatMap(({ input = [], watermark, expect = [] }) => [
    ...input.map((at) => ({ key: 'a', at, value: at, item: '' })),
    ...(watermark === undefined ? [] : [{ watermark }]),
    ...expect.map(({ window: [start, last], values, early, late, nonspeculative_index }) => ({
      key: 'a',
      start,
      end: last + 1,
      result: values,
      timing: early ? 'early' : late || nonspeculative_index > 0 ? 'late' : 'on-time',
    })),
  ]);
}

const isPane = (step) => 'result' in step;

function findings(steps, contract) {
  const events = steps.map((step) => ({
    type: isPane(step) ? 'received' : 'sent',
    stage: 0,
    message: messageFromValue(step),
  }));
  return checkWindows({ events, log: [], caveats: [] }, contract, { isOpen: true }).map(({ kind }) => kind);
}

const changed = (change) => (steps, at) => steps.with(at, { ...steps[at], ...change(steps[at]) });

/** Each spoils the pane at a position, or gives nothing where that would be no fault. */
const MUTATIONS = {
  'an inclusive end': changed(({ end }) => ({ end: end - 1 })),
  'one more value': changed(({ result, start }) => ({ result: [...result, start] })),
  'its first value lost': (steps, at) =>
    steps[at].result.length > 0 && changed(({ result }) => ({ result: result.slice(1) }))(steps, at),
  'another timing': changed(({ timing }) => ({ timing: timing === 'early' ? 'on-time' : 'early' })),
  'given twice': (steps, at) => steps.toSpliced(at, 0, steps[at]),
  'given a message sooner': (steps, at) =>
    steps.toSpliced(at, 1).toSpliced(
      steps.slice(0, at).findLastIndex((step) => !isPane(step)),
      0,
      steps[at],
    ),
  // A count trigger may fire after more than its count, and an on-time pane may be left out if it is empty.
  'left out': (steps, at) =>
    steps[at].timing === 'on-time' &&
    steps[at].result.length > 0 &&
    !steps.slice(at + 1).some(({ start }) => start === steps[at].start) &&
    steps.toSpliced(at, 1),
};

describe("Beam's trigger transcripts", needs('beam-python'), () => {
  let [all, sound, bad] = [[], [], []];
  before(async () => {
    const { code, stdout, stderr } = await run('beam-python', ['-c', PRINT]);
    assert.equal(code, 0, stderr);
    // One `values:[1, …]` lacks the space that YAML 1.2 asks for.
    all = parseAllDocuments(stdout.replaceAll(':[', ': [')).map((document) => document.toJS());
    const cases = all
      .filter(specOf)
      .map((each) => ({ ...each, steps: stepsOf(each), contract: contractOf(specOf(each)) }));
    [sound, bad] = [cases.filter(({ error }) => !error), cases.filter(({ error }) => error)];
  });

  test('all but one apply', () => {
    assert.deepEqual(
      all.filter((each) => !specOf(each)).map(({ name }) => name),
      DOES_NOT_APPLY,
    );
    assert.deepEqual([sound.length, bad.length], [12, 5]);
  });

  test('the panes of each sound one are accepted', () => {
    for (const { name, steps, contract } of sound) assert.deepEqual(findings(steps, contract), [], name);
  });

  test('those that Beam must reject are rejected', () => {
    assert.deepEqual(
      Object.fromEntries(bad.map(({ name, steps, contract }) => [name, findings(steps, contract)])),
      {
        bad_output: ['premature'],
        bad_expected_values: ['wrong'],
        bad_expected_window: ['no-such-window', 'missing'],
        missing_output: ['missing'],
        missing_output_at_end: ['missing'],
      },
    );
  });

  test('a fault in any one pane is found', () => {
    const mutants = sound.flatMap(({ name, steps, contract }) =>
      [...steps.keys()]
        .filter((at) => isPane(steps[at]))
        .flatMap((at) =>
          Object.entries(MUTATIONS).map(([how, mutate]) => ({
            name: `${name}, step ${at}: ${how}`,
            steps: mutate(steps, at),
            contract,
          })),
        )
        .filter(({ steps }) => steps),
    );
    const passed = mutants.filter(({ steps, contract }) => findings(steps, contract).length === 0);
    assert.deepEqual(
      passed.map(({ name }) => name),
      [],
    );
    assert.equal(mutants.length, 239);
  });
});
