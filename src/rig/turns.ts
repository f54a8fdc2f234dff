import { setImmediate as afterPendingReads } from 'node:timers/promises';
import { ReusedTables } from './databases/reused-tables.ts';
import { profileOf } from './ending/daemon-profile.ts';
import { EndDetector, type Waiting } from './ending/end-detector.ts';
import { renewed } from './ending/fence-token.ts';
import type { RunResources } from './resources/run-resources.ts';
import type { RigParts } from './run.ts';

/** The turns of a reused process. Its input stays open, so a turn ends as a daemon's run does. */
export class Turns {
  private readonly tables: ReusedTables[] = [];

  constructor(
    private readonly run: RigParts,
    private readonly resources: RunResources,
  ) {}

  /** For when the resources are ready, and no table has been filled. */
  async beginFirst(): Promise<void> {
    for (const { stage } of this.run.running) {
      const database = await this.resources.databaseOf(stage);
      if (database) this.tables.push(await ReusedTables.of(database));
    }
    this.watchAnew();
  }

  /** Resets the resources and the tables, and then calls `setScene`. Gives false if the tables cannot be reset. */
  async beginNext(setScene: () => Promise<void>): Promise<boolean> {
    await this.resources.resetAllButDatabases();
    for (const tables of this.tables) if (!(await tables.reset())) return false;
    await setScene();
    for (const { queries } of this.run.running) for (const query of queries) await query.disownRows();
    this.watchAnew();
    return true;
  }

  /** Waits for each stage, upstream first, to answer what it was sent and then its fence. */
  async awaitEnd(waiting: Waiting): Promise<void> {
    const { running, relay, recorder } = this.run;
    for (const index of relay.shape.order) {
      await running[index]?.endDetector?.await(waiting);
      for (const query of running[index]?.queries ?? []) await query.catchUp();
      // What a stage wrote to another pipe before the fence may be next in line to be read.
      await afterPendingReads();
    }
    const rowCounts = await Promise.all(this.tables.map((tables) => tables.noteEndOfTurn()));
    recorder.history.snapshots = { rowCounts };
  }

  async haveTablesChangedSinceTurn(): Promise<boolean> {
    return (await Promise.all(this.tables.map((tables) => tables.haveChangedSinceTurn()))).includes(true);
  }

  private watchAnew(): void {
    for (const live of this.run.running) {
      const profile = profileOf(live.stage);
      profile.fence &&= renewed(profile.fence, 1);
      live.endDetector = new EndDetector(live);
      if (live.stage.database) live.endDetector.forgoFence();
    }
  }
}
