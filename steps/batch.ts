import { isFileJob, whyNoSecondRun } from '../src/contract/promises/batch-job.ts';
import { isContained, type Stage } from '../src/contract/stage.ts';
import { badEnding, messagesOf } from '../src/core/script/history.ts';
import {
  describeInjection,
  type InjectedFailure,
  type JobAction,
  type JobRun,
} from '../src/core/script/job.ts';
import { Cursor } from '../src/gherkin/cursor.ts';
import { failUnshrunk } from '../src/gherkin/failure.ts';
import { runImplicitChecks } from '../src/gherkin/implicit-checks.ts';
import type { Scenario } from '../src/gherkin/scenario.ts';
import type { Phrase } from '../src/gherkin/sentences.ts';
import { listed, unmet } from '../src/judge/checks/expectations/expectation.ts';
import { type StepDefinition, When } from './define.ts';
import { stagePosition } from './disturbances.ts';

type InjectionAt = (scenario: Scenario, stage: number) => InjectedFailure;

const INJECTION: Phrase<InjectionAt> = [
  [
    'is killed after reading {int=2} message(s)',
    (count: number) =>
      ({ subject }, stage) => ({
        stage,
        at: 'input',
        lines: count + (stage === 0 ? subject.contract.preamble.length : 0),
      }),
    'Runs it with a named pipe for its input, and kills it once it waits for more.',
  ],
  [
    'is killed during call {int=2} to the {string=mail} service',
    (call: number, service: string) => (scenario, stage) => {
      scenario.requireService(service);
      if (call < 1) scenario.refuse(`there is no call ${call}`, 'Calls are numbered from 1.');
      return { stage, at: 'call', service, call };
    },
    'Runs it, holds that call, and kills it. The call counts as made.',
  ],
  [
    'runs out of disk space',
    () => (scenario, stage) => {
      if (isContained((scenario.subject.stages[stage] as Stage).command))
        scenario.refuse('the writes of a container cannot be made to fail', 'Kill it at some point instead.');
      return { stage, at: 'disk', bytes: 0 };
    },
    'Runs it so that every write to a file fails.',
  ],
];

const JOB: Phrase<string | undefined> = [
  ['the job', () => undefined],
  ['the {string=report} job', (name) => name, 'For one job of a pipeline.'],
];

const traits = { runsJobs: true };

async function runJob(scenario: Scenario, how: Omit<JobAction, 'do'>): Promise<JobRun> {
  const reason = whyNoSecondRun(scenario.subject.stages);
  if (reason) scenario.refuse(`this step runs a batch job, but ${reason}`, 'Remove the step.');
  await scenario.act({ do: 'job', ...how });
  // Each run is judged on all that the files then hold, so nothing is left open from the one before.
  Object.assign(scenario.ports, { received: new Cursor(), stored: new Cursor() });
  scenario.finalChecks.length = 0;
  return scenario.jobRuns.at(-1) as JobRun;
}

async function runToEnd(scenario: Scenario, isRestart = false): Promise<void> {
  const last = scenario.jobRuns.at(-1);
  if (isRestart && !(last && badEnding(last.history)))
    scenario.refuse('no run has just failed', 'Make it fail first, or use: When the job runs again');
  await runJob(scenario, { isRestart });
  await runImplicitChecks(scenario);
}

async function runToFailure(scenario: Scenario, injection?: InjectedFailure): Promise<void> {
  const last = scenario.jobRuns.at(-1);
  const { history, isStruck } = await runJob(scenario, {
    injection,
    isMeantToFail: true,
    isRestart: Boolean(last && badEnding(last.history)),
  });
  if (injection ? isStruck : badEnding(history)?.type === 'exited') return;
  const summary = injection
    ? `The job was to fail so, and did not: ${describeInjection(injection)}.`
    : 'The job was to exit with a failure, and did not.';
  failUnshrunk(scenario, [unmet(summary, listed('received', messagesOf(history, 'received')))]);
}

function jobNamed(scenario: Scenario, name?: string): number {
  const stage = stagePosition(scenario, name, 'job is killed after reading 2 messages');
  if (name !== undefined && !isFileJob(scenario.subject.stages[stage] as Stage))
    scenario.refuse(`"${name}" is no batch job`, 'Name a stage with "input: file" and "stop: eof".');
  return stage;
}

export const batchSteps: StepDefinition[] = [
  When(
    'the job runs( again)',
    {
      about:
        'Runs a batch job or a pipeline from the top, on what was sent, in the folder of its earlier runs.',
      traits,
    },
    (scenario) => runToEnd(scenario),
  ),
  When(
    'the job runs and fails',
    { about: 'The same, but a job must exit with a failure.', traits },
    (scenario) => runToFailure(scenario),
  ),
  When(
    '{job} {injection}',
    { phrases: { job: JOB, injection: INJECTION }, traits },
    (scenario, name: string | undefined, injectionAt: InjectionAt) =>
      runToFailure(scenario, injectionAt(scenario, jobNamed(scenario, name))),
  ),
  When(
    'the job is restarted',
    {
      about: 'Runs the job that failed and those after it, on the files that the earlier ones left.',
      traits,
    },
    (scenario) => runToEnd(scenario, true),
  ),
];
