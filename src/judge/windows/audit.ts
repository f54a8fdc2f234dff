import type { Aggregation } from '../../contract/aggregates/aggregation.ts';
import type { Json } from '../../core/json/value.ts';
import type { History } from '../../core/script/history.ts';
import type { Windowed } from './arrival.ts';
import { Combiner } from './combiner.ts';
import {
  afterPane,
  type CouldKnow,
  contentOf,
  dueSince,
  fewest,
  firstReadings,
  onTimeCut,
  type Reading,
  uncovered,
} from './firing.ts';
import { type Counted, type Ledger, ledgerOf, type Window } from './ledger.ts';
import { type Pane, type Panes, panesOf, streamOf } from './pane.ts';

/** A pane that no reading allows, or one that is due and has not come. */
export interface Discrepancy {
  kind: 'wrong' | 'mislabelled' | 'premature' | 'repeated' | 'unmerged' | 'missing';
  window: Window;
  pane?: Pane;
  /** The events that the next pane should have covered. `expected` is their result, where that is known. */
  content: Counted[];
  expected?: Json;
  /** For a missing pane: the position in the input at which it became due. */
  dueSince?: number;
}

export interface Audit {
  ledger: Ledger;
  panes: Panes;
  discrepancies: Discrepancy[];
  /** Panes for windows that hold no event. */
  strays: Pane[];
}

export interface Moment {
  /** The input has not ended, so nothing can follow from its end. */
  isOpen?: boolean;
  /** Also count a pane as missing when only a count trigger calls for it. */
  byCount?: boolean;
}

/** Compares the panes of a run with the windows that its input should make. */
export function audit(history: History, contract: Windowed, moment: Moment = {}): Audit {
  return auditPanes(ledgerOf(contract, streamOf(history)), panesOf(history, contract), contract, moment);
}

export function auditPanes(
  ledger: Ledger,
  panes: Panes,
  { aggregation }: Windowed,
  { isOpen = false, byCount = false }: Moment,
): Audit {
  const { endAt, windows } = ledger;
  const sees: CouldKnow = (at, { after }) => at < after || (after === endAt && !isOpen);
  const leftBy = new Map<Window, Counted[][]>();
  const discrepancies: Discrepancy[] = [];

  for (const [name, window] of ledger.doubt ? [] : windows) {
    const inherited = window.parents.map((parent) => leftBy.get(parent));
    for (const parent of window.parents) leftBy.delete(parent);
    // Once a session is wrong, the right content of the sessions that merge it is unknown.
    if (!inherited.every((each) => each !== undefined)) continue;
    const outcome = follow(
      window,
      firstReadings(inherited),
      panes.byWindow.get(name) ?? [],
      aggregation,
      sees,
    );
    if (!Array.isArray(outcome)) {
      discrepancies.push(outcome);
      continue;
    }
    const since = outcome.map((reading) => dueSince(window, reading, aggregation, byCount));
    const paid = outcome.filter((_, index) => (since[index] as number) > endAt - Number(isOpen));
    const latest = Math.max(...since);
    if (paid.length === 0)
      discrepancies.push({
        ...nextPane('missing', window, outcome[since.indexOf(latest)] as Reading, aggregation),
        dueSince: latest,
      });
    else if (window.mergedAt < Infinity)
      leftBy.set(
        window,
        fewest(
          distinct(paid.map((reading) => uncovered(window, reading))),
          aggregation,
          ({ length }) => length,
        ),
      );
  }
  // With no event at all, the one window that there is may still be reported, as `wc -l` prints 0.
  const isBare = aggregation.window.shape === 'global' && aggregation.key.length === 0;
  const strays = [...panes.byWindow]
    .flatMap(([name, each]) => (windows.has(name) || ledger.doubt ? [] : each))
    .filter(({ result }) => !(isBare && new Combiner(aggregation, []).fits(result)));
  return { ledger, panes, discrepancies, strays };
}

function distinct(lists: Counted[][]): Counted[][] {
  return lists.length < 2
    ? lists
    : [...new Map(lists.map((list) => [list.map(({ at }) => at).join(), list])).values()];
}

function follow(
  window: Window,
  first: Reading[],
  panes: Pane[],
  aggregation: Aggregation,
  sees: CouldKnow,
): Reading[] | Discrepancy {
  let readings = first;
  for (const [index, pane] of panes.entries()) {
    const allows = (each: Pane, how = aggregation, sight = sees): Reading[] =>
      afterPane(window, readings, each, how, sight);
    const next = allows(pane);
    if (next.length > 0) {
      readings = next;
      continue;
    }
    const furthest = readings.reduce((a, b) => (b.cut > a.cut ? b : a));
    const eager = { ...aggregation, triggers: { early: 1, onTime: true, late: 1 } };
    const bare = { ...pane, timing: undefined };
    const isTooSoon =
      allows(pane, aggregation, () => true).length > 0 ||
      (index < panes.length - 1 && allows(bare, eager).length > 0);
    const kind =
      allows(bare).length > 0
        ? 'mislabelled'
        : index > 0 && uncovered(window, furthest).length === 0
          ? 'repeated'
          : window.mergedAt < window.dueAt && aggregation.triggers.early === undefined
            ? 'unmerged'
            : isTooSoon
              ? 'premature'
              : 'wrong';
    return { ...nextPane(kind, window, furthest, aggregation), pane };
  }
  return readings;
}

function nextPane(
  kind: Discrepancy['kind'],
  window: Window,
  reading: Reading,
  aggregation: Aggregation,
): Discrepancy {
  const { onTime, late } = aggregation.triggers;
  const timely = onTimeCut(window);
  const upTo =
    onTime && reading.cut < timely ? timely : Math.max(timely + 1, reading.cut + (late ?? Infinity));
  const content = contentOf(window, reading, upTo, aggregation);
  return { kind, window, content, expected: new Combiner(aggregation, content).result };
}
