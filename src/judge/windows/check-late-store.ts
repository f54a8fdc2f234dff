import type { Aggregation } from '../../contract/aggregates/aggregation.ts';
import type { Finding } from '../../core/finding.ts';
import { eventsOf, type History } from '../../core/script/history.ts';
import { holdsOriginal, takeRecord } from '../pairing/original.ts';
import { CAUSES } from './causes.ts';
import type { Counted, Ledger } from './ledger.ts';

/**
 * Checks the error store against the events that came too late. One that is too late for only some of its windows may
 * be stored or not.
 */
export function checkLateStore(
  history: History,
  { events }: Ledger,
  { tooLate }: Aggregation,
  isOpen = false,
): Finding[] {
  const records = new Set(eventsOf(history, 'stored'));
  const take = ({ message }: Counted): boolean => takeRecord(records, message);
  const storable = tooLate === 'store' ? events.filter(({ droppedFrom }) => droppedFrom.length > 0) : [];
  const unstored = storable.filter((event) => event.countedIn === 0 && !take(event) && !isOpen);
  for (const event of storable) if (event.countedIn > 0) take(event);

  const surplus = [...records].flatMap((record) => {
    const event = events.find(({ message }) => holdsOriginal(record, message));
    if (!event) return [];
    if (storable.includes(event))
      return [about(event, 'stored-twice', 'An event that came too late was stored more than once.')];
    if (event.droppedFrom.length > 0)
      return [
        about(
          event,
          'stored',
          'An event went to the error store, though the contract drops what comes too late.',
          CAUSES.stores,
        ),
      ];
    const cause = event.isBehind ? CAUSES.dropsEarly : undefined;
    return [about(event, 'stored', 'An event went to the error store, though it was not too late.', cause)];
  });
  return [
    ...surplus,
    ...unstored.map((event) =>
      about(event, 'unstored', 'An event that came too late is not in the error store.'),
    ),
  ];
}

function about({ message, isLate }: Counted, kind: string, summary: string, cause?: string): Finding {
  const law = isLate ? 'late-data' : 'windows';
  return { law, kind, summary, facts: [['event', message.bytes.toString()]], cause, suspects: [message] };
}
