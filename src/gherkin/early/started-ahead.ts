import type { Runner } from '../../engine/running/runner.ts';
import { savedProfiles } from '../../rig/ending/daemon-profile.ts';
import type { Rig } from '../../rig/rig.ts';
import { type EarlyResult, type EarlyScenario, NeedsOwnRun, type Prepare } from './early-scenario.ts';
import type { Scheduled } from './schedule.ts';

/** A scenario whose process starts while earlier ones run. It is sent nothing until its turn, so the order is kept. */
export class StartedAhead {
  readonly scenario: EarlyScenario;
  private readonly result: Promise<EarlyResult>;
  private readonly isWanted: Promise<boolean>;
  private decide = (_isWanted: boolean): void => {};

  constructor(
    scheduled: Scheduled,
    private readonly runner: Runner,
    prepare: Prepare,
  ) {
    this.isWanted = new Promise((resolve) => (this.decide = resolve));
    this.scenario = prepare(scheduled, () => this.openRig());
    this.result = this.scenario.attempt();
  }

  async takeTurn(): Promise<EarlyResult> {
    const forgetTimeouts = savedProfiles(this.runner.subject.stages);
    const began = performance.now();
    this.decide(true);
    const result = await this.result;
    this.scenario.record({ seconds: (performance.now() - began) / 1000 });
    if (result !== 'passed') forgetTimeouts();
    return result;
  }

  async cancel(): Promise<void> {
    this.decide(false);
    await Promise.allSettled([this.scenario.stop(), this.result]);
  }

  private async openRig(): Promise<Rig> {
    const rig = await this.runner.openRig();
    rig.onHoldUntil = async () => {
      rig.onHoldUntil = undefined;
      if (!(await this.isWanted)) throw new NeedsOwnRun();
      // A stage that finds another copy running may leave quietly, and would then seem to have dropped its input.
      if (rig.hasStopped) throw new Error('the process did not wait for its turn');
    };
    return rig;
  }
}
