import type { History } from '../../core/script/history.ts';
import type { Windowed } from './arrival.ts';
import { type Audit, audit, auditPanes, type Discrepancy } from './audit.ts';
import { type Ledger, ledgerOf, type Window } from './ledger.ts';
import { PaneReader, streamOf } from './pane.ts';

/** The panes that became due within the first `sent` messages, and have not come. */
export function overdue(
  history: History,
  contract: Windowed,
  sent = Infinity,
  byCount = false,
): Discrepancy[] {
  return owedIn(audit(history, contract, { isOpen: true, byCount }), sent) ?? [];
}

/**
 * The overdue panes. `undefined` if the stage has already gone wrong: they may never come, and there is a fault to
 * report anyway.
 */
function owedIn({ discrepancies, strays, panes }: Audit, sent: number): Discrepancy[] | undefined {
  if (strays.length + panes.unreadable.length > 0 || discrepancies.some(({ kind }) => kind !== 'missing'))
    return undefined;
  return discrepancies.filter(({ dueSince = Infinity }) => dueSince < sent);
}

/** Counts what is `overdue` in a growing history. Until more is sent, it audits only the windows that get a pane. */
export function overdueCounter(
  history: History,
  contract: Windowed,
  sent = Infinity,
  byCount = false,
): () => number {
  // A session depends on those that it took in, so it cannot be audited alone.
  if (contract.aggregation.window.shape === 'session')
    return () => overdue(history, contract, sent, byCount).length;
  let state: { ledger: Ledger; reader: PaneReader; owed: Set<Window>; read: number } | undefined;
  return () => {
    const { events } = history;
    if (state && events.slice(state.read).some(({ type }) => type === 'sent')) state = undefined;
    const isNew = !state;
    if (!state) {
      const stream = streamOf(history);
      state = {
        ledger: ledgerOf(contract, stream),
        reader: new PaneReader(contract, stream),
        owed: new Set(),
        read: 0,
      };
    }
    const { ledger, reader, owed } = state;
    const names = events.slice(state.read).flatMap((event) => reader.read(event) ?? []);
    state.read = events.length;
    const touched = <T>(all: Map<string, T>): Map<string, T> =>
      isNew ? all : new Map(names.filter((name) => all.has(name)).map((name) => [name, all.get(name) as T]));
    const windows = touched(ledger.windows);
    const panes = { ...reader.panes, byWindow: touched(reader.panes.byWindow) };
    const found = owedIn(
      auditPanes({ ...ledger, windows }, panes, contract, { isOpen: true, byCount }),
      sent,
    );
    if (!found) {
      state = undefined;
      return 0;
    }
    for (const window of windows.values()) owed.delete(window);
    for (const { window } of found) owed.add(window);
    return owed.size;
  };
}
