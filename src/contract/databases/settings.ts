// The key "database" of a stage file, and the wires that are queries on that database.
import { dirname, resolve } from 'node:path';
import { valueAt } from '../../core/json/pointer.ts';
import { type DataFile, textAt, textsAt } from '../files/data-file.ts';
import { readText } from '../files/read.ts';
import { type Location, SetupError } from '../files/setup-error.ts';
import { suggest } from '../files/suggest.ts';
import type { Column } from './columns.ts';

export const ENGINES = { postgres: 'Postgres', sqlite: 'SQLite' };
/** The name of the database among a stage's resources, as in `${database.url}`. */
export const DATABASE = 'database';
/** The transport of a wire whose messages are the rows that a query gives. */
export const QUERY = 'query';

export interface DatabaseSettings {
  engine: keyof typeof ENGINES;
  /** Absent where the stage, or its `setup`, makes its own tables. */
  schema?: { file: string; text: string };
}

export interface Query {
  sql: string;
  at: Location;
  /** Known once the query has run, since only the database can tell. Empty if each row is one whole message. */
  columns?: readonly Column[];
}

export function readDatabase(source: DataFile): DatabaseSettings | undefined {
  const engine = textAt(source, [DATABASE, 'engine']) as DatabaseSettings['engine'] | undefined;
  if (engine === undefined) return undefined;
  if (valueAt(source.value, ['resources', DATABASE]) !== undefined)
    throw new SetupError(
      `the name of the resource "${DATABASE}" is taken`,
      'Give defineResource another name, or remove the key "database".',
      source.locate(['resources', DATABASE]),
    );
  const path = textAt(source, [DATABASE, 'schema']);
  if (path === undefined) return { engine };
  const file = resolve(dirname(source.file), path);
  return { engine, schema: { file, text: readText(file, source.locate([DATABASE, 'schema'])) } };
}

/** `path` leads to the wire. */
export function readQuery(source: DataFile, path: string[]): Query {
  const { transport: _, ...options } = textsAt(source, path);
  const at = source.locate([...path, 'sql']);
  const stray = Object.keys(options).find((option) => option !== 'sql');
  if (stray !== undefined)
    throw new SetupError(
      `a query has no option "${stray}"`,
      suggest(stray, ['sql']),
      source.locate([...path, stray]),
    );
  if (!options.sql?.trim())
    throw new SetupError(
      'a query needs "sql"',
      'Write it as: { transport: query, sql: "select ref, cents from ledger" }',
      at,
    );
  if (valueAt(source.value, [DATABASE]) === undefined)
    throw new SetupError(
      'there is no database to query',
      'Add one, as in: database: { engine: postgres, schema: schema.sql }',
      at,
    );
  return { sql: options.sql, at };
}
