import { isFileJob, whyNoFileJob } from '../../contract/promises/batch-job.ts';
import { blocked, nothingGetsThrough, skipped } from '../../core/verdict.ts';
import { baselineOf } from '../../engine/baseline/baseline.ts';
import { defineLaw } from '../../engine/law.ts';
import { withoutLongMessages } from '../../engine/sample.ts';
import { type Experiment, investigate } from '../../engine/shrinking/shrink.ts';
import { checkInputs } from '../../judge/checks/flow/job-files.ts';
import { BATCH_JOB } from '../conditions.ts';
import { cleanRun, jobName } from './job-runs.ts';

export const inputsUntouched = defineLaw({
  name: 'inputs-untouched',
  about: `
    A batch job leaves its input file with the bytes and the name that it had. In a pipeline, it also leaves the inputs and
    outputs of the jobs before it.

    It applies to every stage with \`input: file\` and \`stop: eof\`. Waive it for a job that is meant to consume its input.`,
  isListed: ({ stages }) => stages.some(isFileJob),
  applies: BATCH_JOB,
  title: 'A job only reads its input',
  sentence: 'the input files are left untouched',
  async judge(session, { valid, invalid }) {
    const reason = whyNoFileJob(session.subject.stages);
    if (reason) return skipped(reason);
    const { usable } = await baselineOf(session, valid);
    if (usable.length === 0) return nothingGetsThrough();
    const messages = [...withoutLongMessages(usable), ...invalid];
    const experiment: Experiment = async (some) => {
      const run = await cleanRun(session, some);
      return { history: run.history, findings: checkInputs(run, (stage) => jobName(session, stage)) };
    };
    if ((await cleanRun(session, messages)).turns.length === 0)
      return blocked(['no-loss'], 'a stage failed before any batch job had started');
    return { cases: messages.length, faults: await investigate(session, experiment, messages) };
  },
});
