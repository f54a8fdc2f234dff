import { unmet } from '../src/checks/expectation.ts';
import { counted } from '../src/checks/finding.ts';
import { faultOf } from '../src/laws/shrink.ts';
import { applyLoad } from '../src/load/apply-load.ts';
import type { Figures, Load } from '../src/load/figures.ts';
import { percentile } from '../src/load/histogram.ts';
import { ownStock, recordedStock, type Stock } from '../src/load/stock.ts';
import { asFault } from '../src/load/terminal.ts';
import { amount, duration, MEGABYTE, megabytes, percent } from '../src/load/units.ts';
import { trafficMessages } from '../src/replay/traffic-messages.ts';
import { fail } from '../src/scenario/failure.ts';
import type { Scenario } from '../src/scenario/scenario.ts';
import { filesNamed } from '../src/scenario/step-arguments.ts';
import { Given, type StepDefinition, Then, When } from './define.ts';

/** What a scenario has said of its load, and what came of the latest. */
interface LoadState {
  replicas: Map<string, number>;
  isSequential?: boolean;
  stock?: Stock;
  rate?: number;
  figures?: Figures;
}

const states = new WeakMap<Scenario, LoadState>();

function stateOf(scenario: Scenario): LoadState {
  if (!scenario.story.says(/^upstream sends .* for \S+ seconds?$/))
    scenario.refuse(
      'this step is about a load, and the scenario applies none',
      'Add: When upstream sends 100 messages a second for 5 seconds',
    );
  const state = states.get(scenario) ?? { replicas: new Map() };
  states.set(scenario, state);
  return state;
}

async function apply(scenario: Scenario, seconds: number, rate?: number): Promise<void> {
  if (!(seconds > 0 && (rate ?? 1) > 0)) scenario.refuse('this load sends nothing', 'Give numbers above 0.');
  const { pickle, step } = scenario.story;
  // A load is not recorded, so any other step would judge an empty run, and might pass.
  const later = pickle.steps.slice(pickle.steps.findIndex(({ id }) => id === step?.id));
  if (scenario.hasStarted || scenario.replaying || !later.every(({ text }) => isLoadStep(text)))
    scenario.refuse('a load can be joined only by the steps for load', 'Give it a scenario of its own.');
  const state = stateOf(scenario);
  const { replicas, isSequential, stock = ownStock(scenario.contract, scenario.seed) } = state;
  const load: Load = { rate, extent: { ms: 1000 * seconds }, replicas, isSequential };
  const { figures, faults } = await applyLoad(scenario.runner, stock.lines, load, {
    setting: scenario.lab.setting,
  });
  if (faults) fail(scenario, faults.map(asFault));
  Object.assign(state, { rate, figures });
  scenario.record({ notes: [...stock.notes, ...figures.notes] });
}

function isLoadStep(text: string): boolean {
  return loadSteps.some(({ expression }) =>
    new RegExp(`^${expression.replace(/\{\w+\}/g, '.+').replaceAll('(s)', 's?')}$`).test(text),
  );
}

function figuresOf(scenario: Scenario): Figures {
  return (
    stateOf(scenario).figures ??
    scenario.refuse(
      'no load has been applied yet',
      'First: When upstream sends 100 messages a second for 5 seconds',
    )
  );
}

function miss(scenario: Scenario, summary: string): never {
  return fail(scenario, [
    faultOf({ messages: [], finding: unmet(summary), history: scenario.history }, 'unshrunk'),
  ]);
}

/** The harness can only make a subject look slower, so a pass stands, and a miss that may be ours is no verdict. */
function missInSpeed(scenario: Scenario, summary: string): never {
  const { isLimit, busy } = figuresOf(scenario).harness;
  if (isLimit) scenario.refuse(`stagecheck itself was the limit, busy ${percent(busy)} of the time`, summary);
  return miss(scenario, summary);
}

export const loadSteps: StepDefinition[] = [
  Given(
    'the load comes from {string}',
    {
      about: "Cycles through these messages. Without this step: the contract's examples, or generated ones.",
      example: 'the load comes from "monday.ndjson.gz"',
    },
    async (scenario, name: string) => {
      const traffic = trafficMessages(filesNamed(scenario, name), scenario.contract);
      stateOf(scenario).stock = await recordedStock(scenario.contract, traffic, name);
    },
  ),
  Given(
    'the load is shared by {int} copies of {string}',
    {
      about: 'Each message goes to the least busy copy.',
      example: 'the load is shared by 4 copies of "paint"',
    },
    (scenario, count: number, name: string) => void stateOf(scenario).replicas.set(name, count),
  ),
  Given(
    'the load goes through one message at a time',
    { about: 'A message goes in only once the one before has left the last stage.' },
    (scenario) => {
      stateOf(scenario).isSequential = true;
    },
  ),
  When(
    'upstream sends {float} message(s) a second for {float} second(s)',
    {
      about: 'A load on a fixed schedule. It fails if a stage crashes, hangs, stores or loses a message.',
      example: 'upstream sends 200 messages a second for 5 seconds',
    },
    (scenario, rate: number, seconds: number) => apply(scenario, seconds, rate),
  ),
  When(
    'upstream sends as fast as it can for {float} second(s)',
    { about: 'A load that finds the throughput.', example: 'upstream sends as fast as it can for 5 seconds' },
    (scenario, seconds: number) => apply(scenario, seconds),
  ),
  Then(
    'the throughput is at least {float} message(s) a second',
    { about: 'Counts messages from upstream.', example: 'the throughput is at least 1000 messages a second' },
    (scenario, least: number) => {
      const { throughput, wasRising } = figuresOf(scenario);
      if (throughput >= least) return;
      if (wasRising)
        scenario.refuse(
          `the load was still building up, at ${amount(throughput)} a second`,
          'Send for longer, or at a fixed rate.',
        );
      missInSpeed(scenario, `The throughput was ${amount(throughput)} a second, which is under ${least}.`);
    },
  ),
  Then(
    '{float}% of the messages come out within {float} ms',
    {
      about: 'Latency, from the moment that each was due.',
      example: '99% of the messages come out within 50 ms',
    },
    (scenario, share: number, mostMs: number) => {
      if (!(share > 0 && share <= 100)) scenario.refuse(`${share}% is no percentile`, 'Give one up to 100.');
      const { histogram, unknown } = figuresOf(scenario).latency;
      if (!histogram) return scenario.refuse('the latency is not known', `That is because ${unknown}.`);
      const ms = percentile(histogram, share);
      if (ms > mostMs)
        missInSpeed(scenario, `${share}% came out within ${duration(ms)}, which is over ${mostMs} ms.`);
    },
  ),
  Then(
    'the memory stays under {float} MB',
    { about: 'Resident memory, of all processes of all stages.', example: 'the memory stays under 200 MB' },
    (scenario, most: number) => {
      const bytes =
        figuresOf(scenario).peakMemoryBytes ??
        scenario.refuse('the memory is not known', 'It is read from /proc, so it needs Linux.');
      if (bytes >= most * MEGABYTE)
        miss(scenario, `The memory reached ${megabytes(bytes)}, which is not under ${most} MB.`);
    },
  ),
  Then(
    'the backlog stays under {int} message(s)',
    { about: 'Those that are due and not finished.', example: 'the backlog stays under 100 messages' },
    (scenario, most: number) => {
      const { backlog } = figuresOf(scenario);
      if (stateOf(scenario).rate === undefined)
        scenario.refuse('only a schedule can have a backlog', 'Send so many messages a second.');
      if (!backlog)
        return scenario.refuse('the backlog is not known', 'It cannot be seen when a message is finished.');
      if (backlog.peak >= most)
        missInSpeed(
          scenario,
          `The backlog reached ${counted(backlog.peak, 'message')}, which is not under ${most}.`,
        );
    },
  ),
];
