import type { PickleStep } from '@cucumber/messages';
import { badEnding, type History } from '../../core/script/history.ts';
import type { Action, Setting } from '../../core/script/script.ts';
import type { Runner } from '../../engine/running/runner.ts';
import { Session } from '../../engine/session.ts';
import { loadPlugins } from '../../plugins/load.ts';
import type { StepRecord } from '../../report/record.ts';
import { conclude } from '../implicit-checks.ts';
import { Scenario, type ScenarioRig } from '../scenario.ts';
import { ScenarioText, type StepMeaning } from '../scenario-text.ts';
import type { RunSettings } from '../settings.ts';
import { rootFor } from '../shared-cache.ts';
import type { Scheduled } from './schedule.ts';

/** The vocabulary, as far as an early scenario needs it. */
export interface EarlySteps {
  meaningOf(text: string): StepMeaning;
  /** Gives nothing for a step that only Cucumber may run, such as a user's own. */
  find(step: PickleStep): ((scenario: Scenario) => unknown) | undefined;
}

/** `declined`: the scenario cannot be performed early, which says nothing about the stage. */
export type EarlyResult = 'passed' | 'failed' | 'declined';

export class NeedsOwnRun extends Error {}

/** More processes would run beside those that are live. */
class SessionWithoutRuns extends Session {
  override afresh(): Promise<History> {
    return Promise.reject(new NeedsOwnRun());
  }
}

/** A scenario that is performed before Cucumber comes to it, on a process that is reused or was started ahead. */
export class EarlyScenario extends Scenario {
  /** The services that its steps script or count the calls to. */
  readonly namedServices = new Set<string>();

  constructor(
    readonly scheduled: Scheduled,
    private readonly run: { steps: EarlySteps; settings: RunSettings },
    private readonly rigFor: (scenario: EarlyScenario) => Promise<ScenarioRig>,
    readonly records: StepRecord[] = [],
  ) {
    const text = new ScenarioText(scheduled.pickle, scheduled.document, run.steps.meaningOf);
    super(text, run.settings, (record) => records.push(record));
  }

  override get reportsFailures(): boolean {
    return false;
  }

  /** Runs the steps and the implicit checks, as Cucumber would. */
  async attempt(): Promise<EarlyResult> {
    try {
      await this.performSteps(this.text.pickle.steps);
      this.text.begin(undefined);
      await conclude(this);
      await this.stop();
      return 'passed';
    } catch (error) {
      await this.stop().catch(() => {});
      return error instanceof NeedsOwnRun ? 'declined' : 'failed';
    }
  }

  async performSteps(steps: readonly PickleStep[]): Promise<void> {
    await loadPlugins(rootFor(this.text.file, this.run.settings));
    for (const step of steps) {
      const perform = this.run.steps.find(step);
      this.text.begin(step);
      if (!perform || (await perform(this)) === 'skipped' || this.waived) throw new NeedsOwnRun();
    }
  }

  /** Even an exit that the contract allows is not trusted, since the processes beside this one may have caused it. */
  override async perform(action: Action): Promise<void> {
    await super.perform(action);
    if (badEnding(this.history)) throw new Error('the run ended badly');
  }

  override requireService(name: string): void {
    super.requireService(name);
    this.namedServices.add(name);
  }

  protected override openRig(): Promise<ScenarioRig> {
    return this.rigFor(this);
  }

  protected override newSession(runner: Runner, setting: Setting): Session {
    return new SessionWithoutRuns(runner, setting);
  }
}

/** Makes a scheduled scenario ready to be performed on the rig that `rigFor` gives. */
export type Prepare = (
  scheduled: Scheduled,
  rigFor: (scenario: EarlyScenario) => Promise<ScenarioRig>,
) => EarlyScenario;
