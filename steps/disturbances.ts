import { whyNoCut } from '../src/contract/promises/recovery.ts';
import { whyUnshared } from '../src/contract/promises/sharing.ts';
import type { Stage } from '../src/contract/stage.ts';
import { counted } from '../src/core/finding.ts';
import { emittedBy, eventsOf, messagesOf } from '../src/core/script/history.ts';
import type { Disturbance } from '../src/core/script/script.ts';
import { failUnshrunk } from '../src/gherkin/failure.ts';
import { positionOf } from '../src/gherkin/position.ts';
import type { Scenario } from '../src/gherkin/scenario.ts';
import type { Phrase } from '../src/gherkin/sentences.ts';
import { observe } from '../src/gherkin/turn.ts';
import { listed, unmet } from '../src/judge/checks/expectations/expectation.ts';
import { tallyOf } from '../src/judge/checks/flow/tally.ts';
import { doubtAbout, statefulTally } from '../src/laws/flow/stateful-tally.ts';
import { Given, type StepDefinition, skip, Then, When } from './define.ts';

const STAGE: Phrase<string | undefined> = [
  ['the stage', () => undefined],
  ['the {string=links} stage', (name) => name, 'For one stage of a pipeline.'],
];

/** A stage by its name, or a copy by its number. */
type Target = string | number | undefined;

const TARGET: Phrase<Target> = [...STAGE, ['copy {int=2}', (copy) => copy, 'For one copy.']];

const FATE: Phrase<Disturbance> = [
  [
    'is killed',
    () => ({ do: 'signal', signal: 'SIGKILL' }),
    'SIGKILL, to all its processes. It stays down until it is restarted.',
  ],
  ['is sent SIGTERM', () => ({ do: 'signal', signal: 'SIGTERM' }), 'The scenario goes on while it stops.'],
  [
    'is frozen',
    () => ({ do: 'signal', signal: 'SIGSTOP' }),
    'SIGSTOP, until it is thawed or the input is closed.',
  ],
  ['is thawed', () => ({ do: 'signal', signal: 'SIGCONT' }), 'SIGCONT.'],
  [
    'is restarted',
    () => ({ do: 'restart' }),
    'Starts it again once it has exited. If it is running, it is sent SIGTERM first.',
  ],
];

const CONNECTION: Phrase<Disturbance> = [
  [
    'cut off from',
    () => ({ do: 'cut' }),
    'Resets its connections, and any new ones. Skips the scenario where that cannot be done.',
  ],
  [
    'reconnected to',
    () => ({ do: 'reconnect' }),
    'Lets it connect again. If the cut makes it exit, it is restarted.',
  ],
];

const NEW_COPY: Phrase<string | undefined> = [
  ['another copy', () => undefined],
  ['another copy of the {string=links} stage', (name) => name, 'For one stage of a pipeline.'],
];

const MOST_REPEATED: Phrase<number> = [
  ['though messages may be', () => Infinity, 'Repeats are counted in the report.'],
  ['and at most {int=1} message(s) is/are', (most) => most],
];

async function disturb(
  scenario: Scenario,
  action: Disturbance,
  name?: string,
): Promise<'skipped' | undefined> {
  const stage = stagePosition(scenario, name);
  const reason = action.do === 'cut' ? whyNoCut(scenario.subject.stages[stage] as Stage) : undefined;
  if (reason) return skip(scenario, reason);
  await scenario.act({ ...action, stage });
  if (action.do === 'cut' && eventsOf(scenario.history, 'cut').at(-1)?.connections === 0)
    scenario.record({ notes: ['When the stage was cut off, it had no connection that could be reset.'] });
  return undefined;
}

export function stagePosition(
  scenario: Scenario,
  name: string | undefined,
  example = 'stage is killed',
): number {
  const names = scenario.subject.stages.map((stage) => stage.name);
  if (name === undefined && names.length > 1)
    scenario.refuse('a pipeline has several stages', `Name one, as in: the "${names[0]}" ${example}`);
  return name === undefined ? 0 : positionOf(scenario, name);
}

function disturbCopy(scenario: Scenario, action: Disturbance, copy: number): Promise<unknown> {
  const count = scenario.script.reduce(
    (sum, each) => (each.do === 'copies' ? each.count : each.do === 'start' && !each.stage ? sum + 1 : sum),
    1,
  );
  if (copy < 1 || copy > count)
    scenario.refuse(`there is no copy ${copy}`, `Copies are numbered from 1, and ${count} had started.`);
  return scenario.act({ ...action, copy } as Disturbance);
}

function whyNoCopies(scenario: Scenario, name?: string): string | undefined {
  return whyUnshared(scenario.subject.stages[stagePosition(scenario, name)] as Stage);
}

async function expectNoLoss(scenario: Scenario, mostRepeated: number): Promise<void> {
  if (scenario.text.hasLaterAction)
    scenario.refuse(
      'what is lost is known only at the end of the run',
      'Move this step below the last When.',
    );
  await observe(scenario);
  const { contract, history, session, sent } = scenario;
  const usual = await session.run(sent);
  if (messagesOf(usual, 'received').length + emittedBy(usual).length === 0)
    scenario.refuse(
      'nothing comes out even undisturbed, so nothing could be lost',
      'Send messages that come out.',
    );
  const { lost, repeated, doubtful } = contract.stateful
    ? await statefulTally(session, sent, usual, history)
    : { ...tallyOf(usual, history, contract, false), doubtful: [] };
  const summary = `Of ${counted(sent.length, 'message')}, ${lost.length} lost and ${repeated.length} repeated.${doubtAbout(doubtful.length)}`;
  if (lost.length > 0 || repeated.length > mostRepeated)
    failUnshrunk(scenario, [unmet(summary, [...listed('lost', lost), ...listed('repeated', repeated)])]);
  scenario.record({ notes: [summary] });
}

export const disturbanceSteps: StepDefinition[] = [
  When(
    '{target} {fate}',
    { phrases: { target: TARGET, fate: FATE } },
    (scenario, target: Target, fate: Disturbance) =>
      typeof target === 'number' ? disturbCopy(scenario, fate, target) : disturb(scenario, fate, target),
  ),
  When(
    '{stage} is {connection} its broker',
    {
      phrases: { stage: STAGE, connection: CONNECTION },
      traits: (_, action: Disturbance) => ({ cutsBroker: action.do === 'cut' }),
    },
    (scenario, name: string | undefined, action: Disturbance) => disturb(scenario, action, name),
  ),
  Given(
    '{int=2} copies of the stage run',
    {
      about:
        'They share its input, and are numbered from 1. Skips the scenario where copies cannot share it.',
    },
    (scenario, count: number) => {
      if (count < 1) scenario.refuse(`${count} copies cannot do any work`, 'Use 1 or more.');
      if (scenario.hasStarted)
        scenario.refuse(
          'the stage has started already',
          'Move this step up, or use: When another copy joins',
        );
      return skip(scenario, whyNoCopies(scenario)) ?? scenario.act({ do: 'copies', count });
    },
  ),
  When(
    '{copy} joins',
    { about: 'Starts one more copy, with the next number.', phrases: { copy: NEW_COPY } },
    (scenario, name: string | undefined) =>
      skip(scenario, whyNoCopies(scenario, name)) ?? disturb(scenario, { do: 'start' }, name),
  ),
  Then(
    'nothing is lost, {limit} repeated',
    { about: 'All came out that does in an undisturbed run.', phrases: { limit: MOST_REPEATED } },
    expectNoLoss,
  ),
];
