import { closeSync, copyFileSync, existsSync, openSync, readSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import type Libsql from 'libsql';
import type { DatabaseSettings } from '../../contract/databases/settings.ts';
import { SetupError } from '../../contract/files/setup-error.ts';
import type { Table } from '../../core/script/script.ts';
import { type Database, quoted, quotedTable, type Rows, SqlError, selectFrom } from './database.ts';
import { jsonOf, kindOf, literalOf, type Stored, storedFrom } from './sqlite-values.ts';
import { applySchema } from './statements.ts';

/** The byte of a file's header that tells its journal mode. */
const WRITE_VERSION = { offset: 18, withLog: 2 };
const TICK_MS = 20;
const SIDE_FILES = ['', '-wal', '-shm', '-journal'];
const TABLES = `select name from run.sqlite_master where type in ('table', 'view') and name not glob 'sqlite_*' order by 1`;
const STORED_TABLES = `select name from run.sqlite_master where type = 'table'`;

export async function openSqlite({ schema }: DatabaseSettings, folder: string): Promise<Database> {
  const { default: Connection } = await import('libsql').catch((error: Error) => {
    const remedy = 'It is an optional dependency of stagecheck. Run: npm install --include=optional';
    throw new SetupError(`cannot load libsql, which SQLite needs: ${error.message}`, remedy);
  });
  const template = new Connection(join(folder, 'template.db'));
  try {
    // With a write-ahead log, our reading never makes a stage wait. The schema may choose otherwise.
    template.exec('pragma synchronous = off; pragma foreign_keys = off; pragma journal_mode = wal');
    await applySchema(schema, (sql) => explained(() => template.exec(sql)));
  } finally {
    template.close();
  }
  const [connection, locker] = [new Connection(':memory:'), new Connection(':memory:')];
  connection.exec('pragma foreign_keys = off');
  return new Sqlite(connection, locker, folder);
}

/** Each run's file is attached to one lasting connection, since libsql closes a file only as it collects garbage. */
class Sqlite implements Database {
  isHeld = false;
  private runs = 0;
  private fills = 0;
  /** The inode of the file that is attached. A stage may put another file in its place. */
  private attached?: number;

  constructor(
    private readonly connection: Libsql.Database,
    /** Has the write lock while the database is held. */
    private readonly locker: Libsql.Database,
    private readonly folder: string,
  ) {}

  private get file(): string {
    return join(this.folder, `run-${this.runs}.db`);
  }

  /** Differs once the file, or its write-ahead log, has been written to. */
  private get stamp(): string {
    const [main, log] = ['', '-wal'].map((end) => statSync(this.file + end, { throwIfNoEntry: false }));
    return `${main?.ino} ${main?.size} ${main?.mtimeMs} ${log?.size ?? 0}`;
  }

  /**
   * Whether the file is whole, with an empty log that we do not have open. It is then read with no lock: to be the
   * first to open a log, or the last to close it, would fail a stage that has no busy timeout or is changing the mode.
   */
  private get isAtRest(): boolean {
    if (this.attached !== undefined || !existsSync(this.file)) return false;
    return !statSync(`${this.file}-wal`, { throwIfNoEntry: false })?.size && usesLog(this.file);
  }

  variables(): Record<string, string> {
    return { url: `sqlite:///${this.file}`, name: this.file };
  }

  hold(isHeld: boolean): void {
    if (isHeld === this.isHeld) return;
    explained(() => (isHeld ? this.lock() : this.locker.exec('rollback; detach run')));
    this.isHeld = isHeld;
  }

  async renew(): Promise<void> {
    await this.close();
    for (const end of SIDE_FILES) rmSync(this.file + end, { force: true });
    this.runs++;
    copyFileSync(join(this.folder, 'template.db'), this.file);
  }

  async version(): Promise<unknown> {
    // Two writes within one tick of the file system's clock may leave the same stamp.
    if (this.isAtRest)
      return Date.now() - statSync(this.file).mtimeMs < TICK_MS ? performance.now() : this.stamp;
    return this.reading(() => `${this.rowsOf('pragma run.data_version')} ${this.attached} ${this.fills}`);
  }

  async tables(): Promise<string[]> {
    return this.reading(() => this.rowsOf(TABLES).flat() as string[]);
  }

  async select(sql: string): Promise<Rows> {
    return this.reading(() => {
      const columns = this.columnsOf(sql);
      const aliases = columns.map((_, index) => `c${index}`);
      // Text is fetched as bytes: libsql would cut it short at a NUL, and abort on what is not UTF-8.
      const parts = aliases.map((c) => `typeof(${c}), iif(typeof(${c}) = 'text', cast(${c} as blob), ${c})`);
      const rows = this.rowsOf(
        `with stagecheck_rows (${aliases}) as (${sql}\n) select ${parts} from stagecheck_rows`,
      );
      const cellsOf = (row: unknown[]): string[] =>
        columns.map(({ type }, at) => {
          const [storage, value] = row.slice(2 * at) as [string, Stored];
          return jsonOf(storage === 'text' ? String(value) : value, type);
        });
      return { columns: columns.map(withKind), cells: rows.map(cellsOf) };
    });
  }

  async parse(table: Table): Promise<Rows> {
    const columns = this.reading(() => this.columnsOf(selectFrom(table)));
    const cellsOf = (row: string[]): string[] =>
      columns.map(({ type }, at) => jsonOf(storedFrom(row[at] as string, type), type));
    return { columns: columns.map(withKind), cells: table.rows.map(cellsOf) };
  }

  async fill(table: Table): Promise<void> {
    const name = quotedTable(table.name);
    const wasAtRest = this.isAtRest;
    this.inTransaction('begin immediate', () => {
      const columns = this.columnsOf(selectFrom(table));
      this.connection.exec(`delete from ${name}`);
      for (const row of table.rows) {
        const values = columns.map(({ type }, at) => literalOf(storedFrom(row[at] as string, type)));
        this.connection.exec(`insert into ${name} (${table.columns.map(quoted)}) values (${values})`);
      }
    });
    if (wasAtRest) this.detach();
    this.fills++;
  }

  async emptyAllBut(kept: string[]): Promise<void> {
    const wasAtRest = this.isAtRest;
    this.inTransaction('begin immediate', () => {
      const names = this.rowsOf(STORED_TABLES).flat() as string[];
      for (const name of names.filter((each) => !kept.includes(each))) {
        const isIds = name === 'sqlite_sequence';
        const which = isIds ? `where name not in (${kept.map(literalOf)})` : '';
        this.connection.exec(`delete from run.${quoted(name)} ${which}`);
      }
    });
    if (wasAtRest) this.detach();
    this.fills++;
  }

  async close(): Promise<void> {
    this.hold(false);
    this.detach();
  }

  private lock(): void {
    // While the file is attached, it is never opened by other means, which would drop the lock.
    this.attach();
    this.locker.exec(`attach ${literalOf(this.file)} as run`);
    try {
      this.locker.exec('begin immediate');
    } catch (error) {
      this.locker.exec('detach run');
      throw error;
    }
  }

  private rowsOf(sql: string): unknown[][] {
    return this.connection.prepare(sql).safeIntegers().raw().all() as unknown[][];
  }

  /** `type` is the declared one. An expression has none. */
  private columnsOf(sql: string): { name: string; type: string }[] {
    const columns = this.connection.prepare(sql).columns();
    return columns.map(({ name, type }) => ({ name, type: type ?? '' }));
  }

  private reading<T>(work: () => T): T {
    const { stamp } = this;
    // Takes the lock first: a prepared statement that met a stage's lock would stay open, and keep ours for good.
    if (!this.isAtRest) return this.inTransaction('begin; select 1 from run.sqlite_master', work);
    try {
      const result = this.withoutLocks(work);
      if (this.stamp === stamp) return result;
    } catch (error) {
      if (this.stamp === stamp) throw error;
    }
    throw new SqlError('the stage keeps writing to it', 'locked');
  }

  private withoutLocks<T>(work: () => T): T {
    return explained(() => {
      this.connection.exec(`attach ${literalOf(`${pathToFileURL(this.file)}?immutable=1`)} as run`);
      try {
        return work();
      } finally {
        this.connection.exec('detach run');
      }
    });
  }

  private inTransaction<T>(begin: string, work: () => T): T {
    return explained(() => {
      try {
        this.attach();
        this.connection.exec(begin);
        const result = work();
        this.connection.exec('commit');
        return result;
      } finally {
        if (this.connection.inTransaction) this.connection.exec('rollback');
      }
    });
  }

  private attach(): void {
    const inode = statSync(this.file, { throwIfNoEntry: false })?.ino;
    if (inode === undefined) throw new SqlError('the file of the database has been removed', 'no-table');
    if (inode === this.attached) return;
    this.detach();
    this.connection.exec(`attach ${literalOf(this.file)} as run`);
    this.attached = inode;
  }

  private detach(): void {
    if (this.attached !== undefined) this.connection.exec('detach run');
    this.attached = undefined;
  }
}

/** Only for a file that we have not attached, since closing it would drop this process's locks on it. */
function usesLog(file: string): boolean {
  const [descriptor, version] = [openSync(file, 'r'), Buffer.alloc(1)];
  readSync(descriptor, version, 0, 1, WRITE_VERSION.offset);
  closeSync(descriptor);
  return version[0] === WRITE_VERSION.withLog;
}

function withKind({ name, type }: { name: string; type: string }): Rows['columns'][number] {
  return { name, kind: kindOf(type) };
}

function explained<T>(work: () => T): T {
  try {
    return work();
  } catch (error) {
    const { code = '', message } = error as { code?: string; message: string };
    if (!code.startsWith('SQLITE_')) throw error;
    if (/^SQLITE_(BUSY|LOCKED|PROTOCOL)/.test(code)) throw new SqlError(message, 'locked');
    if (message.startsWith('no such table')) throw new SqlError(message, 'no-table');
    throw new SqlError(message, message === 'incomplete input' ? 'unfinished' : undefined);
  }
}
