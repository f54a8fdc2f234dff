import { hasWorkFor } from '../../contract/contract.ts';
import { isFileJob, whyNoSecondRun } from '../../contract/promises/batch-job.ts';
import type { LawName } from '../../contract/promises/names.ts';
import { paramsOf } from '../../contract/promises/promises.ts';
import { withoutRepeats } from '../../contract/promises/repeats.ts';
import type { Stage } from '../../contract/stage.ts';
import type { JsonMessage, Message } from '../../core/message.ts';
import { badEnding } from '../../core/script/history.ts';
import type { JobAction, JobRun } from '../../core/script/job.ts';
import { isServiceAction } from '../../core/script/script.ts';
import type { Verdict } from '../../core/verdict.ts';
import { blocked, nothingGetsThrough, skipped } from '../../core/verdict.ts';
import { baselineOf } from '../../engine/baseline/baseline.ts';
import { Workspace } from '../../engine/jobs/workspace.ts';
import { spread, withoutLongMessages } from '../../engine/sample.ts';
import type { Session } from '../../engine/session.ts';

type RunJob = (how?: Omit<JobAction, 'do'>) => Promise<JobRun>;

const MOST_MESSAGES = 60;

/** Runs the jobs on these messages as often as `work` asks, in one folder, with services that are healthy. */
export async function inOneFolder<T>(
  session: Session,
  messages: Message[],
  work: (run: RunJob) => Promise<T>,
): Promise<T> {
  const workspace = new Workspace(session.runner, session.isHurried ? 'short' : 'full');
  for (const action of session.setting.filter(isServiceAction))
    if (action.do !== 'fail') workspace.services.apply(action);
  const sending = [
    ...session.setting.filter((action) => action.do === 'partners'),
    { do: 'send', messages: withoutRepeats(session.contract, messages) } as const,
  ];
  try {
    return await work((how) => workspace.run(sending, how));
  } finally {
    await workspace.clear();
  }
}

export function freshRun(session: Session, messages: Message[]): Promise<JobRun> {
  return inOneFolder(session, messages, (run) => run());
}

export function cleanRun(session: Session, messages: Message[]): Promise<JobRun> {
  return session.remember('clean job', messages, () => freshRun(session, messages));
}

/** Mostly messages that the jobs have work for, and no more than a deduplicating job promises to remember. */
async function messagesForJobs(session: Session, valid: JsonMessage[]): Promise<Message[]> {
  const { clean, productive } = await baselineOf(session, valid);
  const memories = session.subject.stages.map(
    ({ contract }) => paramsOf<{ within: number }>(contract, 'deduplicates').within as number,
  );
  const most = Math.min(MOST_MESSAGES, ...memories);
  const pool = withoutLongMessages(clean);
  const busy = withoutLongMessages(productive).filter(({ value }) => hasWorkFor(session.contract, value));
  const chosen = new Set(
    [...new Set([...spread(busy, Math.ceil(0.75 * most)), ...spread(pool, most)])].slice(0, most),
  );
  return pool.filter((message) => chosen.has(message));
}

/** Calls `work` only if the jobs can be run again and a clean run succeeds. */
export async function afterCleanRun(
  session: Session,
  valid: JsonMessage[],
  whyNot: string | undefined,
  work: (messages: Message[], clean: JobRun) => Promise<Verdict>,
): Promise<Verdict> {
  const reason = whyNoSecondRun(session.subject.stages) ?? whyNot;
  if (reason) return skipped(reason);
  const messages = await messagesForJobs(session, valid);
  if (messages.length === 0) return nothingGetsThrough();
  const clean = await cleanRun(session, messages);
  return badEnding(clean.history)
    ? blocked(['no-loss'], 'not even a clean run ends well: see the other laws')
    : work(messages, clean);
}

export function whyExempt({ contract }: Session, isRequired: boolean): string | undefined {
  return contract.stateful && !isRequired
    ? 'the stage is stateful by design, and does not promise it'
    : undefined;
}

export function isPromised({ subject }: Session, law: LawName): boolean {
  return subject.stages.filter(isFileJob).every(({ contract }) => contract.promises.includes(law));
}

export function jobName({ subject }: Session, stage: number): string {
  return subject.pipeline ? `the "${(subject.stages[stage] as Stage).name}" job` : 'the job';
}
