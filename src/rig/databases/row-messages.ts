// Turns the rows of a query into messages. Where a column could stand for two types, the contract chooses.
import type { Contract } from '../../contract/contract.ts';
import { type Column, inUtc } from '../../contract/databases/columns.ts';
import { parseJson, tryParseJson } from '../../core/json/parse.ts';
import { isContainer, isNumber, type Json } from '../../core/json/value.ts';
import { type Hint, hintOf } from '../../io/formats/hint.ts';

/** What the contract says of the messages on a port: `output`, `errors` or a named output. */
export function hintFor({ output, input, outputs, writes, carries }: Contract, port: string): Hint {
  if (port !== 'output') return hintOf([outputs.get(port) ?? true]);
  const written = [...writes, ...carries.map(({ to }) => to)].flatMap((path) => path.slice(0, 1));
  return hintOf([output, input, ...written.map((name) => ({ properties: { [name]: true } }))]);
}

/** A query that gives one column, under a name that the contract does not know, gives whole messages. */
export function givesWholeMessages(columns: Column[], hint: Hint): boolean {
  const [only, second] = columns;
  if (!only || second || hint.declares(only.name)) return false;
  return only.kind === 'json' || hint.names.length > 0 || (hint.types.size > 0 && !hint.types.has('object'));
}

export function messageOfRow(columns: Column[], cells: string[], hint: Hint): Json {
  if (givesWholeMessages(columns, hint)) return fieldOf(columns[0] as Column, cells[0] as string, hint);
  return Object.fromEntries(
    columns.flatMap((column, at) => {
      const field = hint.member(column.name);
      const value = fieldOf(column, cells[at] as string, field);
      const isAbsent =
        value === null && field.types.size > 0 && !field.types.has('null') && !hint.requires(column.name);
      return isAbsent ? [] : [[column.name, value]];
    }),
  );
}

function fieldOf({ kind }: Column, cell: string, { types }: Hint): Json {
  const value = parseJson(cell);
  if (kind === 'json') return value;
  if (isNumber(value) && !types.has('number')) {
    // SQLite has no booleans.
    if (types.has('boolean') && (value === 0 || value === 1)) return value === 1;
    // Amounts and long ids often travel as strings.
    if (types.has('string')) return cell;
  }
  if (typeof value !== 'string') return value;
  if (kind === 'timestamp') return inUtc(value) ?? value;
  if (kind === 'padded') return value.replace(/ +$/, '');
  if (kind === 'bytes' && value.startsWith('\\x'))
    return Buffer.from(value.slice(2), 'hex').toString('base64');
  const isDocument = !types.has('string') && (types.has('object') || types.has('array'));
  const document = isDocument ? tryParseJson(value) : undefined;
  return isContainer(document) ? document : value;
}
