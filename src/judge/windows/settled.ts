import { hasOnePane, hasRows } from '../../contract/aggregates/aggregation.ts';
import type { Contract } from '../../contract/contract.ts';
import { outside } from '../../core/json/places.ts';
import { withValueAt } from '../../core/json/pointer.ts';
import { type Message, messageFromValue } from '../../core/message.ts';
import type { Event, History } from '../../core/script/history.ts';
import { isWindowed } from './arrival.ts';
import { audit } from './audit.ts';
import { Combiner } from './combiner.ts';
import { endsClosed } from './ending.ts';
import { membersOf, type Window } from './ledger.ts';
import type { Pane } from './pane.ts';

/**
 * A run with one output for each window, so that it can be compared with another. Where count triggers fire, a sound
 * stage may cut the same events into other panes each time.
 */
export function settled(history: History, contract: Contract): History {
  if (!isWindowed(contract) || hasOnePane(contract.aggregation) || hasRows(contract.aggregation))
    return history;
  const { aggregation } = contract;
  const { combine, discards, pane: shape } = aggregation;
  const { ledger, panes, discrepancies } = audit(history, contract);
  const isClosed = endsClosed(contract);
  const faulty = new Set(
    discrepancies.filter(({ dueSince }) => isClosed || dueSince !== ledger.endAt).map(({ window }) => window),
  );
  const summaryOf = (window: Window, { message, result, key }: Pane): Message => {
    const right = combine && !ledger.doubt ? new Combiner(aggregation, membersOf(window)).result : undefined;
    // Without a `combine`, only a last pane that covers all the events can be compared.
    const whole =
      right ?? (discards || !(isClosed || window.closedAt < ledger.endAt) ? null : result) ?? null;
    const rest = outside(message.value ?? null, shape.timing ? [shape.timing] : []) ?? null;
    if (shape.result?.length) return messageFromValue(withValueAt(rest, shape.result, whole));
    return messageFromValue(whole === result ? rest : [key, `${window.start} ${window.end}`, whole]);
  };
  const replaced = new Map<Message, Message | undefined>();
  for (const [name, window] of ledger.windows) {
    const own = faulty.has(window) ? [] : (panes.byWindow.get(name) ?? []);
    for (const { message } of own) replaced.set(message, undefined);
    const last = own.at(-1);
    // A window that is not yet due may or may not have had an early pane.
    const isOwed =
      isClosed || (aggregation.triggers.onTime && window.bornAt < window.dueAt && aggregation.watermark);
    if (last && isOwed && window.mergedAt === Infinity) replaced.set(last.message, summaryOf(window, last));
  }
  const events = history.events.flatMap((event): Event[] => {
    if (event.type !== 'received' || !replaced.has(event.message)) return [event];
    const message = replaced.get(event.message);
    return message ? [{ ...event, message }] : [];
  });
  return { ...history, events };
}
