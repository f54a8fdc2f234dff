import type { Subject } from '../contract/subject.ts';
import type { JsonMessage } from '../core/message.ts';
import { statusOf } from '../core/verdict.ts';
import { describeScope, mayStandFor } from '../engine/accepting/accepted.ts';
import { readAccepted, writeAccepted } from '../engine/accepting/accepted-file.ts';
import { checkPastAccepted } from '../engine/accepting/check-past-accepted.ts';
import { recordAccepted } from '../engine/accepting/record-accepted.ts';
import { checkLaws, type Judgement } from '../engine/check-laws.ts';
import type { Law } from '../engine/law.ts';
import type { Session } from '../engine/session.ts';
import type { AcceptedRecord } from '../report/accepted-text.ts';
import { hideInText } from '../report/hide-secrets.ts';

export type ReportedJudgement = Judgement & { accepted?: AcceptedRecord[] };

interface Check {
  root: string;
  isRecording: boolean;
  sessionFor(subject: Subject, seed: number, mutants?: JsonMessage[]): Session;
}

/** Judges laws as `check` does: past the project's accepted findings, which `isRecording` brings up to date. */
export function checkerWithAccepted({
  root,
  isRecording,
  sessionFor,
}: Check): (session: Session, laws: Law[], own?: Law[]) => AsyncGenerator<ReportedJudgement> {
  const all = readAccepted(root);
  return async function* (session, laws, own) {
    const { subject, mutants, runner } = session;
    const check = { subject, laws, accepted: all.get(subject.name) ?? [] };
    if (!isRecording && check.accepted.length === 0) {
      session.triggerSearch = 'rationed';
      return yield* checkLaws(session, laws, undefined, own);
    }
    const announcingNew = (each: Subject): Session => {
      const ofRound = sessionFor(each, runner.seed, mutants);
      ofRound.onFault = (fault, isShrunk) => {
        session.judging = ofRound.judging;
        if (!check.accepted.some((entry) => mayStandFor(entry, fault, isShrunk, subject.contract)))
          session.onFault?.(fault, isShrunk);
      };
      return ofRound;
    };
    const { judgements, accepted, seen } = isRecording
      ? await recordAccepted(check, runner.seed, sessionFor)
      : await checkPastAccepted({ ...check, sessionFor: announcingNew });
    const hide = (text: string): string => hideInText(text, subject.contract);
    if (isRecording) {
      const hidden = accepted.map((entry) => ({ ...entry, summary: hide(entry.summary) }));
      writeAccepted(root, all.set(subject.name, hidden));
    }
    for (const judgement of judgements) {
      const { law, verdict } = judgement;
      const unseen = statusOf(verdict) === 'held' ? 'unneeded' : 'unjudged';
      const records = accepted
        .filter((entry) => entry.law === law.name)
        .map(
          (entry): AcceptedRecord => ({
            stage: subject.name,
            law: law.name,
            summary: hide(entry.summary),
            scope: describeScope(entry),
            state: seen.has(entry) ? 'seen' : unseen,
          }),
        );
      yield { ...judgement, accepted: records };
    }
  };
}
