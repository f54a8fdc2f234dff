import type { Aggregation, Nanos, PaneShape } from '../../contract/aggregates/aggregation.ts';
import { same } from '../../core/json/differences.ts';
import { type Path, valueAt } from '../../core/json/pointer.ts';
import { canonical } from '../../core/json/stringify.ts';
import type { Json } from '../../core/json/value.ts';
import { Combiner } from './combiner.ts';
import { joinings, onTimeCut } from './firing.ts';
import { type Bounds, type Counted, inheritedBy, type Ledger, nameOf, type Window } from './ledger.ts';
import type { Pane, Timing } from './pane.ts';

/** A pane as a scenario writes it down. What it leaves out may be anything. */
export interface PaneRow {
  text: string;
  key: (Json | undefined)[];
  start?: Nanos;
  end?: Nanos;
  timing?: Timing;
  result?: Json;
  /** The entries of a top-N list, each with `item`, `score` or both. */
  entries?: Json[];
  /** Other places in the output. */
  fields: [Path, Json][];
}

/** Where the item and the score are in each entry of the stage's top-N list. */
export function entryPaths({ combine, pane }: Aggregation): Pick<PaneShape, 'item' | 'score'> {
  if (combine?.op !== 'top') return {};
  return pane.item || pane.score ? pane : combine.item ? { item: [] } : { score: [] };
}

export function isAbout(row: PaneRow, { key, start, end }: Bounds & { key: Json[] }): boolean {
  return (
    (row.start ?? start) === start &&
    (row.end ?? end) === end &&
    row.key.every((part, at) => part === undefined || canonical(part) === canonical(key[at] ?? null))
  );
}

/** Whether some pane of the window could have the row's result. */
export function isPossible(row: PaneRow, window: Window, aggregation: Aggregation): boolean {
  const expected = row.entries ?? row.result;
  return (
    expected === undefined || someCombiner(row, window, aggregation, (combiner) => combiner.fits(expected))
  );
}

/** The rows that no pane answers, and the panes that no row asks for. Only the panes of one window have an order. */
export function unanswered(
  rows: PaneRow[],
  panes: Pane[],
  { windows }: Ledger,
  aggregation: Aggregation,
): [PaneRow[], Pane[]] {
  const left = panes.map((pane) => ({ pane, name: nameOf(pane.key, pane) }));
  const missing = rows.filter((row) => {
    const about = left.filter(({ pane }) => isAbout(row, pane));
    const fitting = about.filter(({ pane, name }) => answers(pane, row, windows.get(name), aggregation));
    const next = fitting.find((each) => about.find(({ name }) => name === each.name) === each);
    // A row that could be about several windows cannot be held to a place among the panes of one.
    const isVague =
      new Set(panes.filter((pane) => isAbout(row, pane)).map((pane) => nameOf(pane.key, pane))).size > 1;
    const found = next ?? (isVague ? fitting[0] : undefined);
    return !found || left.splice(left.indexOf(found), 1).length === 0;
  });
  return [missing, left.map(({ pane }) => pane)];
}

/** Two results that are both right for the same events differ only in ties, rounding, or the order of a list. */
function answers(pane: Pane, row: PaneRow, window: Window | undefined, aggregation: Aggregation): boolean {
  if ((row.timing ?? pane.timing) !== pane.timing) return false;
  if (!row.fields.every(([path, value]) => same(value, valueAt(pane.message.value, path)))) return false;
  const expected = row.entries ?? row.result;
  const actual = row.entries ? entriesOf(pane, row, aggregation) : pane.result;
  if (expected === undefined || same(expected, actual)) return true;
  const isRightToo = (combiner: Combiner): boolean =>
    combiner.result !== undefined && combiner.fits(expected) && combiner.fits(actual);
  return window !== undefined && someCombiner(row, window, aggregation, isRightToo);
}

function partsOf({ entries = [] }: PaneRow): ('item' | 'score')[] {
  return (['item', 'score'] as const).filter((part) => valueAt(entries[0], [part]) !== undefined);
}

function entriesOf({ result }: Pane, row: PaneRow, aggregation: Aggregation): Json | undefined {
  const paths = entryPaths(aggregation);
  const entry = (each: Json): Json =>
    Object.fromEntries(partsOf(row).map((part) => [part, valueAt(each, paths[part] ?? []) ?? null]));
  return Array.isArray(result) ? result.map(entry) : undefined;
}

/** Whether `holds` is true of any run of events that a pane of the window may cover. */
function someCombiner(
  row: PaneRow,
  window: Window,
  given: Aggregation,
  holds: (combiner: Combiner) => boolean,
): boolean {
  const parts = Object.fromEntries(partsOf(row).map((part) => [part, [part]]));
  const aggregation = row.entries ? { ...given, pane: { key: [], ...parts } } : given;
  const { discards, triggers } = aggregation;
  const { events } = window;
  const inherited = inheritedBy(window);
  const mayBeEarly = triggers.early !== undefined && (row.timing ?? 'early') === 'early';
  const least = mayBeEarly ? 0 : onTimeCut(window);
  const from = (before: Counted[], first: number): boolean => {
    const combiner = new Combiner(aggregation, before);
    for (let cut = first; cut <= events.length; cut++) {
      if (cut > first) combiner.add(events[cut - 1] as Counted);
      if (cut >= least && holds(combiner)) return true;
    }
    return false;
  };
  if (!discards) return from(inherited, 0);
  const firsts = [...events.keys(), events.length].filter((at) => triggers.early || at === 0 || at >= least);
  return (
    leftovers(window, aggregation).some((before) => from(before, 0)) || firsts.some((at) => from([], at))
  );
}

/** The events that the discarding panes of a window's parent sessions may have left uncovered. */
function leftovers({ parents }: Window, aggregation: Aggregation): Counted[][] {
  const leftBy = (parent: Window): Counted[][] => {
    const mayHaveFired = aggregation.triggers.early !== undefined || parent.dueAt < parent.mergedAt;
    return [
      ...leftovers(parent, aggregation).map((before) => [...before, ...parent.events]),
      ...(mayHaveFired ? parent.events.map((_, at) => parent.events.slice(at + 1)) : []),
    ];
  };
  return joinings(parents.map(leftBy));
}
