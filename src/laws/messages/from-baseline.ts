import type { JsonMessage } from '../../core/message.ts';
import { emittedBy, messagesOf } from '../../core/script/history.ts';
import type { Verdict } from '../../core/verdict.ts';
import { blocked, nothingGetsThrough } from '../../core/verdict.ts';
import { baselineOf } from '../../engine/baseline/baseline.ts';
import type { Session } from '../../engine/session.ts';

/** The verdict of a law that the baseline runs are enough to judge. */
export async function judgeFromBaseline(
  session: Session,
  law: string,
  valid: JsonMessage[],
): Promise<Verdict> {
  const { faults, usable, history } = await baselineOf(session, valid);
  const own = faults.filter((fault) => fault.law === law);
  if (own.length > 0) return { cases: valid.length, faults: own };
  if (usable.length === 0) return nothingGetsThrough();
  const isNamedJudged = law === 'conforms' || session.subject.pipeline?.graph !== undefined;
  const judged = [...messagesOf(history, 'received'), ...(isNamedJudged ? emittedBy(history) : [])];
  return judged.length > 0 ? { cases: usable.length, faults: [] } : blocked(['no-loss'], 'nothing came out');
}
