import { hasWorkFor } from '../../contract/contract.ts';
import type { Stage } from '../../contract/stage.ts';
import type { Fault } from '../../core/fault.ts';
import { counted, type Finding } from '../../core/finding.ts';
import type { JsonMessage, Message } from '../../core/message.ts';
import type { History } from '../../core/script/history.ts';
import type { Script } from '../../core/script/script.ts';
import { baselineOf } from '../../engine/baseline/baseline.ts';
import { distinct, withoutLongMessages } from '../../engine/sample.ts';
import type { Session } from '../../engine/session.ts';
import { type Experiment, type Observation, shrinkFirst } from '../../engine/shrinking/shrink.ts';
import { type Tally, tallyOf } from '../../judge/checks/flow/tally.ts';
import { judgeRun } from '../../judge/checks/judge-run.ts';
import { pair } from '../../judge/pairing/pair.ts';
import { forgetDisturbances } from '../../rig/ending/daemon-profile.ts';
import { probeService, type ServiceProbe } from '../calls/callers.ts';
import { remembers } from '../messages/order-dependence.ts';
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
};

export interface TrialResult {
  history: History;
  faults: Fault[];
  isVoid?: boolean;
}

/** Puts one stage through trials, and keeps count of what they lose and repeat. */
export class DisturbedRuns {
  readonly stage: Stage;
  private readonly totals = { sent: 0, lost: 0, repeated: 0, doubtful: 0 };

  private constructor(
    readonly session: Session,
    private readonly valid: JsonMessage[],
    /** Messages that yield an output, those best suited to show a loss first. */
    readonly pool: Message[],
    /** A service that the stage calls for these messages. */
    readonly probe: ServiceProbe | undefined,
    private readonly areAlike: boolean,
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
    return new DisturbedRuns(session, valid, pool, called, !pool.some((message) => alone.has(message)));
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

  async run(trial: DisturbedTrial, messages: Message[]): Promise<TrialResult> {
    // So that the first run of each trial waits in full.
    forgetDisturbances(this.stage);
    const { history, findings, tally, failsUndisturbed, isVoid } = await this.observe(trial, messages);
    if (isVoid) return { history, faults: [], isVoid };
    if (!failsUndisturbed) this.totals.sent += messages.length;
    this.totals.lost += tally.lost.length;
    this.totals.repeated += tally.repeated.length;
    this.totals.doubtful += tally.doubtful.length;
    const again: Experiment = (some) => this.observe(trial, some);
    return { history, faults: await shrinkFirst(this.session, again, messages, { findings, history }) };
  }

  private async observe(
    trial: DisturbedTrial,
    messages: Message[],
  ): Promise<Observation & { tally: StatefulTally; failsUndisturbed: boolean; isVoid: boolean }> {
    const { session } = this;
    const { contract } = session;
    const usual = session.known.withoutNonJson(await session.run(messages));
    const plan = trial(messages, usual);
    const history = session.known.withoutNonJson(await session.afresh([...session.setting, ...plan.script]));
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
    const isVoid = plan.isVoid?.(history) ?? false;
    const findings = failsUndisturbed || isVoid ? [] : plan.judge(history, tally);
    return { history, tally, failsUndisturbed, isVoid, findings };
  }
}
