import type { Subject } from '../../contract/subject.ts';
import { statusOf } from '../../core/verdict.ts';
import type { Session } from '../session.ts';
import {
  type CheckedPastAccepted,
  type CheckPastAccepted,
  checkPastAccepted,
} from './check-past-accepted.ts';

const MOST_SEEDS = 4;

/**
 * Accepts today's faults, and tries further seeds until one shows nothing new. Findings that no longer show are
 * dropped, unless their law was not judged.
 */
export async function recordAccepted(
  check: Omit<CheckPastAccepted, 'sessionFor'>,
  seed: number,
  sessionFor: (subject: Subject, seed: number) => Session,
): Promise<CheckedPastAccepted> {
  const onSeed = (offset: number, accepted = check.accepted): Promise<CheckedPastAccepted> =>
    checkPastAccepted({
      ...check,
      accepted,
      isRecording: true,
      sessionFor: (subject) => sessionFor(subject, seed + offset),
    });
  const { judgements, seen, ...first } = await onSeed(0);
  let { accepted } = first;
  for (let offset = 1; offset < MOST_SEEDS && accepted.length > 0; offset++) {
    const next = await onSeed(offset, accepted);
    for (const entry of next.seen) seen.add(entry);
    if (next.accepted === accepted) break;
    accepted = next.accepted;
  }
  const held = judgements.filter(({ verdict }) => statusOf(verdict) === 'held').map(({ law }) => law.name);
  const seenLaws = [...seen].map(({ law }) => law);
  return {
    judgements,
    seen,
    accepted: accepted.filter((entry) => seen.has(entry) || ![...held, ...seenLaws].includes(entry.law)),
  };
}
