import { counted } from '../src/core/finding.ts';
import { faultOf } from '../src/engine/shrinking/shrink.ts';
import { fail } from '../src/gherkin/failure.ts';
import type { Scenario } from '../src/gherkin/scenario.ts';
import type { Phrase } from '../src/gherkin/sentences.ts';
import { filesNamed } from '../src/gherkin/step-arguments.ts';
import { unmet } from '../src/judge/checks/expectations/expectation.ts';
import { applyLoad } from '../src/tools/load/apply-load.ts';
import type { Figures, Load } from '../src/tools/load/figures.ts';
import { percentile } from '../src/tools/load/histogram.ts';
import {
  defaultLoadMessages,
  type LoadMessages,
  recordedLoadMessages,
} from '../src/tools/load/load-messages.ts';
import { asFault } from '../src/tools/load/terminal.ts';
import { amount, duration, MEGABYTE, megabytes, percent } from '../src/tools/load/units.ts';
import { trafficMessages } from '../src/tools/replay/traffic-messages.ts';
import { Given, type StepDefinition, Then, When } from './define.ts';

/** What a scenario has said of its load, and what came of the latest. */
interface LoadState {
  replicas: Map<string, number>;
  isSequential?: boolean;
  source?: LoadMessages;
  rate?: number;
  figures?: Figures;
}

const states = new WeakMap<Scenario, LoadState>();

const RATE: Phrase<number | undefined> = [
  [
    '{float=200} message(s) a second',
    (rate) => rate,
    'A load on a fixed schedule. It fails if a stage crashes, hangs, stores or loses a message.',
  ],
  ['as fast as it can', () => undefined, 'A load that finds the throughput.'],
];

const traits = { isAboutLoad: true };

function stateOf(scenario: Scenario): LoadState {
  if (!scenario.text.says('appliesLoad'))
    scenario.refuse(
      'this step is about a load, and the scenario applies none',
      'Add: When upstream sends 100 messages a second for 5 seconds',
    );
  const state = states.get(scenario) ?? { replicas: new Map() };
  states.set(scenario, state);
  return state;
}

async function apply(scenario: Scenario, rate: number | undefined, seconds: number): Promise<void> {
  if (!(seconds > 0 && (rate ?? 1) > 0)) scenario.refuse('this load sends nothing', 'Give numbers above 0.');
  // A load is not recorded, so any other step would judge an empty run, and might pass.
  if (
    scenario.hasStarted ||
    scenario.replaying ||
    !scenario.text.later.every(({ isAboutLoad }) => isAboutLoad)
  )
    scenario.refuse('a load can be joined only by the steps for load', 'Give it a scenario of its own.');
  const state = stateOf(scenario);
  const { replicas, isSequential, source = defaultLoadMessages(scenario.contract, scenario.seed) } = state;
  const load: Load = { rate, extent: { ms: 1000 * seconds }, replicas, isSequential };
  const { figures, faults } = await applyLoad(scenario.runner, source.lines, load, {
    setting: scenario.session.setting,
  });
  if (faults) fail(scenario, faults.map(asFault));
  Object.assign(state, { rate, figures });
  scenario.record({ notes: [...source.notes, ...figures.notes] });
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

/** Overload in stagecheck can only make a subject look slower. So a pass stands, but a miss is then inconclusive. */
function missInSpeed(scenario: Scenario, summary: string): never {
  const { isLimit, busy } = figuresOf(scenario).harness;
  if (isLimit) scenario.refuse(`stagecheck itself was the limit, busy ${percent(busy)} of the time`, summary);
  return miss(scenario, summary);
}

export const loadSteps: StepDefinition[] = [
  Given(
    'the load comes from {string=monday.ndjson.gz}',
    {
      traits,
      about: "Cycles through these messages. Without this step: the contract's examples, or generated ones.",
    },
    async (scenario, name: string) => {
      const traffic = trafficMessages(filesNamed(scenario, name), scenario.contract);
      stateOf(scenario).source = await recordedLoadMessages(scenario.contract, traffic, name);
    },
  ),
  Given(
    'the load is shared by {int=4} copies of {string=paint}',
    { traits, about: 'Each message goes to the least busy copy.' },
    (scenario, count: number, name: string) => void stateOf(scenario).replicas.set(name, count),
  ),
  Given(
    'the load goes through one message at a time',
    { traits, about: 'A message goes in only once the one before has left the last stage.' },
    (scenario) => {
      stateOf(scenario).isSequential = true;
    },
  ),
  When(
    'upstream sends {rate} for {float=5} second(s)',
    { phrases: { rate: RATE }, traits: { ...traits, appliesLoad: true } },
    apply,
  ),
  Then(
    'the throughput is at least {float=1000} message(s) a second',
    { traits, about: 'Counts messages from upstream.' },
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
    '{float=99}% of the messages come out within {float=50} ms',
    { traits, about: 'Latency, from the moment that each was due.' },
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
    'the memory stays under {float=200} MB',
    { traits, about: 'Resident memory, of all processes of all stages.' },
    (scenario, most: number) => {
      const bytes =
        figuresOf(scenario).peakMemoryBytes ??
        scenario.refuse(
          'the memory is not known',
          'No process of the stage could be seen, as on Docker Desktop.',
        );
      if (bytes >= most * MEGABYTE)
        miss(scenario, `The memory reached ${megabytes(bytes)}, which is not under ${most} MB.`);
    },
  ),
  Then(
    'the backlog stays under {int=100} message(s)',
    { traits, about: 'Those that are due and not finished.' },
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
