import { copyFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type Libsql from 'libsql';
import type { DatabaseSettings } from '../../contract/databases/settings.ts';
import { SetupError } from '../../contract/files/setup-error.ts';
import type { Table } from '../../core/script/script.ts';
import { type Database, quoted, quotedTable, type Rows, SqlError, selectFrom } from './database.ts';
import { jsonOf, kindOf, literalOf, type Stored, storedFrom } from './sqlite-values.ts';
import { applySchema } from './statements.ts';

const SIDE_FILES = ['', '-wal', '-shm', '-journal'];
const TABLES = `select name from run.sqlite_master where type in ('table', 'view') and name not glob 'sqlite_*' order by 1`;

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
  const connection = new Connection(':memory:');
  connection.exec('pragma foreign_keys = off');
  return new Sqlite(connection, folder);
}

/** Each run's file is attached to one lasting connection, since libsql closes a file only as it collects garbage. */
class Sqlite implements Database {
  private runs = 0;
  private fills = 0;
  /** The inode of the file that is attached. A stage may put another file in its place. */
  private attached?: number;
  /** What the file looked like when we last left it, until the stage first writes. */
  private untouched?: string;

  constructor(
    private readonly connection: Libsql.Database,
    private readonly folder: string,
  ) {}

  private get file(): string {
    return join(this.folder, `run-${this.runs}.db`);
  }

  private get look(): string {
    const [main, log] = ['', '-wal'].map((end) => statSync(this.file + end, { throwIfNoEntry: false }));
    return `${main?.ino} ${main?.size} ${main?.mtimeMs} ${log?.size ?? 0}`;
  }

  variables(): Record<string, string> {
    return { url: `sqlite:///${this.file}`, name: this.file };
  }

  async renew(): Promise<void> {
    await this.close();
    for (const end of SIDE_FILES) rmSync(this.file + end, { force: true });
    this.runs++;
    copyFileSync(join(this.folder, 'template.db'), this.file);
    this.untouched = this.look;
  }

  async version(): Promise<unknown> {
    if (this.look === this.untouched) return `untouched ${this.fills}`;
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
    this.inTransaction('begin immediate', () => {
      const columns = this.columnsOf(selectFrom(table));
      this.connection.exec(`delete from ${name}`);
      for (const row of table.rows) {
        const values = columns.map(({ type }, at) => literalOf(storedFrom(row[at] as string, type)));
        this.connection.exec(`insert into ${name} (${table.columns.map(quoted)}) values (${values})`);
      }
    });
    this.fills++;
  }

  async close(): Promise<void> {
    this.detach();
  }

  private rowsOf(sql: string): unknown[][] {
    return this.connection.prepare(sql).safeIntegers().raw().all() as unknown[][];
  }

  /** `type` is the declared one. An expression has none. */
  private columnsOf(sql: string): { name: string; type: string }[] {
    const columns = this.connection.prepare(sql).columns();
    return columns.map(({ name, type }) => ({ name, type: type ?? '' }));
  }

  /** Takes the lock first: a prepared statement that met a stage's lock would stay open, and keep ours for good. */
  private reading<T>(work: () => T): T {
    return this.inTransaction('begin; select 1 from run.sqlite_master', work);
  }

  private inTransaction<T>(begin: string, work: () => T): T {
    if (this.look !== this.untouched) this.untouched = undefined;
    try {
      return explained(() => {
        this.attach();
        this.connection.exec(begin);
        const result = work();
        this.connection.exec('commit');
        return result;
      });
    } finally {
      if (this.connection.inTransaction) this.connection.exec('rollback');
      // A stage that is starting may change the journal mode, which takes having the file to itself.
      if (this.untouched !== undefined) {
        this.detach();
        this.untouched = this.look;
      }
    }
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
