import { isFileJob } from '../../contract/promises/batch-job.ts';
import type { Finding } from '../../core/finding.ts';
import type { Message } from '../../core/message.ts';
import { badEnding, describeExit, type Exited, type Halted } from '../../core/script/history.ts';
import type { JobRun } from '../../core/script/job.ts';
import { blocked, skipped } from '../../core/verdict.ts';
import { defineLaw } from '../../engine/law.ts';
import type { Session } from '../../engine/session.ts';
import { investigate, type Observation } from '../../engine/shrinking/shrink.ts';
import { BATCH_JOB } from '../conditions.ts';
import { afterCleanRun, inOneFolder, isPromised, jobName, whyExempt } from './job-runs.ts';
import { miscountIn, sideEffectsOf } from './once-only.ts';
import { discrepancyIn, hasResult, withNoiseNote } from './results.ts';

const CAUSES = {
  more: 'It appends to its output. Replace the file: ">" and not ">>", mode "w" and not "a".',
  fewer: 'It skips what its state says is done, and yet starts its output afresh.',
  other:
    'It adds to totals that the first run left. Work them out from the input, or replace those of this batch.',
  reordered: 'What the first run left comes first, or last.',
  refused:
    'It will not write over its own output, or the first run left a lock, a table or a folder in its way.',
};

export const NO_RESULT =
  'it writes nothing to a file that could be compared, and has no side effect that is once only';
const REFUSES = 'it refuses to run over its own output, and does not promise to';

export const rerunnable = defineLaw({
  name: 'rerunnable',
  about: `
    A batch job that runs again on the same input, over its own output and state, leaves the same output files. If it
    promises \`deduplicates\`, the second run repeats no side effect.

    Unless it is promised, it is skipped for a \`stateful\` job, and for one that refuses a second run and does no harm.`,
  promise: 'optional',
  isListed: ({ stages }) => stages.some(isFileJob),
  applies: BATCH_JOB,
  title: 'A second run changes nothing',
  sentence: 'a second run in the same folder leaves the same result',
  async judge(session, { valid, isAsked }) {
    const isRequired = isAsked || isPromised(session, 'rerunnable');
    return afterCleanRun(session, valid, whyExempt(session, isRequired), async (messages, clean) => {
      const { first, findings } = await runTwice(session, messages);
      if (badEnding(first.history))
        return blocked(
          ['deterministic'],
          'one clean run ended well, and the next did not: see deterministic',
        );
      if (findings.length === 0 && !(await leavesAnything(session, clean))) return skipped(NO_RESULT);
      if (findings[0]?.kind === 'refused' && !isRequired) return skipped(REFUSES);
      const faults = await investigate(session, (some) => runTwice(session, some), messages);
      return withNoiseNote(session, { cases: messages.length, faults });
    });
  },
});

export async function leavesAnything(session: Session, run: JobRun): Promise<boolean> {
  return (await hasResult(session, run.outputs)) || (await sideEffectsOf(session, run)).length > 0;
}

export function describeEnding(session: Session, ending: Exited | Halted): string {
  return ending.type === 'halted'
    ? `it ${ending.detail}`
    : `${jobName(session, ending.stage)} ${describeExit(ending)}`;
}

/** The most serious finding comes first, so if the first is `refused`, the second run did no harm. */
export function runTwice(session: Session, messages: Message[]): Promise<Observation & { first: JobRun }> {
  return session.remember('job run twice', messages, async () => {
    const [first, second] = await inOneFolder(
      session,
      messages,
      async (run) => [await run(), await run()] as const,
    );
    const { history } = second;
    if (badEnding(first.history)) return { first, history, findings: [] };
    const ending = badEnding(history);
    const blame = (kind: string, words: string, { facts = [], cause }: Partial<Finding>): Finding => ({
      law: 'rerunnable',
      kind,
      summary: `After a second run in the same folder, ${words}.`,
      facts,
      cause,
      suspects: [],
    });
    const discrepancy = await discrepancyIn(session, messages, [first, second], ['first run', 'second run']);
    const miscount = await miscountIn(session, messages, [first, first, second]);
    const findings = [
      discrepancy &&
        blame(discrepancy.kind, discrepancy.words, {
          ...discrepancy,
          cause: CAUSES[ending ? 'refused' : discrepancy.kind],
        }),
      miscount && blame(miscount.kind, miscount.words, miscount),
      ending && {
        ...blame(ending.type === 'exited' ? 'refused' : 'stuck', '', { cause: CAUSES.refused }),
        summary: `In a second run in the same folder, ${describeEnding(session, ending)}.`,
      },
    ];
    return { first, history, findings: findings.filter((each) => each !== undefined) };
  });
}
