import { hasRows } from '../../contract/aggregates/aggregation.ts';
import { counted, shown } from '../../core/finding.ts';
import type { Windowed } from '../../judge/windows/arrival.ts';
import { Combiner } from '../../judge/windows/combiner.ts';
import { isAbout, isPossible, type PaneRow } from '../../judge/windows/expected.ts';
import { type Ledger, membersOf, type Window } from '../../judge/windows/ledger.ts';
import { describeWindow } from '../../judge/windows/pane.ts';
import type { Scenario } from '../scenario.ts';
import { waivesWindows } from './probes.ts';

const MOST_LISTED = 5;

/** Refuses a row that no stage could answer while keeping the contract. */
export function requirePossible(
  scenario: Scenario,
  row: PaneRow,
  ledger: Ledger,
  { aggregation }: Windowed,
): void {
  const all = [...ledger.windows.values()];
  const about = all.filter((window) => isAbout(row, window));
  const { early, onTime, late } = aggregation.triggers;
  const isDue = ({ dueAt, closedAt, mergedAt }: Window): boolean => {
    const at = onTime || late ? dueAt : closedAt;
    return early !== undefined || (at < mergedAt && (scenario.isClosed || at < ledger.endAt));
  };
  const due = about.filter(isDue);
  if (due.some((window) => isPossible(row, window, aggregation))) return;
  const list = (windows: Window[]): string =>
    windows
      .slice(0, MOST_LISTED)
      .map((window) => {
        const { result } = new Combiner(aggregation, membersOf(window));
        const holds = counted(membersOf(window).length, 'event');
        return `\n  ${describeWindow(window, aggregation)} holds ${holds}${result === undefined ? '' : `, which ${membersOf(window).length === 1 ? 'makes' : 'make'} ${shown(result)}`}`;
      })
      .join('');
  const standing = (windows: Window[]): Window[] => windows.filter(({ mergedAt }) => mergedAt === Infinity);
  if (due.length > 0)
    blameScenario(scenario, `the contract does not give the result in ${row.text}${list(due)}`);
  if (standing(about).length === 0)
    blameScenario(scenario, `the events make no window for ${row.text}${list(standing(all))}`);
  blameScenario(
    scenario,
    `no pane is due yet for ${row.text}${list(standing(about))}`,
    `First ${aggregation.watermark ? 'advance the watermark, or ' : ''}say "upstream closes".`,
  );
}

/**
 * Whether the contract fully determines the table. If so, and the implicit checks passed, a mismatch is the
 * scenario's mistake.
 */
export function isSettledByContract(contract: Windowed, rows: PaneRow[], { events }: Ledger): boolean {
  const { aggregation } = contract;
  const isWorkedOut = ({ fields, result }: PaneRow): boolean =>
    fields.length === 0 && (result === undefined || new Combiner(aggregation, events).result !== undefined);
  const isCounted =
    aggregation.triggers.early !== undefined ||
    events.some(({ isLate, countedIn }) => isLate && countedIn > 0);
  return !waivesWindows(contract) && !isCounted && !hasRows(aggregation) && rows.every(isWorkedOut);
}

export function blameScenario(
  scenario: Scenario,
  problem: string,
  remedy = 'Fix the scenario, or the contract.',
): never {
  return scenario.refuse(`the scenario is wrong, not the stage: ${problem}`, remedy);
}
