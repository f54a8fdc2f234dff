// A law reports one fault of each kind, and a crash ends a run, so an accepted fault could hide a new one. The laws
// are therefore judged in rounds. The first sets nothing aside. Each later one leaves out the messages that set off
// the accepted faults seen so far, and the fields that those faults always damage.

import type { Contract, Waiver } from '../../contract/contract.ts';
import { knownLaws } from '../../contract/promises/known-laws.ts';
import type { Subject } from '../../contract/subject.ts';
import type { Fault } from '../../core/fault.ts';
import { faultKey } from '../../core/finding.ts';
import { parsePointer } from '../../core/json/pointer.ts';
import { combine, skipped, untilFixed, type Verdict } from '../../core/verdict.ts';
import { checkLaws, type Judgement } from '../check-laws.ts';
import type { Examiner } from '../judge-law.ts';
import type { Law, Part } from '../law.ts';
import type { Session } from '../session.ts';
import { meets, waiverAgainst } from '../triggers/conditions.ts';
import { type Accepted, standsFor, triggerOf, withAccepted } from './accepted.ts';

export interface CheckPastAccepted {
  subject: Subject;
  laws: Law[];
  accepted: Accepted[];
  /** Accept each new fault too. */
  isRecording?: boolean;
  sessionFor(subject: Subject): Session;
  examine?: Examiner;
}

export interface CheckedPastAccepted {
  /** They hold only the faults that are not accepted. */
  judgements: Judgement[];
  accepted: Accepted[];
  /** Those of `accepted` that showed. */
  seen: Set<Accepted>;
}

const NOTHING_BEHIND = 'its finding is accepted, and a new fault could hide behind it';

export async function checkPastAccepted(check: CheckPastAccepted): Promise<CheckedPastAccepted> {
  const { subject, laws, isRecording, examine } = check;
  const { contract } = subject;
  let { accepted } = check;
  const seen = new Set<Accepted>();
  const newFaults = new Map<Part, Map<string, Fault>>();

  function sort(law: Law, part: Part, fault: Fault): void {
    const sighting = { law: law.name, part: law.parts.length > 1 ? part.title : undefined, fault };
    const find = (): Accepted | undefined => accepted.find((each) => standsFor(each, sighting, contract));
    if (isRecording && !find()) accepted = withAccepted(accepted, sighting, contract);
    const entry = find();
    const ofPart = newFaults.get(part) ?? new Map<string, Fault>();
    if (entry) seen.add(entry);
    else if (!ofPart.has(faultKey(fault))) newFaults.set(part, ofPart.set(faultKey(fault), fault));
  }

  const avoidable = (): Accepted[] => [...seen].filter((entry) => triggerOf(entry) ?? waiverFor(entry));
  let session = sessionAvoiding([], check);
  let first: Judgement[] | undefined;
  let round: Judgement[];
  for (let pending = laws; ; ) {
    const avoided = avoidable();
    round = [];
    for await (const judgement of checkLaws(session, pending, examine)) round.push(judgement);
    first ??= round;
    for (const { law, parts } of round)
      for (const { part, verdict } of parts)
        for (const fault of verdict.faults)
          if (pending === laws || !fault.explainedBy) sort(law, part, fault);
    const lately = avoidable().filter((entry) => !avoided.includes(entry));
    if (lately.length > 0) {
      session = sessionAvoiding(avoidable(), check);
      // The other laws wait for the last round, unless they may take the blame for what these find.
      const affected = round
        .filter(
          ({ law, verdict }) =>
            lately.some((entry) => entry.law === law.name) || (law.explains && verdict.faults.length > 0),
        )
        .map(({ law }) => law);
      pending = affected.length < laws.length ? affected : laws;
    } else if (pending !== laws) pending = laws;
    else break;
  }

  const hasNewFault = ({ parts }: Law): boolean => parts.some((part) => newFaults.has(part));
  const blockers = laws.filter((law) => !hasNewFault(law)).map(({ name }) => name);
  const judgements = round.map(({ law, parts: judged }, index): Judgement => {
    const parts = judged.map((each, at) => ({
      ...each,
      // What was generated is told of the contract as it is written.
      coverage: first[index]?.parts[at]?.coverage,
      verdict: settled(each.verdict, [...(newFaults.get(each.part)?.values() ?? [])], blockers),
    }));
    return { law, session, parts, verdict: combine(parts.map(({ verdict }) => verdict)) };
  });
  return { judgements, accepted, seen };
}

/** A law holds only if the last round found nothing, accepted or not. */
function settled(last: Verdict, faults: Fault[], blockers: string[]): Verdict {
  if (faults.length > 0 || last.unknown !== undefined) return { ...last, faults };
  if (last.faults.length > 0) return skipped(NOTHING_BEHIND);
  const blocker = blockers.find((name) => last.skipped === untilFixed(name));
  return blocker ? skipped(`it cannot be judged until the accepted fault under ${blocker} is fixed`) : last;
}

function waiverFor({ law, at, when }: Accepted): Waiver | undefined {
  const reason = 'accepted';
  if (when === 'various') return undefined;
  // The generator then makes other messages in place of those that would be left out.
  if (when) return !when.at && waiverAgainst(when) === when.is ? { name: when.is, reason } : undefined;
  const isWaivable = knownLaws().some(({ name, isWaivableAtPointer }) => name === law && isWaivableAtPointer);
  return at && isWaivable ? { name: law, at: parsePointer(at), reason } : undefined;
}

function sessionAvoiding(entries: Accepted[], { subject, sessionFor }: CheckPastAccepted): Session {
  const waivers = entries.flatMap((entry) => waiverFor(entry) ?? []);
  const waiving = <T extends { contract: Contract }>(holder: T): T => ({
    ...holder,
    contract: { ...holder.contract, waivers: [...holder.contract.waivers, ...waivers] },
  });
  const session = sessionFor(
    waivers.length > 0 ? { ...waiving(subject), stages: subject.stages.map(waiving) } : subject,
  );
  const triggers = entries.flatMap((entry) => triggerOf(entry) ?? []);
  session.triggerSearch = 'thorough';
  session.avoids = (message) => triggers.some((trigger) => meets(subject.contract, message, trigger));
  return session;
}
