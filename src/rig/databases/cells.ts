// The cells of a scenario's table: what they stand for, and whether a table holds just those rows.
import { type Column, plainSpelling } from '../../contract/databases/columns.ts';
import { parseJson, tryParseJson } from '../../core/json/parse.ts';
import { canonical } from '../../core/json/stringify.ts';
import { isContainer, type Json } from '../../core/json/value.ts';
import type { Rows } from './database.ts';

/** An empty cell is NULL, as is the word. Double quotes make any text, as they do in a table of messages. */
export function cellText(cell: string): string | null {
  if (['', 'NULL', 'null'].includes(cell)) return null;
  const value = cell.startsWith('"') ? tryParseJson(cell) : undefined;
  return typeof value === 'string' ? value : cell;
}

/** The rows that one side has and the other lacks, with a value for each column. */
export interface RowDifference {
  missing: Json[][];
  unexpected: Json[][];
}

export function compareRows(expected: Rows, actual: Rows): RowDifference {
  const [wanted, found] = [valuesOf(expected), valuesOf(actual)];
  const keyOf = (row: Json[]): string => canonical(row.map(withoutLayout), 'exact');
  return { missing: without(wanted, found, keyOf), unexpected: without(found, wanted, keyOf) };
}

/** The items that are left once each of `taken` has cancelled one that has the same key. */
export function without<T>(items: readonly T[], taken: readonly T[], keyOf: (item: T) => string): T[] {
  const counts = new Map<string, number>();
  for (const key of taken.map(keyOf)) counts.set(key, (counts.get(key) ?? 0) + 1);
  return items.filter((item) => {
    const key = keyOf(item);
    const count = counts.get(key) ?? 0;
    counts.set(key, count - 1);
    return count <= 0;
  });
}

function valuesOf({ columns, cells }: Rows): Json[][] {
  return cells.map((row) =>
    row.map((cell, at) => plainSpelling((columns[at] as Column).kind, parseJson(cell))),
  );
}

/** A document in a text column is the same whatever its spaces and the order of its keys. */
function withoutLayout(value: Json): Json {
  const document = typeof value === 'string' && /^[[{]/.test(value) ? tryParseJson(value) : undefined;
  return isContainer(document) ? canonical(document, 'exact') : value;
}
