// Starts are what scenarios cost. So a scenario that has only our own steps is performed early: in turn with others on
// one live process if its stage allows `reuse`, or else in a process that was started ahead. As with the early runs of
// the laws, that can only show that all is well. Cucumber runs any other scenario itself, alone, in a fresh process.

import { availableParallelism } from 'node:os';
import { hasPerson } from '../../contract/person.ts';
import { badEnding } from '../../core/script/history.ts';
import { allowsReuse, mayOverlap } from '../../engine/early/early-runs.ts';
import { whyNotReusable } from '../../engine/running/reused-process.ts';
import type { Runner } from '../../engine/running/runner.ts';
import type { StepRecord } from '../../report/record.ts';
import type { Scenario } from '../scenario.ts';
import { ScenarioText } from '../scenario-text.ts';
import type { RunSettings } from '../settings.ts';
import { EarlyScenario, type EarlySteps, NeedsOwnRun, type Prepare } from './early-scenario.ts';
import { serveInTurn } from './on-one-process.ts';
import { reuseHintAfter } from './reuse-hint.ts';
import { isAboutTheProcess } from './reused-turn.ts';
import { type Scheduled, schedule } from './schedule.ts';
import { StartedAhead } from './started-ahead.ts';

/** More than the cores, since a start is partly waiting. */
const MOST_LIVE = Math.min(8, 2 * availableParallelism());

export class EarlyScenarios {
  private settings: RunSettings = {};
  private readonly runners = new Map<string, Runner | undefined>();
  /** The scenarios that have been offered a reused process. They hold the records of those that passed there. */
  private readonly offered = new Map<Scheduled, StepRecord[] | undefined>();
  private readonly ahead = new Map<Scheduled, StartedAhead>();
  /** For a scenario that failed early, what it means if the scenario then passes alone. */
  private readonly suspicions = new Map<Scheduled, 'reuse' | 'overlap'>();
  /** The subjects whose last scenario passed: they are built and studied, and the next is likely to pass too. */
  private readonly proven = new Set<Runner>();
  private readonly unfitFor = { reuse: new Set<Runner>(), overlap: new Set<Runner>() };
  private readonly notes: string[] = [];

  constructor(private readonly steps: EarlySteps) {}

  /** For when Cucumber comes to a scenario. Unless that has passed, no process is left running. */
  async arriveAt(scenario: Scenario, settings: RunSettings): Promise<'passed' | undefined> {
    const position = schedule.positionOf(scenario.text.pickle);
    if (position === undefined) return undefined;
    this.settings = settings;
    const scheduled = schedule.scenarios[position] as Scheduled;
    const runner = await this.runnerOf(scheduled);
    if (runner && this.awaitsReuse(scheduled, runner)) await this.reuse(runner, position);
    const records = runner && (this.offered.get(scheduled) ?? (await this.takeTurnAhead(position, runner)));
    if (!records) await this.stop();
    if (!records && runner) this.proven.delete(runner);
    scenario.adopt(records ?? []);
    if (this.notes.length > 0) scenario.record({ notes: this.notes.splice(0) });
    return records && 'passed';
  }

  /** For a scenario that Cucumber has run alone, and that has passed. */
  notePass(scenario: Scenario): void {
    const scheduled = schedule.scenarios[schedule.positionOf(scenario.text.pickle) ?? -1];
    if (!scheduled || !scenario.hasStarted) return;
    const { runner, subject } = scenario;
    this.proven.add(runner);
    if (this.isPlain(scheduled)) this.hintAtReuse(scenario);
    else if (allowsReuse(runner.subject) && this.hasUsersCode(scheduled))
      this.notes.push(
        `Scenarios with steps or hooks of your own start "${subject.name}" afresh, despite "reuse".`,
      );
    // A stage that exits as its contract says has failed early for that alone.
    const suspicion = badEnding(scenario.history) ? undefined : this.suspicions.get(scheduled);
    if (suspicion === 'reuse')
      this.giveUpReuse(runner, 'a scenario failed in a shared process, and passed in a fresh one');
    if (suspicion === 'overlap') {
      this.unfitFor.overlap.add(runner);
      this.notes.push(
        `A scenario failed while other copies of "${subject.name}" were starting, and passed alone. If copies share a file or a port, set "exclusive: true" in the stage file.`,
      );
    }
    if (this.notes.length > 0) scenario.record({ notes: this.notes.splice(0) });
  }

  /** Ends the processes that were started ahead. */
  async stop(): Promise<void> {
    await Promise.all([...this.ahead.values()].map((each) => each.cancel()));
    this.ahead.clear();
  }

  private readonly prepare: Prepare = (scheduled, rigFor) =>
    new EarlyScenario(scheduled, { steps: this.steps, settings: this.settings }, rigFor);

  private hasUsersCode({ needsCucumber, pickle }: Scheduled): boolean {
    return needsCucumber || pickle.steps.some(({ text }) => !this.steps.meaningOf(text).keyword);
  }

  private isPlain({ needsCucumber, pickle }: Scheduled): boolean {
    return !needsCucumber && pickle.steps.every((step) => this.steps.find(step));
  }

  /** What the scenario tests, if it may be performed early. Its first steps say, and they start nothing. */
  private async runnerOf(scheduled: Scheduled): Promise<Runner | undefined> {
    if (!this.isPlain(scheduled)) return undefined;
    const { steps, uri } = scheduled.pickle;
    const meanings = steps.map(({ text }) => this.steps.meaningOf(text));
    if (meanings.some(({ expectsFailingExit }) => expectsFailingExit)) return undefined;
    const givens = steps.slice(
      0,
      Math.max(
        0,
        meanings.findIndex(({ keyword, acts }) => acts || keyword !== 'Given'),
      ),
    );
    const key = JSON.stringify([uri, givens.map(({ text, argument }) => [text, argument])]);
    if (!this.runners.has(key)) {
      const scout = this.prepare(scheduled, () => Promise.reject(new NeedsOwnRun()));
      const runner = await scout
        .performSteps(givens)
        .then(() => scout.runner)
        .catch(() => undefined);
      const isAudited = runner?.subject.stages.some(({ contract }) => contract.aggregation);
      this.runners.set(key, !runner || isAudited || hasPerson(runner.subject) ? undefined : runner);
    }
    return this.runners.get(key);
  }

  private awaitsReuse(scheduled: Scheduled, runner: Runner): boolean {
    if (!allowsReuse(runner.subject) || this.offered.has(scheduled) || this.unfitFor.reuse.has(runner))
      return false;
    return !isAboutTheProcess(new ScenarioText(scheduled.pickle, scheduled.document, this.steps.meaningOf));
  }

  /** Serves the runner's scenarios as far as the next one with code of the user's, which may change what they meet. */
  private async reuse(runner: Runner, position: number): Promise<void> {
    const obstacle = whyNotReusable(runner.subject);
    if (obstacle) return this.giveUpReuse(runner, obstacle);
    const scenarios: Scheduled[] = [];
    for (const each of schedule.scenarios.slice(position)) {
      if (this.hasUsersCode(each)) break;
      if ((await this.runnerOf(each)) === runner && this.awaitsReuse(each, runner)) scenarios.push(each);
    }
    for (const each of scenarios) this.offered.set(each, undefined);
    if (scenarios.length < 2) return;
    await this.stop();
    const { passed, failed, unfit } = await serveInTurn(runner, scenarios, this.prepare);
    for (const { scheduled, records } of passed) this.offered.set(scheduled, records);
    for (const each of failed) this.suspicions.set(each, 'reuse');
    if (unfit) this.giveUpReuse(runner, unfit);
  }

  private giveUpReuse(runner: Runner, why: string): void {
    this.unfitFor.reuse.add(runner);
    this.notes.push(`"${runner.subject.name}" is not fit for "reuse": ${why}.`);
  }

  private async takeTurnAhead(position: number, runner: Runner): Promise<StepRecord[] | undefined> {
    const scheduled = schedule.scenarios[position] as Scheduled;
    const upcoming = await this.upcomingFrom(position);
    if (upcoming.size < 2 && !this.ahead.has(scheduled)) return undefined;
    for (const [each, itsRunner] of upcoming)
      if (!this.ahead.has(each)) this.ahead.set(each, new StartedAhead(each, itsRunner, this.prepare));
    const started = this.ahead.get(scheduled) as StartedAhead;
    const result = await started.takeTurn();
    this.ahead.delete(scheduled);
    if (result === 'failed') this.suspicions.set(scheduled, 'overlap');
    if (result !== 'passed') return undefined;
    this.proven.add(runner);
    this.hintAtReuse(started.scenario);
    return started.scenario.records;
  }

  /** The scenarios from this one on that may be live together. One that must be alone ends the list. */
  private async upcomingFrom(position: number): Promise<Map<Scheduled, Runner>> {
    const upcoming = new Map<Scheduled, Runner>();
    for (let at = position; at < schedule.scenarios.length && upcoming.size < MOST_LIVE; at++) {
      const scheduled = schedule.scenarios[at] as Scheduled;
      if (this.offered.get(scheduled)) continue;
      const runner = await this.runnerOf(scheduled);
      if (!runner || !this.proven.has(runner) || !mayOverlap(runner.subject)) break;
      if (
        this.unfitFor.overlap.has(runner) ||
        this.suspicions.has(scheduled) ||
        this.awaitsReuse(scheduled, runner)
      )
        break;
      upcoming.set(scheduled, runner);
    }
    return upcoming;
  }

  private hintAtReuse(scenario: Scenario): void {
    const hint = reuseHintAfter(scenario);
    if (hint) this.notes.push(hint);
  }
}
