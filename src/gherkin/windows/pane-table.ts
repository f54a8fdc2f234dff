import type { Aggregation } from '../../contract/aggregates/aggregation.ts';
import { formatPointer, type Path, withValueAt } from '../../core/json/pointer.ts';
import type { Json } from '../../core/json/value.ts';
import type { Windowed } from '../../judge/windows/arrival.ts';
import { entryPaths, type PaneRow } from '../../judge/windows/expected.ts';
import { readTiming } from '../../judge/windows/pane.ts';
import type { Scenario } from '../scenario.ts';
import { type Argument, cellValue, columnPath, rowsIn } from '../step-arguments.ts';
import { timeIn } from './written-time.ts';

const PARTS = ['start', 'end', 'result', 'item', 'score', 'timing'] as const;

/** The panes that a table expects. With an `item` or `score` column, the rows of one window form one top-N pane. */
export function panesInTable(scenario: Scenario, contract: Windowed, argument: Argument): PaneRow[] {
  const { combine } = contract.aggregation;
  const panes: PaneRow[] = [];
  let lastWindow: string | undefined;
  for (const cells of rowsIn(scenario, argument)) {
    const row = rowOf(scenario, contract, cells);
    const window = JSON.stringify(
      cells.filter(([column]) => !isOfEntry(partOf(column, contract.aggregation))),
    );
    const last = panes.at(-1);
    const hasRoom = combine?.op === 'top' && (last?.entries?.length ?? Infinity) < combine.size;
    if (last && row.entries && hasRoom && window === lastWindow) {
      last.entries?.push(...row.entries);
      last.text += ` ${row.text}`;
    } else panes.push(row);
    lastWindow = window;
  }
  return panes;
}

function isOfEntry(part: string | undefined): part is 'item' | 'score' {
  return part === 'item' || part === 'score';
}

/** A column may be named for a part of a pane, such as `start`, or for the output field that holds that part. */
function partOf(column: string, { pane }: Aggregation): (typeof PARTS)[number] | undefined {
  const pointer = formatPointer(columnPath(column));
  return (
    PARTS.find((part) => part === column) ??
    PARTS.find((part) => pane[part] && formatPointer(pane[part]) === pointer)
  );
}

function rowOf(scenario: Scenario, contract: Windowed, cells: [string, string][]): PaneRow {
  const { aggregation, input, output } = contract;
  const { pane, key, window, combine, time } = aggregation;
  const row: PaneRow = { text: `| ${cells.map(([, cell]) => cell).join(' | ')} |`, key: [], fields: [] };
  for (const [column, cell] of cells) {
    const demand = (holds: unknown, what: string, remedy = 'Remove the column.'): void => {
      if (!holds) scenario.refuse(`the table has a column "${column}", and ${what}`, remedy);
    };
    demand(cell !== '', 'an empty cell under it', 'Fill it in, or leave the column out. Empty text is "".');
    const path = columnPath(column);
    const part = partOf(column, aggregation);
    const keyPart = column === 'key' ? 0 : pane.key.map(formatPointer).indexOf(formatPointer(path));
    if (keyPart >= 0) {
      demand(key.length > 0, 'the contract has no key');
      const parts = pane.key.map(formatPointer).join(', ');
      demand(
        column !== 'key' || key.length === 1,
        'the key has several parts',
        `Give each a column: ${parts}.`,
      );
      row.key[keyPart] = cellValue(cell, key[keyPart] as Path, input);
    } else if (part === 'start' || part === 'end') {
      demand(window.shape !== 'global', 'the global window has no bounds');
      row[part] = timeIn(scenario, cell, pane.unit ?? time?.unit);
    } else if (part === 'timing') {
      demand(pane.timing, 'the contract has no "aggregate.pane.timing"');
      row.timing = readTiming(cell);
      demand(row.timing, `"${cell}" under it`, 'Write early, on-time or late.');
    } else if (part === 'result') {
      demand(
        pane.result,
        'the contract has no "aggregate.pane.result"',
        'Name the fields of the output instead.',
      );
      row.result = cellValue(cell, pane.result as Path, output);
    } else if (isOfEntry(part)) {
      demand(entryPaths(aggregation)[part], `a pane of "${contract.name}" has no ${part}`);
      const from = part === 'item' && combine?.op === 'top' ? combine.item : undefined;
      const value: Json = from ? cellValue(cell, from, input) : cellValue(cell, [], true);
      row.entries = [withValueAt(row.entries?.[0], [part], value)];
    } else row.fields.push([path, cellValue(cell, path, output)]);
  }
  return row;
}
