import type { Fault } from '../../core/fault.ts';
import type { JsonMessage, Message } from '../../core/message.ts';
import type { Script } from '../../core/script/script.ts';
import { type Comparison, comparing } from '../../engine/comparison.ts';
import type { Session } from '../../engine/session.ts';
import { investigate } from '../../engine/shrinking/shrink.ts';
import { orderFaults } from '../messages/order-dependence.ts';

/** Checks that messages which share a cache or a request get the same result as each gets alone. */
export async function faultsOfSharing(
  session: Session,
  valid: JsonMessage[],
  messages: Message[],
  wording: Pick<Comparison, 'law' | 'summary' | 'cause'>,
  together: (messages: Message[]) => Script | Promise<Script>,
): Promise<Fault[]> {
  if (session.contract.stateful || session.contract.kind === 'aggregate') return [];
  const experiment = comparing(session, {
    ...wording,
    kind: 'wrong-result',
    labels: ['alone', 'together'],
    scripts: async (some) => [some.map((message) => session.batch([message])), [await together(some)]],
  });
  const faults = await investigate(session, experiment, messages);
  const isOfOrder = faults.length > 0 && (await orderFaults(session, valid)).length > 0;
  return faults.map((fault) => (isOfOrder ? { ...fault, sameAs: 'message-order' } : fault));
}
