import type { Nanos } from '../../contract/aggregates/aggregation.ts';
import { formatPointer, type Path } from '../../core/json/pointer.ts';
import type { Json } from '../../core/json/value.ts';
import type { Windowed } from '../../judge/windows/arrival.ts';
import type { Scenario } from '../scenario.ts';
import { type Argument, cellValue, columnPath, rowsIn } from '../step-arguments.ts';
import { timeIn } from './written-time.ts';

/** An event as a scenario writes it down. */
export interface EventRow {
  text: string;
  time?: Nanos;
  fields: [Path, Json][];
}

/** The columns `time` and `key` stand for the fields that the contract names so. */
export function eventsInTable(
  scenario: Scenario,
  { aggregation, input }: Windowed,
  argument: Argument,
): EventRow[] {
  const { time, key } = aggregation;
  return rowsIn(scenario, argument).map((cells) => {
    const row: EventRow = { text: `| ${cells.map(([, cell]) => cell).join(' | ')} |`, fields: [] };
    for (const [column, cell] of cells.filter(([, each]) => each !== '')) {
      if (column === 'key' && key.length > 1)
        scenario.refuse(
          'the key has several parts',
          `Give each a column: ${key.map(formatPointer).join(', ')}.`,
        );
      const path = (column === 'key' && key[0]) || columnPath(column);
      if (time && (column === 'time' || formatPointer(path) === formatPointer(time.at)))
        row.time = timeIn(scenario, cell, time.unit);
      else row.fields.push([path, cellValue(cell, path, input)]);
    }
    return row;
  });
}
