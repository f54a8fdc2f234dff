import type { Fault } from '../../checks/fault.ts';
import type { JsonMessage, Message } from '../../json/message.ts';
import type { Script } from '../../script/script.ts';
import { type Comparison, comparing } from '../comparison.ts';
import type { Lab } from '../lab.ts';
import { orderFaults } from '../order-dependence.ts';
import { investigate } from '../shrink.ts';

/** Whether messages that share a cache or a request get what each gets alone. */
export async function faultsOfSharing(
  lab: Lab,
  valid: JsonMessage[],
  messages: Message[],
  wording: Pick<Comparison, 'law' | 'summary' | 'cause'>,
  together: (messages: Message[]) => Script | Promise<Script>,
): Promise<Fault[]> {
  if (lab.contract.stateful || lab.contract.kind === 'aggregate') return [];
  const experiment = comparing(lab, {
    ...wording,
    kind: 'wrong-result',
    labels: ['alone', 'together'],
    scripts: async (some) => [some.map((message) => lab.batch([message])), [await together(some)]],
  });
  const faults = await investigate(lab, experiment, messages);
  const isOfOrder = faults.length > 0 && (await orderFaults(lab, valid)).length > 0;
  return faults.map((fault) => (isOfOrder ? { ...fault, sameAs: 'message-order' } : fault));
}
