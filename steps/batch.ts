import { listed, unmet } from '../src/checks/expectation.ts';
import { isFileJob, whyNoSecondRun } from '../src/contract/batch-job.ts';
import { isContained, type Stage } from '../src/contract/stage.ts';
import type { Phrase } from '../src/gherkin/sentences.ts';
import { failUnshrunk } from '../src/scenario/failure.ts';
import { Port } from '../src/scenario/port.ts';
import type { Scenario } from '../src/scenario/scenario.ts';
import { vet } from '../src/scenario/vetting.ts';
import { badEnding, messagesOf } from '../src/script/history.ts';
import { describeMishap, type JobAction, type JobRun, type Mishap } from '../src/script/job.ts';
import { type StepDefinition, When } from './define.ts';
import { placeOf } from './disturbances.ts';

type MishapAt = (scenario: Scenario, stage: number) => Mishap;

const MISHAP: Phrase<MishapAt> = [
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
  Object.assign(scenario.ports, { received: new Port(), stored: new Port() });
  scenario.finalChecks.length = 0;
  return scenario.jobRuns.at(-1) as JobRun;
}

async function runToEnd(scenario: Scenario, isRestart = false): Promise<void> {
  const last = scenario.jobRuns.at(-1);
  if (isRestart && !(last && badEnding(last.history)))
    scenario.refuse('no run has just failed', 'Make it fail first, or use: When the job runs again');
  await runJob(scenario, { isRestart });
  await vet(scenario);
}

async function runToFailure(scenario: Scenario, mishap?: Mishap): Promise<void> {
  const last = scenario.jobRuns.at(-1);
  const { history, isStruck } = await runJob(scenario, {
    mishap,
    isMeantToFail: true,
    isRestart: Boolean(last && badEnding(last.history)),
  });
  if (mishap ? isStruck : badEnding(history)?.type === 'exited') return;
  const summary = mishap
    ? `The job was to fail so, and did not: ${describeMishap(mishap)}.`
    : 'The job was to exit with a failure, and did not.';
  failUnshrunk(scenario, [unmet(summary, listed('received', messagesOf(history, 'received')))]);
}

function jobNamed(scenario: Scenario, name?: string): number {
  const stage = placeOf(scenario, name, 'job is killed after reading 2 messages');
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
    '{job} {mishap}',
    { phrases: { job: JOB, mishap: MISHAP }, traits },
    (scenario, name: string | undefined, mishapAt: MishapAt) =>
      runToFailure(scenario, mishapAt(scenario, jobNamed(scenario, name))),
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
