import { isFileJob } from '../../contract/promises/batch-job.ts';
import type { Stage } from '../../contract/stage.ts';
import type { Fact, Finding } from '../../core/finding.ts';
import type { Message } from '../../core/message.ts';
import { badEnding } from '../../core/script/history.ts';
import { unknown } from '../../core/verdict.ts';
import { defineLaw } from '../../engine/law.ts';
import type { Session } from '../../engine/session.ts';
import { fileFact, litterOf } from '../../judge/checks/flow/job-files.ts';
import { BATCH_JOB } from '../conditions.ts';
import { type Failure, tryFailures } from './failures.ts';
import { afterCleanRun, jobName } from './job-runs.ts';
import { plansFor } from './plans.ts';
import { runTwice } from './rerunnable.ts';
import { discrepancyIn, fileName, hasResult } from './results.ts';

const CAUSES = {
  half: 'It writes straight to its output, or copies it into place. Write to another name in the same folder, and rename that when it is whole.',
  unnoticed:
    'The error of a write, a flush or a close is ignored, or the shell goes on after it: use "&&" or "set -e".',
  litter:
    'Each run picks a new name for its temporary file, and a killed one cannot remove it. Use one name, or clear old ones at the start.',
};

export const atomicOutput = defineLaw({
  name: 'atomic-output',
  about: `
    After a batch job has failed part-way, each of its output files is absent, or the old one, or whole. After the
    restart, no temporary file is left beside them.

    It applies to the jobs that promise it. They are made to fail as for \`restartable\`, and again over an old output.

    Temporary files are looked for only in the folder of the output.`,
  promise: 'optional',
  isListed: ({ stages }) =>
    stages.some((stage) => isFileJob(stage) && stage.contract.promises.includes('atomic-output')),
  applies: BATCH_JOB,
  title: 'An output is whole or is not there',
  sentence: 'a failure leaves no half-written output',
  async judge(session, { valid, isAsked }) {
    const { stages } = session.subject;
    const isRequired = ({ contract }: Stage): boolean =>
      isAsked || contract.promises.includes('atomic-output');
    const whyNot = stages.filter(isFileJob).some(isRequired) ? undefined : 'not promised';
    return afterCleanRun(session, valid, whyNot, async (messages, clean) => {
      const fresh = await plansFor(session, messages, isRequired);
      // Also fail over an old output, if a whole second run is known to write the same as the first.
      const isRerunnable = (await runTwice(session, messages)).findings.length === 0;
      const second = fresh.filter(({ share, at }) => isRerunnable && share >= 0.5 && at !== 'call');
      const plans = [...fresh, ...second.map((plan) => ({ ...plan, isSecond: true }))];
      const verdict = await tryFailures(session, plans, messages, (failure, some) =>
        checkFailure(session, failure, some),
      );
      const required = clean.outputs.filter(({ stage }) => isRequired(stages[stage] as Stage));
      if (verdict.faults.length === 0 && !(await hasResult(session, required)))
        return unknown('it writes nothing to a file that could be compared');
      return verdict;
    });
  },
});

async function checkFailure(
  session: Session,
  { plan, story, clean, failed, restarted }: Failure,
  messages: Message[],
): Promise<Finding[]> {
  const blame = (kind: keyof typeof CAUSES, summary: string, ...facts: Fact[]): Finding[] => [
    {
      law: 'atomic-output',
      kind,
      summary,
      facts: [['failure', story], ...facts],
      cause: CAUSES[kind],
      suspects: [],
    },
  ];
  const turn = failed.turns.find(({ stage }) => stage === plan.stage);
  const isUnnoticed = plan.at === 'disk' && !badEnding(failed.history);
  if (!turn || !(failed.isStruck || isUnnoticed)) return [];
  for (const file of failed.outputs.filter(({ stage }) => stage === plan.stage)) {
    const bytes = failed.folder.get(file.name);
    if (!bytes || turn.found.get(file.name)?.equals(bytes)) continue;
    if (!(await discrepancyIn(session, messages, [clean, failed], ['', ''], [file]))) continue;
    const facts = [fileFact('left', bytes), fileFact('whole', clean.folder.get(file.name))];
    const name = fileName(session, file);
    return isUnnoticed
      ? blame(
          'unnoticed',
          `After a write had failed, ${name} was half-written, and the exit status was 0.`,
          ...facts,
        )
      : blame(
          'half',
          `A failure ${plan.isSecond ? 'in a second run ' : ''}left ${name} half-written.`,
          ...facts,
        );
  }
  if (!restarted || badEnding(restarted.history)) return [];
  const litter = litterOf(clean.folder, failed.folder, restarted.folder).filter(
    (name) => !turn.found.has(name),
  );
  const summary = `After a restart, a temporary file of ${jobName(session, plan.stage)} was still beside its output.`;
  return litter.length > 0 ? blame('litter', summary, ['left', litter.join(', ')]) : [];
}
