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
 *
 * A shard reports on its `own` laws, and judges another only where that one may be to blame.
 */
export async function* checkLaws(
  session: Session,
  laws: Law[],
  examine?: Examiner,
  own = laws,
): AsyncGenerator<Judgement> {
  const blamed = new Set<Law>();
  let planned: Promise<unknown> | undefined;
  const partsOf = memo(async (law: Law): Promise<Judgement['parts']> => {
    const parts: Judgement['parts'] = [];
    if (law.earlyRuns && !examine) await (planned ??= planEarlyRuns(session, own).catch(asUnknown));
    for (const part of law.parts)
      parts.push({ part, ...(await judgePart(session, law, part, examine).catch(asUnknown)) });
    return parts;
  });

  async function firstBroken(names: string[]): Promise<string | undefined> {
    for (const law of laws.filter(({ name }) => names.includes(name))) {
      const faults = (await partsOf(law)).flatMap(({ verdict }) => verdict.faults);
      if (faults.every(({ explainedBy }) => explainedBy)) continue;
      blamed.add(law);
      return law.name;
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
    const kept: Fault[] = [];
    let explainer: string | undefined;
    for (const fault of verdict.faults) {
      const other = await explainerOf(fault, traffic);
      if (other) explainer = other;
      else kept.push(fault);
    }
    if (kept.length > 0) return { ...verdict, faults: kept };
    explainer ??= await firstBroken(verdict.blockedBy?.filter((name) => name !== law.name) ?? []);
    return explainer ? skipped(untilFixed(explainer)) : verdict;
  }

  const toReport = new Set(own);
  for (const law of toReport) {
    const parts: Judgement['parts'] = [];
    for (const part of await partsOf(law)) parts.push({ ...part, verdict: await withBlame(law, part) });
    // A search, or a check past accepted findings, holds judgements back until its round is over.
    for (const { part, verdict } of parts) {
      session.judging = part;
      for (const fault of verdict.faults) session.onFault?.(fault, true);
    }
    yield { law, session, parts, verdict: combine(parts.map(({ verdict }) => verdict)) };
    // What excused this law may not show in the shard that owns the law at fault, so this one reports that too.
    const hasNoise = session.noise.disagreements.length > 0;
    for (const other of laws)
      if (blamed.has(other) || (hasNoise && other.name === 'deterministic')) toReport.add(other);
  }
  await session.runner.idle();
}

/** A set-up error, such as a stage that cannot start, must not stop the other laws and stages from being judged. */
function asUnknown(error: unknown): Examined {
  if (!(error instanceof SetupError)) throw error;
  return { verdict: unknown(error.message), isError: true };
}
