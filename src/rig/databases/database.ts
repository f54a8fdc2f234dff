import { setTimeout as sleep } from 'node:timers/promises';
import type { Column } from '../../contract/databases/columns.ts';
import type { Table } from '../../core/script/script.ts';
import type { DatabaseRelay } from './relay.ts';

const LOCK_MS = { patience: 5000, retry: 5 };

/** What a query gave. Each cell is JSON text with every digit. Bytes are a string in hex, as in `"\\x00ff"`. */
export interface Rows {
  columns: Column[];
  cells: string[][];
}

/** One engine's database. A call that the engine refuses throws a `SqlError`. */
export interface Database {
  /** What stands between the stage and a server. */
  readonly relay?: DatabaseRelay;
  readonly isHeld: boolean;
  /** Makes the stage's statements wait, or on SQLite its writes, or lets them go on. */
  hold(isHeld: boolean): void;
  /** What `${database.KEY}` stands for. */
  variables(): Record<string, string | number>;
  /** Replaces it with one that holds only what the schema made. */
  renew(): Promise<void>;
  /** Differs whenever the rows may have changed. Cheap, so that it can be polled. */
  version(): Promise<unknown>;
  /** Their names, as a scenario would write them. */
  tables(): Promise<string[]>;
  select(sql: string): Promise<Rows>;
  /** The rows that a scenario has written, as `select` would give them from that table. */
  parse(table: Table): Promise<Rows>;
  /** Makes these the only rows of that table. */
  fill(table: Table): Promise<void>;
  /** Deletes the rows of every other table, and lets their ids start again. */
  emptyAllBut(kept: string[]): Promise<void>;
  close(): Promise<void>;
}

export class SqlError extends Error {
  constructor(
    message: string,
    /** `unfinished` is a statement that ends too soon. `locked` means that another connection is in the way. */
    readonly kind?: 'no-table' | 'locked' | 'unfinished',
    /** Where in the statement, if the engine says. */
    readonly offset?: number,
  ) {
    super(message);
  }
}

export function isSqlError(error: unknown, ...kinds: SqlError['kind'][]): error is SqlError {
  return error instanceof SqlError && (kinds.length === 0 || kinds.includes(error.kind));
}

/** Tries again for a while if the stage has a lock that is in the way. */
export async function whenUnlocked<T>(work: () => Promise<T>): Promise<T> {
  for (const deadline = performance.now() + LOCK_MS.patience; ; await sleep(LOCK_MS.retry)) {
    try {
      return await work();
    } catch (error) {
      if (!isSqlError(error, 'locked') || performance.now() > deadline) throw error;
    }
  }
}

export function quoted(name: string): string {
  return `"${name.replaceAll('"', '""')}"`;
}

/** `name` may be `SCHEMA.TABLE`. */
export function quotedTable(name: string): string {
  return name.split('.').map(quoted).join('.');
}

export function selectFrom({ name, columns }: Pick<Table, 'name' | 'columns'>): string {
  return `select ${columns.map(quoted).join(', ') || '*'} from ${quotedTable(name)}`;
}
