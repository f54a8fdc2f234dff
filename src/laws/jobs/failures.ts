import { type Finding, times } from '../../core/finding.ts';
import type { Message } from '../../core/message.ts';
import { badEnding, type History } from '../../core/script/history.ts';
import { describeInjection, type JobRun } from '../../core/script/job.ts';
import type { Verdict } from '../../core/verdict.ts';
import { unknown } from '../../core/verdict.ts';
import type { Session } from '../../engine/session.ts';
import { investigate, type Observation } from '../../engine/shrinking/shrink.ts';
import { cleanRun, inOneFolder, jobName } from './job-runs.ts';
import { type FailurePlan, injectionOf } from './plans.ts';
import { withNoiseNote } from './results.ts';

export interface Failure {
  plan: FailurePlan;
  /** As in "it was killed during call 2 to "mail"". */
  story: string;
  clean: JobRun;
  failed: JobRun;
  restarted?: JobRun;
}

type FailureCheck = (failure: Failure, messages: Message[]) => Promise<Finding[]>;

const WAYS: Record<FailurePlan['at'], string> = {
  input: 'killed in its input',
  call: 'killed during a call',
  outage: 'by an outage',
  disk: 'by a full disk',
  write: 'killed as it wrote',
};

function fail(session: Session, plan: FailurePlan, messages: Message[]): Promise<Failure | undefined> {
  return session.remember(`failed job ${JSON.stringify(plan)}`, messages, async () => {
    const clean = await cleanRun(session, messages);
    const injection = badEnding(clean.history) ? undefined : injectionOf(plan, clean);
    if (!injection) return undefined;
    return inOneFolder(session, messages, async (run) => {
      if (plan.isSecond) await run();
      const failed = await run({ injection });
      const restarted = failed.isStruck && !plan.isSecond ? await run({ isRestart: true }) : undefined;
      return { plan, story: describeInjection(injection), clean, failed, restarted };
    });
  });
}

/** Tries each plan until one shows a fault. There is no pass unless each job that has a plan was made to fail. */
export async function tryFailures(
  session: Session,
  plans: FailurePlan[],
  messages: Message[],
  judge: FailureCheck,
): Promise<Verdict> {
  const injected: FailurePlan[] = [];
  for (const plan of plans) {
    const experiment = async (some: Message[]): Promise<Observation> => {
      const failure = await fail(session, plan, some);
      if (!failure) return { history: (await cleanRun(session, some)).history, findings: [] };
      const findings = await judge(failure, some);
      // For atomic-output, the restart's outputs would hide what the failure left.
      return {
        history: findings[0]?.law === 'atomic-output' ? failure.failed.history : historyOf(failure),
        findings,
      };
    };
    const faults = await investigate(session, experiment, messages);
    if (faults.length > 0) return { cases: messages.length, faults };
    if ((await fail(session, plan, messages))?.failed.isStruck) injected.push(plan);
  }
  const missed = plans.find(({ stage }) => !injected.some((plan) => plan.stage === stage));
  if (missed) return unknown(`no way was found to make ${jobName(session, missed.stage)} fail part-way`);
  const ways = Object.entries(WAYS).flatMap(([at, words]) => {
    const count = injected.filter((plan) => plan.at === at).length;
    return count > 0 ? [`${times(count)} ${words}`] : [];
  });
  return withNoiseNote(session, {
    cases: messages.length,
    faults: [],
    note: `Made to fail part-way: ${ways.join(', ')}.`,
  });
}

/** The failure and then its restart, as one run to show. */
function historyOf({ failed, restarted }: Failure): History {
  if (!restarted) return failed.history;
  const { events, log } = failed.history;
  const offset = events.at(-1)?.at ?? 0;
  const later = restarted.history.events.flatMap((event) =>
    event.type === 'sent' ? [] : [{ ...event, at: offset + (event.at ?? 0) }],
  );
  return {
    ...restarted.history,
    events: [...events.filter(({ type }) => type !== 'received'), ...later],
    log: [...log, ...restarted.history.log],
  };
}
