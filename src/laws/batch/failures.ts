import { type Finding, times } from '../../checks/finding.ts';
import type { Verdict } from '../../checks/verdict.ts';
import { unknown } from '../../checks/verdict.ts';
import type { Message } from '../../json/message.ts';
import { badEnding, type History } from '../../script/history.ts';
import { describeMishap, type JobRun } from '../../script/job.ts';
import type { Lab } from '../lab.ts';
import { investigate, type Observation } from '../shrink.ts';
import { cleanRun, inOneFolder, jobName } from './job-lab.ts';
import { mishapOf, type Plan } from './plans.ts';
import { withNoiseNote } from './results.ts';

export interface Failure {
  plan: Plan;
  /** As in "it was killed during call 2 to "mail"". */
  story: string;
  clean: JobRun;
  failed: JobRun;
  restarted?: JobRun;
}

export type Judge = (failure: Failure, messages: Message[]) => Promise<Finding[]>;

const WAYS: Record<Plan['at'], string> = {
  input: 'killed in its input',
  call: 'killed during a call',
  outage: 'by an outage',
  disk: 'by a full disk',
  write: 'killed as it wrote',
};

function fail(lab: Lab, plan: Plan, messages: Message[]): Promise<Failure | undefined> {
  return lab.remember(`failed job ${JSON.stringify(plan)}`, messages, async () => {
    const clean = await cleanRun(lab, messages);
    const mishap = badEnding(clean.history) ? undefined : mishapOf(plan, clean);
    if (!mishap) return undefined;
    return inOneFolder(lab, messages, async (run) => {
      if (plan.isSecond) await run();
      const failed = await run({ mishap });
      const restarted = failed.isStruck && !plan.isSecond ? await run({ isRestart: true }) : undefined;
      return { plan, story: describeMishap(mishap), clean, failed, restarted };
    });
  });
}

/** Tries each plan until one shows a fault. There is no pass unless each job that has a plan was made to fail. */
export async function tryFailures(
  lab: Lab,
  plans: Plan[],
  messages: Message[],
  judge: Judge,
): Promise<Verdict> {
  const struck: Plan[] = [];
  for (const plan of plans) {
    const experiment = async (some: Message[]): Promise<Observation> => {
      const failure = await fail(lab, plan, some);
      if (!failure) return { history: (await cleanRun(lab, some)).history, findings: [] };
      const findings = await judge(failure, some);
      // What came out of the restart would hide what the failure left.
      return {
        history: findings[0]?.law === 'atomic-output' ? failure.failed.history : historyOf(failure),
        findings,
      };
    };
    const faults = await investigate(lab, experiment, messages);
    if (faults.length > 0) return { cases: messages.length, faults };
    if ((await fail(lab, plan, messages))?.failed.isStruck) struck.push(plan);
  }
  const missed = plans.find(({ stage }) => !struck.some((plan) => plan.stage === stage));
  if (missed) return unknown(`no way was found to make ${jobName(lab, missed.stage)} fail part-way`);
  const ways = Object.entries(WAYS).flatMap(([at, words]) => {
    const count = struck.filter((plan) => plan.at === at).length;
    return count > 0 ? [`${times(count)} ${words}`] : [];
  });
  return withNoiseNote(lab, {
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
