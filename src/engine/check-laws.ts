import { SetupError } from '../contract/files/setup-error.ts';
import type { Fault } from '../core/fault.ts';
import { memo } from '../core/json/memo.ts';
import type { Verdict } from '../core/verdict.ts';
import { combine, skipped, unknown, untilFixed } from '../core/verdict.ts';
import { planEarlyRuns } from './early/plan.ts';
import type { Examined, Examiner } from './judge-law.ts';
import { judgePart } from './judge-law.ts';
import type { Law, Part } from './law.ts';
import type { Session } from './session.ts';
import type { Traffic } from './traffic.ts';

/** What one run of `check` concluded of one law. */
export interface Judgement {
  law: Law;
  /** Holds the runs that the law was judged on. */
  session: Session;
  verdict: Verdict;
  parts: (Examined & { part: Part })[];
}

/**
 * Judges laws in turn, and reports each fault once. A law whose only faults belong to another law is skipped if
 * that other law is reported as broken in this run. Otherwise it keeps its own verdict.
 */
export async function* checkLaws(
  session: Session,
  laws: Law[],
  examine?: Examiner,
): AsyncGenerator<Judgement> {
  let planned: Promise<unknown> | undefined;
  const partsOf = memo(async (law: Law): Promise<Judgement['parts']> => {
    const parts: Judgement['parts'] = [];
    if (law.earlyRuns && !examine) await (planned ??= planEarlyRuns(session, laws).catch(asUnknown));
    for (const part of law.parts)
      parts.push({ part, ...(await judgePart(session, law, part, examine).catch(asUnknown)) });
    return parts;
  });

  async function firstBroken(names: string[]): Promise<string | undefined> {
    for (const law of laws.filter(({ name }) => names.includes(name))) {
      const faults = (await partsOf(law)).flatMap(({ verdict }) => verdict.faults);
      if (faults.some(({ explainedBy }) => !explainedBy)) return law.name;
    }
    return undefined;
  }

  async function explainerOf(fault: Fault, traffic: Traffic | undefined): Promise<string | undefined> {
    for (const other of laws)
      if (traffic && (await other.explains?.(fault, session, traffic)) && (await firstBroken([other.name])))
        return other.name;
    return firstBroken(fault.explainedBy ? [fault.explainedBy] : []);
  }

  async function withBlame(law: Law, { verdict, traffic }: Examined): Promise<Verdict> {
    const own: Fault[] = [];
    let explainer: string | undefined;
    for (const fault of verdict.faults) {
      const other = await explainerOf(fault, traffic);
      if (other) explainer = other;
      else own.push(fault);
    }
    if (own.length > 0) return { ...verdict, faults: own };
    explainer ??= await firstBroken(verdict.blockedBy?.filter((name) => name !== law.name) ?? []);
    return explainer ? skipped(untilFixed(explainer)) : verdict;
  }

  for (const law of laws) {
    const parts: Judgement['parts'] = [];
    for (const part of await partsOf(law)) parts.push({ ...part, verdict: await withBlame(law, part) });
    yield { law, session, parts, verdict: combine(parts.map(({ verdict }) => verdict)) };
  }
  await session.runner.idle();
}

/** A set-up error, such as a stage that cannot start, must not stop the other laws and stages from being judged. */
function asUnknown(error: unknown): Examined {
  if (!(error instanceof SetupError)) throw error;
  return { verdict: unknown(error.message), isError: true };
}
