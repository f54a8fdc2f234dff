import { checkInputs } from '../../checks/job-files.ts';
import { blocked, nothingGetsThrough, skipped } from '../../checks/verdict.ts';
import { isFileJob, whyNoFileJob } from '../../contract/batch-job.ts';
import { defineLaw } from '../../engine/law.ts';
import { BATCH_JOB } from '../conditions.ts';
import { withoutGiants } from '../sample.ts';
import { type Experiment, investigate } from '../shrink.ts';
import { survey } from '../survey.ts';
import { cleanRun, jobName } from './job-lab.ts';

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
  async judge(lab, { valid, invalid }) {
    const reason = whyNoFileJob(lab.subject.stages);
    if (reason) return skipped(reason);
    const { usable } = await survey(lab, valid);
    if (usable.length === 0) return nothingGetsThrough();
    const messages = [...withoutGiants(usable), ...invalid];
    const experiment: Experiment = async (some) => {
      const run = await cleanRun(lab, some);
      return { history: run.history, findings: checkInputs(run, (stage) => jobName(lab, stage)) };
    };
    if ((await cleanRun(lab, messages)).turns.length === 0)
      return blocked(['no-loss'], 'a stage failed before any batch job had started');
    return { cases: messages.length, faults: await investigate(lab, experiment, messages) };
  },
});
