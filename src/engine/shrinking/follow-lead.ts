import { hasPerson } from '../../contract/person.ts';
import { type Finding, isSameFailure } from '../../core/finding.ts';
import type { Message } from '../../core/message.ts';
import { wasHalted } from '../../core/script/history.ts';
import type { Session } from '../session.ts';
import type { Evidence, Experiment } from './shrink.ts';
import { shrinkList } from './shrink-list.ts';

/**
 * Enough to find two messages among thousands. A count and not a time, so that a slow machine reports the same
 * difference.
 */
const MOST_TRIES = 64;
const FEW_ENOUGH_TO_CONFIRM = 2;

/**
 * A lead is a finding that rests on a guessed pairing of inputs and outputs. This finds what is really wrong, by
 * looking for the fewest messages that break the same law in any way. The finding stays a lead if that takes
 * more than two.
 */
export async function followLead(
  session: Session,
  experiment: Experiment,
  seen: Evidence,
): Promise<Evidence> {
  const lead = seen.finding;
  if (!lead.isLead || seen.isFollowed || hasPerson(session.subject)) return seen;
  let best = seen;
  let tries = 0;
  const shows = async (messages: Message[], isWanted: (finding: Finding) => boolean): Promise<boolean> => {
    if (tries++ >= MOST_TRIES) return false;
    const { findings, history } = await session.hurriedIf(wasHalted(seen.history), () =>
      experiment(messages),
    );
    const wanted = findings.filter(isWanted);
    const finding = wanted.find(({ isLead }) => !isLead) ?? wanted[0];
    if (finding) best = { messages, finding, history };
    return finding !== undefined;
  };

  // The guess is usually right. Looking for the same failure first keeps different leads from ending at one fault.
  const isSame = (finding: Finding): boolean => isSameFailure(finding, lead);
  const suspect = lead.suspects.find((each) => seen.messages.includes(each));
  if (suspect) await shows([suspect], isSame);
  while (best.messages.length > 1) {
    const { messages } = best;
    const half = messages.length >> 1;
    if (!(await shows(messages.slice(0, half), isSame)) && !(await shows(messages.slice(half), isSame)))
      break;
  }
  await shrinkList(best.messages, (messages) => shows(messages, ({ law }) => law === lead.law));
  const isLead = best.finding.isLead && best.messages.length > FEW_ENOUGH_TO_CONFIRM;
  return { ...best, finding: { ...best.finding, isLead }, isFollowed: true };
}
