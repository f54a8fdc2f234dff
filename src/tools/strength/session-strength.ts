import type { FieldStrength } from '../../core/strength.ts';
import { statusOf } from '../../core/verdict.ts';
import { baselineOf } from '../../engine/baseline/baseline.ts';
import type { Judgement } from '../../engine/check-laws.ts';
import type { Session } from '../../engine/session.ts';
import { answersIn } from './answers.ts';
import { contractStrength } from './contract-strength.ts';

/** These laws are judged from the baseline, so once one of them has held, the baseline costs no run. */
const BASELINE_LAWS = ['conforms', 'no-loss', 'passthrough'];

/**
 * The strength of the contract, from runs that the laws have already made, and the law that made them. A pipeline's
 * stages are measured one by one, and the results of an `aggregate` are worked out anew by the laws of windows.
 */
export async function sessionStrength(
  session: Session,
  judgements: Judgement[],
): Promise<{ judgement: Judgement; fields: FieldStrength[] } | undefined> {
  const { contract, subject } = session;
  const held = judgements.find(
    ({ law, verdict }) => BASELINE_LAWS.includes(law.name) && statusOf(verdict) === 'held',
  );
  const traffic = held?.parts[0]?.traffic;
  if (!traffic || subject.pipeline || contract.aggregation) return undefined;
  const { history, usable } = await baselineOf(session, traffic.valid);
  const answers = answersIn(history, contract);
  // Where the batch does not show whose output is whose, a message that was run alone does.
  const alone = answers.every(({ input }) => input) ? [] : usable.filter((each) => session.hasRun([each]));
  for (const message of alone) answers.push(...answersIn(await session.run([message]), contract));
  return { judgement: held, fields: contractStrength(contract, answers) };
}
