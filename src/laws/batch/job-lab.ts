import type { Verdict } from '../../checks/verdict.ts';
import { blocked, nothingGetsThrough, skipped } from '../../checks/verdict.ts';
import { isFileJob, whyNoSecondRun } from '../../contract/batch-job.ts';
import { hasWorkFor } from '../../contract/contract.ts';
import type { LawName } from '../../contract/names.ts';
import { termsOf } from '../../contract/promises.ts';
import { withoutRepeats } from '../../contract/repeats.ts';
import type { Stage } from '../../contract/stage.ts';
import type { JsonMessage, Message } from '../../json/message.ts';
import { Workplace } from '../../rig/jobs/workplace.ts';
import { badEnding } from '../../script/history.ts';
import type { JobAction, JobRun } from '../../script/job.ts';
import { isServiceAction } from '../../script/script.ts';
import type { Lab } from '../lab.ts';
import { spread, withoutGiants } from '../sample.ts';
import { survey } from '../survey.ts';

export type RunJob = (how?: Omit<JobAction, 'do'>) => Promise<JobRun>;

const MOST_MESSAGES = 60;

/** Runs the jobs on these messages as often as `work` asks, in one folder, with services that are healthy. */
export async function inOneFolder<T>(
  lab: Lab,
  messages: Message[],
  work: (run: RunJob) => Promise<T>,
): Promise<T> {
  const workplace = new Workplace(lab.runner, lab.isHurried ? 'short' : 'full');
  for (const action of lab.setting.filter(isServiceAction))
    if (action.do !== 'fail') workplace.services.apply(action);
  const sending = [{ do: 'send', messages: withoutRepeats(lab.contract, messages) } as const];
  try {
    return await work((how) => workplace.run(sending, how));
  } finally {
    await workplace.clear();
  }
}

export function freshRun(lab: Lab, messages: Message[]): Promise<JobRun> {
  return inOneFolder(lab, messages, (run) => run());
}

export function cleanRun(lab: Lab, messages: Message[]): Promise<JobRun> {
  return lab.remember('clean job', messages, () => freshRun(lab, messages));
}

/** Mostly messages that there is work for, and no more than a job that drops repeats has to remember. */
async function messagesForJobs(lab: Lab, valid: JsonMessage[]): Promise<Message[]> {
  const { clean, productive } = await survey(lab, valid);
  const memories = lab.subject.stages.map(
    ({ contract }) => termsOf<{ within: number }>(contract, 'deduplicates').within as number,
  );
  const most = Math.min(MOST_MESSAGES, ...memories);
  const pool = withoutGiants(clean);
  const busy = withoutGiants(productive).filter(({ value }) => hasWorkFor(lab.contract, value));
  const chosen = new Set(
    [...new Set([...spread(busy, Math.ceil(0.75 * most)), ...spread(pool, most)])].slice(0, most),
  );
  return pool.filter((message) => chosen.has(message));
}

/** Judges by `work` if the jobs can run again, and a clean run ends well. */
export async function afterCleanRun(
  lab: Lab,
  valid: JsonMessage[],
  whyNot: string | undefined,
  work: (messages: Message[], clean: JobRun) => Promise<Verdict>,
): Promise<Verdict> {
  const reason = whyNoSecondRun(lab.subject.stages) ?? whyNot;
  if (reason) return skipped(reason);
  const messages = await messagesForJobs(lab, valid);
  if (messages.length === 0) return nothingGetsThrough();
  const clean = await cleanRun(lab, messages);
  return badEnding(clean.history)
    ? blocked(['no-loss'], 'not even a clean run ends well: see the other laws')
    : work(messages, clean);
}

export function whyExempt({ contract }: Lab, isOwed: boolean): string | undefined {
  return contract.stateful && !isOwed
    ? 'the stage is stateful by design, and does not promise it'
    : undefined;
}

export function isPromised({ subject }: Lab, law: LawName): boolean {
  return subject.stages.filter(isFileJob).every(({ contract }) => contract.promises.includes(law));
}

export function jobName({ subject }: Lab, stage: number): string {
  return subject.pipeline ? `the "${(subject.stages[stage] as Stage).name}" job` : 'the job';
}
