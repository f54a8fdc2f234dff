// Where Beam's Python runner departs from the model. A test pins each, so that none outlives its reason.
import { messageFromValue } from '../../src/core/message.ts';
import { audit } from '../../src/judge/windows/audit.ts';
import { ledgerOf } from '../../src/judge/windows/ledger.ts';

/** Why the runner would go wrong from the last of these messages on, if it would. */
export function departureAt(contract, messages) {
  const { window, triggers } = contract.aggregation;
  const at = messages.length - 1;
  const { windows, events } = ledgerOf(contract, messages);
  const event = events.at(-1);
  if (event?.at !== at) return undefined;
  // It throws on an event that falls between hopping windows.
  if (event.countedIn + event.droppedFrom.length === 0) return 'is in no window';
  if (window.shape !== 'session' || event.countedIn === 0) return undefined;
  const sessions = [...windows.values()].filter(({ key }) => key[0] === event.key[0]);
  const joined = sessions.find((each) => each.events.includes(event));
  // It never forgets a session, so it merges with one that has closed.
  const meets = ({ start, end }) => start < event.time + window.gap && event.time < end;
  if (sessions.some((each) => each.mergedAt === Infinity && each.closedAt < at && meets(each)))
    return 'meets a closed session';
  // Its AfterWatermark stays late when a session that has fired grows to end past the watermark. Java's starts over.
  const isAfterWatermark = triggers.onTime && (triggers.early !== undefined || triggers.late !== 1);
  if (isAfterWatermark && joined.dueAt >= at && joined.parents.some(({ dueAt }) => dueAt < at))
    return 'revives a session';
  return undefined;
}

/** It never closes a window, so events that are short of a count trigger have no last pane. */
export function isClosingPane({ kind, window, dueSince }, { aggregation }) {
  const { onTime, late } = aggregation.triggers;
  if ((kind !== 'missing' && kind !== 'overdue') || dueSince !== window.closedAt) return false;
  return late > 1 && (!onTime || window.events.at(-1).at > window.dueAt);
}

/** It labels a pane by its output watermark, which it holds back, so it may call one with a late event early. */
export function relabelled(run) {
  const { ledger, panes } = audit(run.history, run.contract);
  const isLate = (window, { after }) => window?.events.some(({ at }) => window.dueAt < at && at < after);
  const wrong = new Set(
    [...panes.byWindow].flatMap(([name, all]) =>
      all
        .filter((pane) => pane.timing === 'early' && isLate(ledger.windows.get(name), pane))
        .map(({ message }) => message),
    ),
  );
  const events = run.history.events.map((event) =>
    wrong.has(event.message)
      ? { ...event, message: messageFromValue({ ...event.message.value, timing: 'LATE' }) }
      : event,
  );
  return { ...run, history: { ...run.history, events }, relabelled: wrong.size };
}
