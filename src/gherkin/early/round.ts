import { during } from '../../core/activity.ts';
import { badEnding } from '../../core/script/history.ts';
import type { Setting } from '../../core/script/script.ts';
import { ReusedProcess } from '../../engine/running/reused-process.ts';
import type { Runner } from '../../engine/running/runner.ts';
import { type EarlyScenario, NeedsOwnRun, type Prepare } from './early-scenario.ts';
import { ReusedTurn } from './reused-turn.ts';
import type { Scheduled } from './schedule.ts';

/** A scenario that ends its process has cost a start or a timeout, and must still be run again. */
const MOST_PROCESSES = 3;
const UNFIT = {
  holdsBack: 'it did not answer a message while its input was open',
  late: 'an output, an error record, a call or a row came after its scenario was over',
  tables: 'its tables could not be put back as the schema made them',
  ending: 'it did not end well after the last scenario',
};

/** Performs each of some scenarios once, in turn, on one live process, and then ends that process. */
export class Round {
  readonly passed: EarlyScenario[] = [];
  readonly failed: EarlyScenario[] = [];
  /** One process served every scenario, each passed, and nothing that came is in doubt. */
  isFaultless = true;
  unfit?: string;
  private process?: ReusedProcess;
  private starts = 0;

  constructor(
    private readonly runner: Runner,
    private readonly prepare: Prepare,
  ) {}

  async serve(scenarios: Scheduled[]): Promise<this> {
    try {
      for (const [at, scheduled] of scenarios.entries()) {
        const doing = `scenario ${at + 1} of ${scenarios.length} on one process`;
        await during('run', doing, () => this.takeTurn(scheduled));
        if (this.unfit || (!this.process && this.starts >= MOST_PROCESSES)) return this;
      }
      await this.close();
      return this;
    } finally {
      await this.process?.rig.stop();
    }
  }

  private async takeTurn(scheduled: Scheduled): Promise<void> {
    const turn = new ReusedTurn(this.runner.subject, (scene) => this.newTurn(scene));
    const scenario = this.prepare(scheduled, async () => turn);
    const began = performance.now();
    const result = await scenario.attempt();
    scenario.record({ seconds: (performance.now() - began) / 1000 });
    if (result !== 'declined') this[result].push(scenario);
    this.isFaultless &&= result === 'passed' || (result === 'declined' && !turn.hasBegun);
    if (this.process?.hasLateAnswers || this.process?.rig.wasHasty) this.unfit ??= UNFIT.late;
    if (!this.process || this.process.canServe) return;
    this.isFaultless = false;
    await this.process.rig.stop();
    this.process = undefined;
  }

  private async newTurn(scene: Setting): Promise<ReusedProcess> {
    if (!this.process) this.starts++;
    this.process ??= await ReusedProcess.open(this.runner);
    await this.process.beginTurn(scene);
    this.isFaultless &&= !this.process.mayHaveLateAnswers;
    if (this.process.holdsOutputBack) this.unfit = UNFIT.holdsBack;
    if (this.process.cannotBeReset) this.unfit ??= UNFIT.tables;
    if (this.unfit || !this.process.canServe) throw new NeedsOwnRun();
    return this.process;
  }

  private async close(): Promise<void> {
    if (!this.process) return;
    const ending = await this.process.close().catch(() => undefined);
    if (this.process.hasLateAnswers) this.unfit = UNFIT.late;
    else if (!ending || badEnding(ending)) this.unfit = UNFIT.ending;
    else if (ending.caveats.length > 0)
      for (const scenario of this.passed) scenario.record({ notes: ending.caveats });
  }
}
