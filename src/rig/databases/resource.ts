import { DATABASE, type DatabaseSettings } from '../../contract/databases/settings.ts';
import type { Resource, ResourceUse } from '../../contract/resources.ts';
import { type NativeJson, toNative } from '../../core/json/native.ts';
import { hintOf } from '../../io/formats/hint.ts';
import { type Database, isSqlError, selectFrom, whenUnlocked } from './database.ts';
import { messageOfRow } from './row-messages.ts';

/** A server's image may have to be pulled first. */
const TIMEOUT_MS = 30 * 60_000;
/** Names a field, so that no row of a snapshot is taken for a whole message. */
const hintNaming = (column = '') => hintOf([{ properties: { [column]: true } }]);

/** A stage's database, as the resource that a plugin could have defined. */
export function databaseResource(settings: DatabaseSettings): ResourceUse {
  const definition: Resource<Database> = {
    name: DATABASE,
    timeoutMs: TIMEOUT_MS,
    start: async ({ folder }) =>
      settings.engine === 'postgres'
        ? (await import('./postgres.ts')).openPostgres(settings)
        : (await import('./sqlite.ts')).openSqlite(settings, folder),
    env: (database) => database.variables(),
    reset: (database) => database.renew(),
    snapshot,
    faults: {
      held: (database) => whenUnlocked(async () => database.hold(true)),
      released: (database) => database.hold(false),
    },
    stop: (database) => database.close(),
  };
  return { definition: definition as Resource, options: {} };
}

/** The rows of each table, but for one that cannot be read at this moment. */
export async function snapshot(database: Database): Promise<Record<string, NativeJson[]>> {
  const unlessRefused = (error: unknown): undefined => {
    if (!isSqlError(error)) throw error;
  };
  const tables: Record<string, NativeJson[]> = {};
  for (const name of (await database.tables().catch(unlessRefused)) ?? []) {
    const rows = await database.select(selectFrom({ name, columns: [] })).catch(unlessRefused);
    const hint = hintNaming(rows?.columns[0]?.name);
    if (rows) tables[name] = rows.cells.map((cells) => toNative(messageOfRow(rows.columns, cells, hint)));
  }
  return tables;
}
