import type { History } from '../../../core/script/history.ts';
import type { Windowed } from '../../../judge/windows/arrival.ts';
import { ledgerOf, type Window } from '../../../judge/windows/ledger.ts';
import { panesOf, streamOf } from '../../../judge/windows/pane.ts';

const MOST_STEPS = 50_000_000;

/** An audit compares each pane with all the events of its window, which is too slow if a window has very many of both. */
export function isTooCostly(history: History, contract: Windowed): boolean {
  if (contract.aggregation.triggers.early === undefined) return false;
  const { byWindow } = panesOf(history, contract);
  const sizes = new Map<Window, number>();
  let steps = 0;
  for (const [name, window] of ledgerOf(contract, streamOf(history)).windows) {
    const size = window.parents.reduce((sum, parent) => sum + (sizes.get(parent) ?? 0), window.events.length);
    sizes.set(window, size);
    steps += size * (byWindow.get(name)?.length ?? 0);
  }
  return steps > MOST_STEPS;
}
