import type { Verdict } from '../checks/verdict.ts';
import { blocked, nothingGetsThrough } from '../checks/verdict.ts';
import type { JsonMessage } from '../json/message.ts';
import { emittedBy, messagesOf } from '../script/history.ts';
import type { Lab } from './lab.ts';
import { survey } from './survey.ts';

/** The verdict of a law that the survey's own runs can judge. */
export async function judgeFromSurvey(lab: Lab, law: string, valid: JsonMessage[]): Promise<Verdict> {
  const { faults, usable, history } = await survey(lab, valid);
  const own = faults.filter((fault) => fault.law === law);
  if (own.length > 0) return { cases: valid.length, faults: own };
  if (usable.length === 0) return nothingGetsThrough();
  const isNamedJudged = law === 'conforms' || lab.subject.pipeline?.graph !== undefined;
  const judged = [...messagesOf(history, 'received'), ...(isNamedJudged ? emittedBy(history) : [])];
  return judged.length > 0 ? { cases: usable.length, faults: [] } : blocked(['no-loss'], 'nothing came out');
}
