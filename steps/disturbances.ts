import { listed, unmet } from '../src/checks/expectation.ts';
import { counted } from '../src/checks/finding.ts';
import { tallyOf } from '../src/checks/tally.ts';
import { whyNoCut } from '../src/contract/recovery.ts';
import { whyUnshared } from '../src/contract/sharing.ts';
import type { Stage } from '../src/contract/stage.ts';
import { doubtAbout, statefulTally } from '../src/laws/flow/stateful-tally.ts';
import { failUnshrunk } from '../src/scenario/failure.ts';
import { positionOf } from '../src/scenario/position.ts';
import type { Scenario } from '../src/scenario/scenario.ts';
import { observe } from '../src/scenario/turn.ts';
import { emittedBy, eventsOf, messagesOf } from '../src/script/history.ts';
import type { Disturbance } from '../src/script/script.ts';
import { Given, type StepDefinition, skip, Then, When } from './define.ts';

/** What can befall a stage. */
const FATES: [words: string, action: Disturbance, about: string][] = [
  [
    'is killed',
    { do: 'signal', signal: 'SIGKILL' },
    'SIGKILL, to all its processes. It stays down until it is restarted.',
  ],
  ['is sent SIGTERM', { do: 'signal', signal: 'SIGTERM' }, 'The scenario goes on while it stops.'],
  ['is frozen', { do: 'signal', signal: 'SIGSTOP' }, 'SIGSTOP, until it is thawed or the input is closed.'],
  ['is thawed', { do: 'signal', signal: 'SIGCONT' }, 'SIGCONT.'],
  [
    'is restarted',
    { do: 'restart' },
    'Starts it again once it has exited. If it is running, it is sent SIGTERM first.',
  ],
  [
    'is cut off from its broker',
    { do: 'cut' },
    'Resets its connections, and any new ones. Skips the scenario where that cannot be done.',
  ],
  [
    'is reconnected to its broker',
    { do: 'reconnect' },
    'Lets it connect again. If the cut makes it exit, it is restarted.',
  ],
];

async function disturb(
  scenario: Scenario,
  action: Disturbance,
  name?: string,
): Promise<'skipped' | undefined> {
  const stage = placeOf(scenario, name);
  const reason = action.do === 'cut' ? whyNoCut(scenario.subject.stages[stage] as Stage) : undefined;
  if (reason) return skip(scenario, reason);
  await scenario.act({ ...action, stage });
  if (action.do === 'cut' && eventsOf(scenario.history, 'cut').at(-1)?.connections === 0)
    scenario.record({ notes: ['When the stage was cut off, it had no connection that could be reset.'] });
  return undefined;
}

export function placeOf(scenario: Scenario, name: string | undefined, example = 'stage is killed'): number {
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

function whyAlone(scenario: Scenario, name?: string): string | undefined {
  return whyUnshared(scenario.subject.stages[placeOf(scenario, name)] as Stage);
}

async function expectNoLoss(scenario: Scenario, mostRepeated: number): Promise<void> {
  if (scenario.story.goesOn)
    scenario.refuse(
      'what is lost is known only at the end of the run',
      'Move this step below the last When.',
    );
  await observe(scenario);
  const { contract, history, lab, sent } = scenario;
  const usual = await lab.run(sent);
  if (messagesOf(usual, 'received').length + emittedBy(usual).length === 0)
    scenario.refuse(
      'nothing comes out even undisturbed, so nothing could be lost',
      'Send messages that come out.',
    );
  const { lost, repeated, doubtful } = contract.stateful
    ? await statefulTally(lab, sent, usual, history)
    : { ...tallyOf(usual, history, contract, false), doubtful: [] };
  const summary = `Of ${counted(sent.length, 'message')}, ${lost.length} lost and ${repeated.length} repeated.${doubtAbout(doubtful.length)}`;
  if (lost.length > 0 || repeated.length > mostRepeated)
    failUnshrunk(scenario, [unmet(summary, [...listed('lost', lost), ...listed('repeated', repeated)])]);
  scenario.record({ notes: [summary] });
}

export const disturbanceSteps: StepDefinition[] = [
  ...FATES.flatMap(([words, action, about]) => [
    When(`the stage ${words}`, { about }, (scenario) => disturb(scenario, action)),
    When(
      `the {string} stage ${words}`,
      { about: 'The same, for one stage of a pipeline.', example: `the "links" stage ${words}` },
      (scenario, name: string) => disturb(scenario, action, name),
    ),
    ...(action.do === 'signal' || action.do === 'restart'
      ? [
          When(
            `copy {int} ${words}`,
            { about: 'The same, for one copy.', example: `copy 2 ${words}` },
            (scenario, copy: number) => disturbCopy(scenario, action, copy),
          ),
        ]
      : []),
  ]),
  Given(
    '{int} copies of the stage run',
    {
      about:
        'They share its input, and are numbered from 1. Skips the scenario where copies cannot share it.',
      example: '2 copies of the stage run',
    },
    (scenario, count: number) => {
      if (count < 1) scenario.refuse(`${count} copies cannot do any work`, 'Use 1 or more.');
      if (scenario.hasStarted)
        scenario.refuse(
          'the stage has started already',
          'Move this step up, or use: When another copy joins',
        );
      return skip(scenario, whyAlone(scenario)) ?? scenario.act({ do: 'copies', count });
    },
  ),
  When(
    'another copy joins',
    { about: 'Starts one more copy, with the next number.' },
    (scenario) => skip(scenario, whyAlone(scenario)) ?? disturb(scenario, { do: 'start' }),
  ),
  When(
    'another copy of the {string} stage joins',
    { about: 'The same, for one stage of a pipeline.', example: 'another copy of the "links" stage joins' },
    (scenario, name: string) =>
      skip(scenario, whyAlone(scenario, name)) ?? disturb(scenario, { do: 'start' }, name),
  ),
  Then(
    'nothing is lost, though messages may be repeated',
    { about: 'All came out that does in an undisturbed run. Repeats are counted in the report.' },
    (scenario) => expectNoLoss(scenario, Infinity),
  ),
  Then(
    'nothing is lost, and at most {int} message(s) is/are repeated',
    { about: 'The same, with a limit.', example: 'nothing is lost, and at most 1 message is repeated' },
    expectNoLoss,
  ),
];
