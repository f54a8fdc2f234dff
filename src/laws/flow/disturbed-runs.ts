import { hasWorkFor } from '../../contract/contract.ts';
import type { Stage } from '../../contract/stage.ts';
import type { Fault } from '../../core/fault.ts';
import { counted, type Finding } from '../../core/finding.ts';
import type { JsonMessage, Message } from '../../core/message.ts';
import type { History } from '../../core/script/history.ts';
import type { Script } from '../../core/script/script.ts';
import { baselineOf } from '../../engine/baseline/baseline.ts';
import { type EarlyRun, mayOverlap } from '../../engine/early/early-runs.ts';
import { distinct, withoutLongMessages } from '../../engine/sample.ts';
import type { Session } from '../../engine/session.ts';
import { type Experiment, type Observation, shrinkFirst } from '../../engine/shrinking/shrink.ts';
import { type Tally, tallyOf } from '../../judge/checks/flow/tally.ts';
import { judgeRun } from '../../judge/checks/judge-run.ts';
import { pair } from '../../judge/pairing/pair.ts';
import { forgetDisturbances } from '../../rig/ending/daemon-profile.ts';
import { probeService, type ServiceProbe } from '../calls/callers.ts';
import { remembers } from '../messages/order-dependence.ts';
import { forBusyMachine, reachedEveryMilestone } from './early-trials.ts';
import { doubtAbout, type StatefulTally, statefulTally } from './stateful-tally.ts';

/** One way to disturb a run of any messages. `usual` is their undisturbed run. */
export type DisturbedTrial = (
  messages: Message[],
  usual: History,
) => {
  script: Script;
  judge(history: History, tally: Tally): Finding[];
  /** Whether the run went another way than the script meant, so that it is neither judged nor counted. */
  isVoid?(history: History): boolean;
  /** Whether `judge` might excuse something as an effect of slowness, which other runs at the same time would add to. */
  needsExcuse?(tally: Tally): boolean;
};

type Plan = ReturnType<DisturbedTrial>;

interface Tallied {
  history: History;
  tally: StatefulTally;
  failsUndisturbed: boolean;
  isVoid: boolean;
}

export interface TrialResult {
  history: History;
  faults: Fault[];
  isVoid?: boolean;
}

/** Puts one stage through trials, and keeps count of what they lose and repeat. */
export class DisturbedRuns {
  readonly stage: Stage;
  private readonly totals = { sent: 0, lost: 0, repeated: 0, doubtful: 0 };
  /** Two trials may come to the same script, and one run must not count for both. */
  private readonly counted = new Set<History>();

  private constructor(
    readonly session: Session,
    private readonly valid: JsonMessage[],
    /** Messages that yield an output, those best suited to show a loss first. */
    readonly pool: Message[],
    /** A service that the stage calls for these messages. */
    readonly probe: ServiceProbe | undefined,
    private readonly areAlike: boolean,
    /** The stage's start-up time. It is fixed, so that a trial gives the same script when planned and when judged. */
    readonly startMs: number,
  ) {
    this.stage = session.firstStage;
  }

  static async on(session: Session, valid: JsonMessage[]): Promise<DisturbedRuns> {
    const { contract } = session;
    const { productive, history } = await baselineOf(session, valid);
    const alone = new Set(
      pair(history, contract).outcomes.flatMap(({ inputs }) => (inputs.length === 1 ? inputs : [])),
    );
    const rank = (message: JsonMessage): number =>
      (alone.has(message) ? 0 : 4) + (hasWorkFor(contract, message.value) ? 0 : 2) + (message.hazard ? 1 : 0);
    const pool = distinct(withoutLongMessages(productive)).sort((a, b) => rank(a) - rank(b));
    let called: ServiceProbe | undefined;
    for (const service of contract.services) {
      const probe = called ?? (await probeService(session, service));
      if (probe.callsIn(history).length > 0) called = probe;
    }
    const startMs = await session.remember('start of trials', valid, async () => session.runner.startMs);
    const areAlike = !pool.some((message) => alone.has(message));
    return new DisturbedRuns(session, valid, pool, called, areAlike, startMs);
  }

  /** The early runs of a law: those that its plans list, if the stage's runs may overlap. */
  static async early(
    session: Session,
    valid: JsonMessage[],
    plansOf: (trials: DisturbedRuns) => (() => Promise<EarlyRun[]>)[],
  ): Promise<EarlyRun[]> {
    if (!mayOverlap(session.subject)) return [];
    const trials = await DisturbedRuns.on(session, valid);
    const runs: EarlyRun[] = [];
    // In turn, since a plan may need an undisturbed run, and that is made alone.
    for (const plan of trials.pool.length > 0 ? plansOf(trials) : []) runs.push(...(await plan()));
    return runs;
  }

  /** As in "36 messages sent, 0 lost, 2 repeated." */
  get account(): string {
    const { sent, lost, repeated, doubtful } = this.totals;
    const caveat = this.areAlike ? ' Nothing tells these messages apart, so a repeat could hide a loss.' : '';
    return `${counted(sent, 'message')} sent, ${lost} lost, ${repeated} repeated.${doubtAbout(doubtful)}${caveat}`;
  }

  get cases(): number {
    return this.totals.sent;
  }

  /** The run of these messages with no disturbance. */
  async usualRun(messages: Message[]): Promise<History> {
    return this.session.known.withoutNonJson(await this.session.run(messages));
  }

  async earlyRuns(
    trial: DisturbedTrial,
    messages: Message[],
    timing?: EarlyRun['timing'],
  ): Promise<EarlyRun[]> {
    const plan = trial(messages, await this.usualRun(messages));
    return [{ scripts: [this.earlyScript(plan)], process: 'own', timing }];
  }

  /** The result of a trial's early run, if it had one, and nothing was wrong with that. */
  async passedEarly(trial: DisturbedTrial, messages: Message[]): Promise<TrialResult | undefined> {
    if (!this.session.hasRun(messages)) return undefined;
    const plan = trial(messages, await this.usualRun(messages));
    let observed: Tallied | undefined;
    const passed = await this.session.passedEarly([this.earlyScript(plan)], async ([run]) => {
      if (!run || this.counted.has(run) || !reachedEveryMilestone(run)) return false;
      this.counted.add(run);
      observed = await this.tallied(plan, messages, run);
      return !plan.needsExcuse?.(observed.tally) && findingsOf(plan, observed).length === 0;
    });
    if (!passed || !observed) return undefined;
    this.count(observed, messages);
    return { history: observed.history, faults: [], isVoid: observed.isVoid };
  }

  async run(trial: DisturbedTrial, messages: Message[]): Promise<TrialResult> {
    return (await this.passedEarly(trial, messages)) ?? this.runAlone(trial, messages);
  }

  async runAlone(trial: DisturbedTrial, messages: Message[]): Promise<TrialResult> {
    await this.session.runner.idle();
    // So that the first run of each trial waits in full.
    forgetDisturbances(this.stage);
    const observed = await this.observe(trial, messages);
    const { history, isVoid } = observed;
    this.count(observed, messages);
    const again: Experiment = (some) => this.observe(trial, some);
    return { history, isVoid, faults: await shrinkFirst(this.session, again, messages, observed) };
  }

  private earlyScript({ script }: Plan): Script {
    return [...this.session.setting, ...forBusyMachine(script, this.stage)];
  }

  private count({ tally, failsUndisturbed, isVoid }: Tallied, messages: Message[]): void {
    if (isVoid) return;
    if (!failsUndisturbed) this.totals.sent += messages.length;
    this.totals.lost += tally.lost.length;
    this.totals.repeated += tally.repeated.length;
    this.totals.doubtful += tally.doubtful.length;
  }

  private async observe(trial: DisturbedTrial, messages: Message[]): Promise<Tallied & Observation> {
    const plan = trial(messages, await this.usualRun(messages));
    const run = await this.session.afresh([...this.session.setting, ...plan.script]);
    const tallied = await this.tallied(plan, messages, run);
    return { ...tallied, findings: findingsOf(plan, tallied) };
  }

  private async tallied(plan: Plan, messages: Message[], run: History): Promise<Tallied> {
    const { session } = this;
    const { contract } = session;
    const [usual, history] = [await this.usualRun(messages), session.known.withoutNonJson(run)];
    let tally: StatefulTally = { ...tallyOf(usual, history, contract, false), doubtful: [] };
    const differs = tally.lost.length + tally.repeated.length > 0;
    const mayVary = differs && contract.kind !== 'map';
    if (
      contract.stateful ||
      (mayVary && ((await remembers(session, this.valid)) || session.noise.isPervasive))
    )
      tally = await statefulTally(session, messages, usual, history);
    // A fault that also shows in the undisturbed run is for another law to report.
    const failsUndisturbed =
      session.known.distortsCounts(usual) ||
      judgeRun(usual, session.subject).some(({ law }) => law === 'no-loss' || law === 'no-duplicates');
    return { history, tally, failsUndisturbed, isVoid: plan.isVoid?.(history) ?? false };
  }
}

function findingsOf(plan: Plan, { history, tally, failsUndisturbed, isVoid }: Tallied): Finding[] {
  return failsUndisturbed || isVoid ? [] : plan.judge(history, tally);
}
