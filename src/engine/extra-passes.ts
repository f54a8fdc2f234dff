// On a broker each message costs round trips. So all the messages go through the baseline, a second run and a run in
// reverse, and any further arrangement gets only those that matter most. The transport decides this, never the clock.

import { traitsOf } from '../contract/ports/wiring.ts';
import type { Message } from '../core/message.ts';
import { spread } from './sample.ts';
import type { Session } from './session.ts';

const MOST = { messages: 150, examples: 30, longest: 5 };

/** The messages for one more arrangement, in their own order. The report says if any are left out. */
export function forExtraPass({ subject, runner }: Session, messages: Message[]): Message[] {
  const isOnBroker = subject.stages.some(({ wiring }) => traitsOf(wiring.input)?.broker);
  if (!isOnBroker || messages.length <= 2 * MOST.messages) return messages;
  runner.caveats.add(
    `"${subject.name}" is on a broker, so only about ${MOST.messages} of its messages were also sent scattered or longest first: some examples, the longest, and one for each hazard. The rest went through the other runs.`,
  );
  const examples = messages.filter(({ generated }) => !generated);
  const kept = new Set([
    ...new Map(messages.map((message) => [message.hazard, message])).values(),
    ...messages.toSorted((a, b) => b.bytes.length - a.bytes.length).slice(0, MOST.longest),
    ...spread(examples, MOST.examples),
  ]);
  const others = messages.filter((message) => !kept.has(message));
  for (const message of spread(others, Math.max(0, MOST.messages - kept.size))) kept.add(message);
  return messages.filter((message) => kept.has(message));
}
