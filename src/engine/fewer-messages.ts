// Every message goes through the baseline. Where sending them all again and again would cost too much, later runs get
// those that matter most, and the report says so.

import { traitsOf } from '../contract/ports/wiring.ts';
import type { JsonMessage, Message } from '../core/message.ts';
import { msPerMessageIn } from '../core/script/history.ts';
import { baselineOf } from './baseline/baseline.ts';
import type { Law } from './law.ts';
import { spread } from './sample.ts';
import type { Session } from './session.ts';
import type { Traffic } from './traffic.ts';

const MOST = { onBroker: 150, ifSlow: 100, examples: 30, longest: 5 };
/** A slow stage takes so long both for each message and for all of them. */
const SLOW = { messageMs: 20, runMs: 10_000 };
const CHOSEN = 'one for each hazard, the longest, some examples, and a spread of the rest';

/** The traffic for a law. Only the laws that plan runs of their own send the messages again. */
export async function trafficFor(session: Session, law: Law, traffic: Traffic): Promise<Traffic> {
  const valid = law.earlyRuns ? await fewerIfSlow(session, traffic.valid) : traffic.valid;
  return valid === traffic.valid ? traffic : { ...traffic, valid };
}

/** Messages that a user has listed, with no generated one among them, are never left out. */
export async function fewerIfSlow(session: Session, valid: JsonMessage[]): Promise<JsonMessage[]> {
  const { contract, subject, runner } = session;
  if (valid.length <= 2 * MOST.ifSlow || contract.aggregation || !valid.some(({ generated }) => generated))
    return valid;
  return session.remember('fewer if slow', valid, async () => {
    const { clean, faults, history } = await baselineOf(session, valid);
    const messageMs = msPerMessageIn(history);
    if (messageMs < SLOW.messageMs || messageMs * clean.length < SLOW.runMs) return valid;
    // Other laws must know of a fault that takes several messages, or that every message shows.
    const isEverywhere = faults.length > 0 && clean.length === valid.length;
    if (isEverywhere || faults.some(({ input }) => input.length > 1)) return valid;
    const chosen = mostTelling(clean, MOST.ifSlow);
    if ((await baselineOf(session, chosen)).faults.length > 0) return valid;
    runner.caveats.add(
      `"${subject.name}" takes about ${Math.round(messageMs)} ms a message. All ${valid.length} messages were sent once and their outputs judged, but the laws that send them again left out ${valid.length - chosen.length}. They kept ${CHOSEN}.`,
    );
    return chosen;
  });
}

/**
 * The messages for an arrangement beyond the second run and the run in reverse. On a broker each message costs round
 * trips, however fast the stage is.
 */
export function forExtraPass({ subject, runner }: Session, messages: Message[]): Message[] {
  const isOnBroker = subject.stages.some(({ wiring }) => traitsOf(wiring.input)?.broker);
  if (!isOnBroker || messages.length <= 2 * MOST.onBroker) return messages;
  runner.caveats.add(
    `"${subject.name}" is on a broker, so only about ${MOST.onBroker} of its messages were also sent scattered or longest first: ${CHOSEN}.`,
  );
  return mostTelling(messages, MOST.onBroker);
}

/** About `count` of the messages, in their own order. */
function mostTelling<T extends Message>(messages: T[], count: number): T[] {
  const examples = messages.filter(({ generated }) => !generated);
  const kept = new Set([
    // The first message of each hazard is the one that has no other.
    ...new Map(messages.toReversed().map((message) => [message.hazard, message])).values(),
    ...messages.toSorted((a, b) => b.bytes.length - a.bytes.length).slice(0, MOST.longest),
    ...spread(examples, MOST.examples),
  ]);
  const others = messages.filter((message) => !kept.has(message));
  for (const message of spread(others, Math.max(0, count - kept.size))) kept.add(message);
  return messages.filter((message) => kept.has(message));
}
