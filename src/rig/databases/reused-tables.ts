import { isDeepStrictEqual } from 'node:util';
import type { NativeJson } from '../../core/json/native.ts';
import { type Database, isSqlError, whenUnlocked } from './database.ts';
import { snapshot } from './resource.ts';

/** The rows of each table that has any. */
type Contents = Record<string, NativeJson[]>;

/** The database of a reused process, which stays connected. So its tables are reset in place. */
export class ReusedTables {
  private atEndOfTurn: Contents;

  private constructor(
    private readonly database: Database,
    private readonly fromSchema: Contents,
  ) {
    this.atEndOfTurn = fromSchema;
  }

  /** For a database that holds only what its schema made. */
  static async of(database: Database): Promise<ReusedTables> {
    return new ReusedTables(database, await contentsOf(database));
  }

  /** Gives the number of rows in each table. */
  async noteEndOfTurn(): Promise<[table: string, rows: number][]> {
    this.atEndOfTurn = await contentsOf(this.database);
    return Object.entries(this.atEndOfTurn).map(([name, rows]) => [name, rows.length]);
  }

  async haveChangedSinceTurn(): Promise<boolean> {
    return !isDeepStrictEqual(await contentsOf(this.database), this.atEndOfTurn);
  }

  /** Gives false if the stage holds a lock, or if rows that the schema made have been changed. */
  async reset(): Promise<boolean> {
    try {
      await whenUnlocked(() => this.database.emptyAllBut(Object.keys(this.fromSchema)));
    } catch (error) {
      if (!isSqlError(error)) throw error;
      return false;
    }
    return isDeepStrictEqual(await contentsOf(this.database), this.fromSchema);
  }
}

async function contentsOf(database: Database): Promise<Contents> {
  return Object.fromEntries(Object.entries(await snapshot(database)).filter(([, rows]) => rows.length > 0));
}
