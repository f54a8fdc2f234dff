import { hasPerson } from '../../contract/person.ts';
import type { History } from '../../core/script/history.ts';
import { waiverFor } from '../applicability.ts';
import { baselineOf } from '../baseline/baseline.ts';
import { trafficFor } from '../fewer-messages.ts';
import { judgePart, suppliedTo } from '../judge-law.ts';
import type { Law, Part } from '../law.ts';
import type { Session } from '../session.ts';
import type { EarlyRun } from './early-runs.ts';

/** Asks each law that will be judged which scripts it will want, and starts them all. */
export async function planEarlyRuns(session: Session, laws: Law[]): Promise<void> {
  const { subject, contract } = session;
  if (hasPerson(subject) || contract.kind === 'aggregate') return;
  const runs: EarlyRun[] = [];
  let baseline: History | undefined;
  for (const law of laws) {
    const parts = law.earlyRuns ? await partsToJudge(session, law) : [];
    const supplied = parts[0] && (await suppliedTo(session, parts[0])).traffic;
    if (!supplied?.valid.length) continue;
    const traffic = await trafficFor(session, law, supplied);
    const { usable, history } = await baselineOf(session, traffic.valid);
    if (usable.length === 0) return;
    baseline = history;
    runs.push(...((await law.earlyRuns?.(session, traffic, parts)) ?? []));
  }
  if (baseline) await session.runEarly(runs, baseline);
}

async function partsToJudge(session: Session, law: Law): Promise<Part[]> {
  const parts: Part[] = [];
  for (const part of law.parts.filter((each) => !waiverFor(session.contract, law, each)))
    await judgePart(session, law, part, async () => {
      parts.push(part);
      return { verdict: { cases: 0, faults: [] } };
    });
  return parts;
}
