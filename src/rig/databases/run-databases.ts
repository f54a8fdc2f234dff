import { setTimeout as sleep } from 'node:timers/promises';
import { SetupError } from '../../contract/files/setup-error.ts';
import { suggest } from '../../contract/files/suggest.ts';
import type { Wire } from '../../contract/ports/wiring.ts';
import { stringifyJson } from '../../core/json/stringify.ts';
import type { DatabaseAction, Table } from '../../core/script/script.ts';
import type { LiveStage } from '../process/live-stage.ts';
import type { RunResources } from '../resources/run-resources.ts';
import type { RigParts } from '../run.ts';
import { sourceOfChannel } from '../wires/sources.ts';
import { compareRows, type RowDifference } from './cells.ts';
import { type Database, isSqlError, selectFrom, whenUnlocked } from './database.ts';
import { QueryOutlet } from './query-outlet.ts';
import { reorderRows } from './revise-history.ts';

const POLL_MS = 10;

/** The databases of one run: it follows the stages' queries, and fills and reads their tables. */
export class RunDatabases {
  /** A scenario reads tables. So no fence may be left in them, and they must outlast the stages. */
  areWatched = false;
  /** The tables to fill before any stage starts. */
  private readonly early: Table[] = [];
  private isOpen = false;

  constructor(private readonly run: RigParts) {}

  /** For when the stages' resources are ready, and no stage has started. */
  async open(resources: RunResources): Promise<void> {
    for (const [index, live] of this.run.running.entries()) {
      live.database = await resources.databaseOf(live.stage);
      if (!live.database) continue;
      if (this.areWatched) live.endDetector?.forgoFence();
      const { wiring, outputs } = live.stage;
      for (const [port, wire] of [['output', wiring.output], ['errors', wiring.errors], ...outputs] as const)
        this.follow(live, index, port, wire);
    }
    this.isOpen = true;
    for (const table of this.early) await this.fill(table);
  }

  async perform(action: DatabaseAction): Promise<void> {
    if (action.do === 'watch-tables') this.areWatched = true;
    else if (action.do === 'await-table') await this.awaitRows(action.table);
    else if (action.do === 'fill' && !this.isOpen) this.early.push(action.table);
    else if (action.do === 'fill') await this.fill(action.table);
    else for (const { queries } of this.run.running) for (const query of queries) query.keepRows();
  }

  /** How the table differs from these rows. */
  compare(table: Table): Promise<RowDifference> {
    return this.using(table, 'read', async (database) =>
      compareRows(await database.parse(table), await database.select(selectFrom(table))),
    );
  }

  /** A run cannot end while its stage's statements are held. */
  release(): void {
    for (const { database } of this.run.running) database?.hold(false);
  }

  private follow(live: LiveStage, index: number, port: string, { query }: Wire): void {
    if (!query) return;
    const { recorder, liveness } = this.run;
    const source = sourceOfChannel(live.stage.wiring, port);
    const outlet = new QueryOutlet(live.database as Database, query, live.stage, port, {
      came(bytes) {
        live.came(source, { bytes });
        liveness.advance(recorder.wrote(bytes.length));
      },
      went(rows) {
        const answers = recorder.withdraw(rows);
        if (live.endDetector && !source.name) live.endDetector.pending.answers -= answers;
      },
      settled: (rows) => reorderRows(recorder.history, rows),
      hasDoneWork: () => live.replicas.isClean && index === 0 && recorder.counts.sent > 0,
      broke: (error) => liveness.fail(error),
    });
    live.addQuery(port, outlet);
  }

  private async fill(table: Table): Promise<void> {
    await this.using(table, 'fill', (database) => database.fill(table));
  }

  /** Gives up, without failing, once the table has not changed for a whole timeout. The step then says what is wrong. */
  private async awaitRows(table: Table): Promise<void> {
    const { running, liveness, options } = this.run;
    let [isMet, isWaiting, seen] = [false, true, ''];
    const poll = async (): Promise<void> => {
      for (; isWaiting && !isMet; await sleep(POLL_MS)) {
        const difference = await this.compare(table).catch((error) => {
          // The stage may have yet to make its tables.
          if (!running.some(({ stage }) => stage.database && !stage.database.schema)) throw error;
        });
        if (!difference) continue;
        isMet = difference.missing.length + difference.unexpected.length === 0;
        // A table that only grows wrong is no progress, or a stage that writes without end would never be judged.
        const missing = stringifyJson(difference.missing);
        if (isMet || missing !== seen) liveness.waiter.progress();
        seen = missing;
      }
    };
    const polling = poll().catch((error) => liveness.fail(error));
    const isOver = (): boolean => isMet || liveness.isHalted || running.every(({ hasEnded }) => hasEnded);
    await liveness.waiter.until(isOver, options.patienceMs);
    isWaiting = false;
    await polling;
    // The scenario has the rows that it wants, so a sink owes none for messages that updated or deleted one.
    if (isMet)
      for (const { queries, endDetector } of running) if (queries.length > 0) endDetector?.pending.writeOff();
  }

  /** Does `work` in the database that has this table. What the engine refuses is an error in the scenario. */
  private async using<T>(table: Table, doing: string, work: (database: Database) => Promise<T>): Promise<T> {
    try {
      return await whenUnlocked(async () => work(await this.ownerOf(table)));
    } catch (error) {
      if (!isSqlError(error)) throw error;
      throw new SetupError(
        `cannot ${doing} the table "${table.name}": ${error.message}`,
        'Head each column with its name in the table, and write values of its type. An empty cell is NULL, and "" is empty text.',
        table.at,
      );
    }
  }

  private async ownerOf({ name, stage, at }: Table): Promise<Database> {
    const owners: LiveStage[] = [];
    const names: string[] = [];
    for (const [index, live] of this.run.running.entries()) {
      const tables = (index === (stage ?? index) && (await live.database?.tables())) || [];
      if (tables.includes(name.replace(/^public\./, ''))) owners.push(live);
      names.push(...tables);
    }
    const [owner, second] = owners;
    if (second)
      throw new SetupError(
        `several stages have a table "${name}"`,
        `Name one, as in: the table "${name}" of the "${second.stage.name}" stage holds:`,
        at,
      );
    if (owner?.database) return owner.database;
    const remedy =
      names.length > 0 ? suggest(name, names) : 'Create it in the file that "database.schema" names.';
    throw new SetupError(`there is no table "${name}"`, remedy, at);
  }
}
