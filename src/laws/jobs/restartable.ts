import { isFileJob } from '../../contract/promises/batch-job.ts';
import type { Finding } from '../../core/finding.ts';
import type { Message } from '../../core/message.ts';
import { badEnding } from '../../core/script/history.ts';
import { skipped, unknown } from '../../core/verdict.ts';
import { defineLaw } from '../../engine/law.ts';
import type { Session } from '../../engine/session.ts';
import { BATCH_JOB } from '../conditions.ts';
import { type Failure, tryFailures } from './failures.ts';
import { afterCleanRun, isPromised, jobName, whyExempt } from './job-runs.ts';
import { miscountIn, sideEffectsOf } from './once-only.ts';
import { plansFor } from './plans.ts';
import { describeEnding, leavesAnything, NO_RESULT, runTwice } from './rerunnable.ts';
import { discrepancyIn } from './results.ts';

const CAUSES = {
  more: 'It adds to what the failed run had written. Start that file afresh, or cut it back to the last checkpoint.',
  fewer:
    'It takes a file that is there for one that is finished, or its checkpoint runs ahead of its output. Record work only once it is safely written.',
  other:
    'It counts again what the failed run had counted, or builds on a torn line. Save the result and the position in one step.',
  reordered: 'What the failed run had done is put before, or after, the rest.',
  stuck:
    'The failed run left a lock, a torn checkpoint or a moved input in its way. Use a lock that dies with its process, such as flock.',
};

export const restartable = defineLaw({
  name: 'restartable',
  about: `
    A batch job that fails part-way and is restarted leaves the output files of a clean run. In a pipeline, the jobs before
    it do not run again. If it promises \`deduplicates\`, each side effect happens once, but for a call that was in flight.

    It is killed in its input, during a call and as it writes, and meets an outage and a full disk, at points that the
    seed picks. Unless it is promised, it is skipped for a \`stateful\` job, and for one that does not keep \`rerunnable\`.

    Limits: a power cut is not simulated, so a missing \`fsync\` is not seen. The full disk is a \`ulimit\`
    on every file that the job writes, and is not tried in a container. A job with a broker or HTTP on any
    side is not judged.`,
  promise: 'optional',
  isListed: ({ stages }) => stages.some(isFileJob),
  applies: BATCH_JOB,
  title: 'A restart makes up for a failure',
  sentence: 'a restart after a failure gives the result of a clean run',
  async judge(session, { valid, isAsked }) {
    const isRequired = isAsked || isPromised(session, 'restartable');
    return afterCleanRun(session, valid, whyExempt(session, isRequired), async (messages, clean) => {
      const { findings } = await runTwice(session, messages);
      // A restart is a second run too, so the same fault would be reported twice.
      if (findings.length > 0 && !isRequired)
        return skipped('it does not keep rerunnable, and does not promise this');
      const refusesWhenDone = findings[0]?.kind === 'refused';
      let wasIdle = false;
      const verdict = await tryFailures(
        session,
        await plansFor(session, messages, () => true),
        messages,
        (failure, some) => {
          wasIdle ||= Boolean(failure.restarted && failure.failed.settledCalls);
          return checkRestart(session, failure, some, refusesWhenDone);
        },
      );
      if (verdict.faults.length > 0) return verdict;
      if (!(await leavesAnything(session, clean))) return skipped(NO_RESULT);
      if (!verdict.unknown && !wasIdle && (await sideEffectsOf(session, clean)).length > 0)
        return unknown('it was never at rest when it failed, so its side effects could not be counted');
      return verdict;
    });
  },
});

async function checkRestart(
  session: Session,
  { plan, story, clean, failed, restarted }: Failure,
  messages: Message[],
  refusesWhenDone: boolean,
): Promise<Finding[]> {
  if (!restarted) return [];
  const blame = (kind: string, words: string, { facts = [], cause }: Partial<Finding>): Finding[] => [
    {
      law: 'restartable',
      kind,
      summary: `When ${jobName(session, plan.stage)} was restarted after a failure, ${words}.`,
      facts: [['failure', story], ...facts],
      cause,
      suspects: [],
    },
  ];
  const ending = badEnding(restarted.history);
  if (ending) {
    // The job may have been killed after it had finished its work.
    const own = failed.outputs.filter(({ stage }) => stage === plan.stage);
    const wasDone =
      refusesWhenDone &&
      plan.at === 'write' &&
      !(await discrepancyIn(session, messages, [clean, failed], ['', ''], own));
    return wasDone ? [] : blame('stuck', describeEnding(session, ending), { cause: CAUSES.stuck });
  }
  const discrepancy = await discrepancyIn(session, messages, [clean, restarted], ['clean run', 'restart']);
  if (discrepancy)
    return blame(discrepancy.kind, discrepancy.words, { ...discrepancy, cause: CAUSES[discrepancy.kind] });
  // A job that was not idle may have been killed between a call and recording it, which no job can make atomic.
  const { settledCalls } = failed;
  const miscount =
    settledCalls && (await miscountIn(session, messages, [clean, failed, restarted], settledCalls));
  return miscount ? blame(miscount.kind, miscount.words, miscount) : [];
}
