import type { Contract } from '../../contract/contract.ts';
import { type Meeting, Meetings } from '../../contract/inputs/meetings.ts';
import type { Message } from '../../core/message.ts';
import { eventsOf, type History, perHistory, type Supplied } from '../../core/script/history.ts';

/** What each main message of a run had to meet. Empty for a contract with no named input. */
export const meetingsIn = perHistory(
  (history: History, contract: Contract): ReadonlyMap<Message, Meeting> => {
    const met = new Map<Message, Meeting>();
    if (contract.inputs.size === 0) return met;
    const [soFar, atEnd] = [new Meetings(contract), new Meetings(contract)];
    const add = (meetings: Meetings, { input, message, envelope, mayRace }: Supplied): unknown =>
      meetings.add(input, message, envelope?.key, mayRace);
    for (const event of eventsOf(history, 'supplied')) add(atEnd, event);
    for (const event of history.events) {
      if (event.type === 'supplied') add(soFar, event);
      if (event.type !== 'sent') continue;
      const [now, before] = [soFar.of(event.message, atEnd), met.get(event.message)];
      // The same message was sent twice, and nothing tells which time an output comes from.
      const isAlike = Object.entries({ ...before?.partners, ...now.partners }).every(
        ([name]) => before?.partners?.[name] === now.partners?.[name],
      );
      met.set(event.message, !before || isAlike ? now : { isOwed: before.isOwed && now.isOwed });
    }
    return met;
  },
);
