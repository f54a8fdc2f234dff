import { NEEDS_ALL_INPUT } from '../../contract/promises/batch-job.ts';
import { counted, type Finding } from '../../core/finding.ts';
import type { Message } from '../../core/message.ts';
import type { History } from '../../core/script/history.ts';
import type { Action, Calls } from '../../core/script/script.ts';
import { send } from '../../core/script/script.ts';
import { unknown } from '../../core/verdict.ts';
import { settleMs } from '../../engine/brief-waits.ts';
import { defineLaw } from '../../engine/law.ts';
import type { Session } from '../../engine/session.ts';
import { confirm } from '../../engine/shrinking/confirm.ts';
import type { Observation } from '../../engine/shrinking/shrink.ts';
import { checkDoneOnce, countOf, repliesToEach } from '../../judge/checks/flow/repeats.ts';
import { TRACEABLE } from '../conditions.ts';
import {
  awaitBriefly,
  before,
  effectsOf,
  isUnreliable,
  outputsIn,
  type RepeatSample,
  repeatSampleFor,
  runToEnd,
  UNRELIABLE,
} from './side-effects.ts';

/** `untried` says why the run proves nothing. */
type Attempt = Observation & { untried?: string };

const WAITING = {
  law: 'unique-jobs',
  what: 'A job that was triggered again while it waited',
  cause: 'Jobs are queued with no look at those that wait. On Gearman, set "key" and "unique: key".',
} as const;
const QUIET = 'A quiet period was the evidence that a job was waiting, and that it had been finished with.';

/** Faults are not shrunk: each script is already minimal, and fewer jobs would not keep the workers busy. */
export const uniqueJobs = defineLaw<{ workers: number }>({
  name: 'unique-jobs',
  about: `
    While the calls of \`workers\` other jobs (default 8) are held, a job is triggered twice: it has one outcome and one
    side effect. Triggered again after it is done, it is done again. The stage or its broker may do the merging.

    \`service\` names the one service whose calls are side effects. A job is known by its \`id\`, or with no id by its whole
    value, and the message laws let the stage drop repeats. With \`output: reply\`, only calls count. The law is unknown
    where no job calls a service, where the job does not wait, and for a batch job.`,
  promise: 'required',
  params: {
    properties: {
      workers: {
        description: 'How many jobs it works on at once, at most. The default is 8.',
        type: 'integer',
        minimum: 1,
        default: 8,
        'x-tighter': 'lower',
      },
      service: {
        description: 'The service whose calls are the side effects. Without it, every service.',
        type: 'string',
      },
    },
  },
  applies: TRACEABLE,
  title: 'A waiting job is done once, and a finished one again',
  sentence: 'a job that is triggered again while it waits is done once',
  async judge(session, { valid }, { workers }) {
    if (session.hasBatchJob) return unknown(NEEDS_ALL_INPUT);
    const sample = await repeatSampleFor(session, 'unique-jobs', valid);
    const [job, next, ...rest] = sample.messages;
    if (!sample.gate) return unknown('no job calls a service, so none can be kept waiting');
    if (!job || !next || !rest[0]) return unknown('it takes three different jobs that come out');
    const blockers = rest.slice(0, workers);
    const trials = [
      () => whileWaiting(session, sample, sample.gate as Calls, [job, next], blockers),
      () => afterDone(session, sample, job, next),
    ];
    const untried: string[] = [];
    for (const trial of trials) {
      const { findings, history, messages = [], untried: why } = await trial();
      const faults = await confirm(messages, { findings, history }, trial);
      if (faults.length > 0) return { cases: messages.length, faults };
      if (why) untried.push(why);
    }
    return untried[0] ? unknown(untried[0]) : { cases: blockers.length + 2, faults: [], note: QUIET };
  },
});

/**
 * Held calls keep every worker busy, so that the job has to wait. Sending `next` marks their release in the
 * history.
 */
async function whileWaiting(
  session: Session,
  { probes }: RepeatSample,
  gate: Calls,
  [job, next]: [Message, Message],
  blockers: Message[],
): Promise<Attempt> {
  const messages = [...blockers, job, next];
  const once = session.known.withoutNonJson(await session.run(messages));
  if (isUnreliable(session, once)) return { history: once, findings: [], untried: UNRELIABLE };
  const pause: Action = { do: 'pause', ms: settleMs(session) };
  const triggering = (...jobs: Message[]): Promise<History> =>
    runToEnd(session, [
      { do: 'hold', ...gate },
      send(blockers),
      awaitBriefly(session, { of: 'requested', ...gate, count: 1 }),
      pause,
      send(jobs),
      pause,
      send([next]),
    ]);
  const twice = await triggering(job, job);
  const alone = await session.run([job]);
  const effects = effectsOf(probes, alone, once);
  const [busy, held] = [job, next].map((message) => effects.effectsIn(before(twice, message))) as [
    string[],
    string[],
  ];
  const started = held.slice(busy.length);
  const own = effects.effectsIn(alone);
  const ranTogether = own.some((key) => countOf(started, key) > countOf(own, key));
  const against = (usual: History): Finding[] =>
    checkDoneOnce({ ...WAITING, twice, once: usual, ...effectsOf(probes, alone, usual) }, session.subject);
  // Holding calls changes which jobs share one (by a cache or in bulk), so a fault must also show against a held run.
  const findings = against(once).length > 0 ? against(await triggering(job)) : [];
  // A job that is triggered again after it has begun is allowed to run again.
  const hasWaited = busy.length > 0 && started.length === 0;
  if (findings.length === 0 || hasWaited || ranTogether) return { history: twice, findings, messages };
  const untried = `the job did not wait behind ${counted(blockers.length, 'held job')}: state "workers"`;
  return { history: twice, findings: [], untried };
}

/** Waits for the next job's output and then pauses, since a job's output may come before its lock is released. */
async function afterDone(
  session: Session,
  { probes }: RepeatSample,
  job: Message,
  next: Message,
): Promise<Attempt> {
  const messages = [job, next];
  const [alone, once] = [
    session.known.withoutNonJson(await session.run([job])),
    session.known.withoutNonJson(await session.run(messages)),
  ];
  if (isUnreliable(session, once)) return { history: once, findings: [], untried: UNRELIABLE };
  const due = outputsIn(once) + outputsIn(alone);
  const history = await runToEnd(session, [
    send(messages),
    awaitBriefly(session, { of: 'received', count: outputsIn(once) }),
    { do: 'pause', ms: settleMs(session) },
    send([job]),
    awaitBriefly(session, { of: 'received', count: due }),
  ]);
  const { allowed, effectsIn } = effectsOf(probes, alone, once);
  // A reply may come from memory, and so may a call that is cached.
  const isByCalls = repliesToEach(session.subject) && !session.contract.promises.includes('caches');
  const isRedone = isByCalls
    ? [...allowed].some(([key, count]) => countOf(effectsIn(history), key) > count)
    : outputsIn(history) >= due;
  if (isRedone) return { history, findings: [] };
  if (outputsIn(before(history, job)) < outputsIn(once))
    return { history, findings: [], untried: 'its output is held back, so nothing shows when a job is done' };
  const finding: Finding = {
    law: 'unique-jobs',
    kind: 'not-redone',
    summary: 'A job that was triggered again after it was done was not done again.',
    facts: [['job', job.bytes.toString()]],
    cause: 'The mark on a job is never taken off. If that is meant, promise "deduplicates" instead.',
    suspects: [],
  };
  return { history, findings: [finding], messages };
}
