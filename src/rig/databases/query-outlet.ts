import { setTimeout as sleep } from 'node:timers/promises';
import type { Query } from '../../contract/databases/settings.ts';
import { SetupError } from '../../contract/files/setup-error.ts';
import type { Stage } from '../../contract/stage.ts';
import { stringifyJson } from '../../core/json/stringify.ts';
import type { Hint } from '../../io/formats/hint.ts';
import { without } from './cells.ts';
import { type Database, isSqlError, type Rows, whenUnlocked } from './database.ts';
import { givesWholeMessages, hintFor, messageOfRow } from './row-messages.ts';
import { soleStatement } from './statements.ts';

export interface RowListener {
  /** A row that the query did not give before. */
  came(bytes: Buffer): void;
  /** These rows, which `came` was given, have since been updated or deleted. */
  went(rows: ReadonlySet<Buffer>): void;
  /** All the rows, in the order of the query. */
  settled(rows: readonly Buffer[]): void;
  /** Whether the stage has had messages and ended well, so that any table that it makes itself must be there. */
  hasDoneWork(): boolean;
  broke(error: unknown): void;
}

/** Polling takes at most a quarter of the time, so that it does not slow the stage. */
const POLLING = { everyMs: 4, restPerWork: 3 };

/** The rows that each query gave before the stage started, by the run's database. A job's reruns share them. */
const rowsAtStart = new WeakMap<Database, Map<Query, { name: unknown; keys: string[] }>>();

/** Follows a query while a stage runs. Its rows are the stage's messages, for as long as the query gives them. */
export class QueryOutlet {
  readonly isJoined = true;
  /** The rows that the listener has been given, by their cells. Equal rows each have their own bytes. */
  private rows = new Map<string, Buffer[]>();
  private notOurs: string[] = [];
  private readonly hint: Hint;
  private version?: unknown;
  private reading: Promise<unknown> = Promise.resolve();
  private watching?: Promise<void>;
  private readonly stopping = new AbortController();

  /** `port` is `output`, `errors` or a named output. */
  constructor(
    private readonly database: Database,
    private readonly query: Query,
    private readonly stage: Stage,
    port: string,
    private readonly listener: RowListener,
  ) {
    this.hint = hintFor(stage.contract, port);
  }

  get isBackedUp(): boolean {
    return Boolean(this.database.relay?.isHeld);
  }

  async open(): Promise<void> {
    const { name } = this.database.variables();
    const known = rowsAtStart.get(this.database) ?? new Map();
    rowsAtStart.set(this.database, known);
    if (known.get(this.query)?.name !== name) {
      const rows = await this.select().catch((error) => this.explain(error, !this.stage.database?.schema));
      known.set(this.query, { name, keys: rows?.cells.map(keyOf) ?? [] });
    }
    this.notOurs = known.get(this.query).keys;
    this.watching = this.poll().catch((error) => {
      if (!this.stopping.signal.aborted) this.listener.broke(error);
    });
  }

  /** A sink's consumer is its database, so a stall holds the stage's statements. */
  hold(isHeld: boolean): void {
    this.database.relay?.hold(isHeld);
  }

  /** Brings the listener up to date, unless the stage has yet to make the table or has it locked. */
  async catchUp(): Promise<void> {
    try {
      const version = await this.database.version();
      if (version !== this.version) await this.read();
      this.version = version;
    } catch (error) {
      if (!isSqlError(error, 'locked')) this.explain(error, true);
    }
  }

  /** The rows so far stay among the messages, whatever becomes of them. */
  keepRows(): void {
    this.notOurs = [...this.notOurs, ...[...this.rows].flatMap(([key, each]) => each.map(() => key))];
    this.rows.clear();
  }

  /** For a new turn of a reused process: the rows that are there now are not the stage's messages. */
  async disownRows(): Promise<void> {
    this.notOurs = [];
    await whenUnlocked(() => this.read()).catch((error) => this.explain(error, true));
    this.listener.went(new Set([...this.rows.values()].flat()));
    this.keepRows();
  }

  async drain(): Promise<void> {
    await this.stop();
    const mayLackTable = this.query.columns !== undefined || !this.listener.hasDoneWork();
    await whenUnlocked(() => this.read()).catch((error) => this.take(this.explain(error, mayLackTable)));
  }

  async stop(): Promise<void> {
    this.stopping.abort();
    await this.watching;
  }

  private async poll(): Promise<void> {
    for (;;) {
      const asked = performance.now();
      await this.catchUp();
      const restMs = Math.max(POLLING.everyMs, POLLING.restPerWork * (performance.now() - asked));
      await sleep(restMs, undefined, { signal: this.stopping.signal });
    }
  }

  /** One reading at a time, so that an older one never undoes a newer. */
  private async read(): Promise<void> {
    const reading = this.reading.then(async () => this.take(await this.select()));
    this.reading = reading.catch(() => {});
    await reading;
  }

  private explain(error: unknown, mayLackTable: boolean): undefined {
    if (!isSqlError(error)) throw error;
    if (error.kind === 'no-table' && mayLackTable) return;
    const remedy =
      error.kind === 'no-table'
        ? 'Check the name, and create the table in the file that "database.schema" names.'
        : 'Write one "select" on the tables of the schema. Its columns are the fields of a message.';
    throw new SetupError(`the query fails: ${error.message}`, remedy, this.query.at);
  }

  private take({ columns, cells }: Rows = { columns: [], cells: [] }): void {
    const [before, now] = [this.rows, new Map<string, Buffer[]>()];
    const found = cells.map((row) => ({ key: keyOf(row), row }));
    const notOurs = this.notOurs.map((key) => ({ key, row: [] }));
    const fresh: Buffer[] = [];
    const all = without(found, notOurs, ({ key }) => key).map(({ key, row }) => {
      const old = before.get(key)?.shift();
      const bytes = old ?? Buffer.from(stringifyJson(messageOfRow(columns, row, this.hint)));
      if (!old) fresh.push(bytes);
      if (!now.get(key)?.push(bytes)) now.set(key, [bytes]);
      return bytes;
    });
    this.rows = now;
    const gone = new Set([...before.values()].flat());
    if (gone.size > 0) this.listener.went(gone);
    for (const bytes of fresh) this.listener.came(bytes);
    this.listener.settled(all);
  }

  private async select(): Promise<Rows> {
    const { query } = this;
    const sql = soleStatement(query.sql);
    if (sql === undefined) throw new SetupError('a query is one statement', 'Leave one "select".', query.at);
    const rows = await this.database.select(sql);
    const names = rows.columns.map(({ name }) => name);
    const repeated = names.find((name, at) => names.indexOf(name) < at);
    if (repeated !== undefined)
      throw new SetupError(`the query has two columns "${repeated}"`, 'Rename one with "as".', query.at);
    query.columns = givesWholeMessages(rows.columns, this.hint) ? [] : rows.columns;
    return rows;
  }
}

function keyOf(cells: string[]): string {
  return cells.join();
}
