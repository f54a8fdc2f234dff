import type { Fault } from '../../checks/fault.ts';
import { counted, type Finding } from '../../checks/finding.ts';
import { judgeRun } from '../../checks/judge-run.ts';
import { type Tally, tallyOf } from '../../checks/tally.ts';
import { hasWorkFor } from '../../contract/contract.ts';
import type { Stage } from '../../contract/stage.ts';
import type { JsonMessage, Message } from '../../json/message.ts';
import { pair } from '../../outcomes/pair.ts';
import { forgetDisturbances } from '../../rig/habits.ts';
import type { History } from '../../script/history.ts';
import type { Script } from '../../script/script.ts';
import { type Line, lineTo } from '../callers.ts';
import type { Lab } from '../lab.ts';
import { remembers } from '../order-dependence.ts';
import { distinct, withoutGiants } from '../sample.ts';
import { type Experiment, shrinkFirst } from '../shrink.ts';
import { survey } from '../survey.ts';
import { doubtAbout, type StatefulTally, statefulTally } from './stateful-tally.ts';

/** One way to disturb a run of any messages. `usual` is their undisturbed run. */
export type Trial = (
  messages: Message[],
  usual: History,
) => { script: Script; judge(history: History, tally: Tally): Finding[] };

export interface TrialResult {
  history: History;
  faults: Fault[];
}

/** Puts one stage through trials, and keeps count of what they lose and repeat. */
export class Trials {
  readonly stage: Stage;
  private readonly totals = { sent: 0, lost: 0, repeated: 0, doubtful: 0 };

  private constructor(
    readonly lab: Lab,
    private readonly valid: JsonMessage[],
    /** Messages that come out, the most telling first. */
    readonly pool: Message[],
    /** A service that the stage calls for them. */
    readonly line: Line | undefined,
    private readonly areAlike: boolean,
  ) {
    this.stage = lab.firstStage;
  }

  static async on(lab: Lab, valid: JsonMessage[]): Promise<Trials> {
    const { contract } = lab;
    const { productive, history } = await survey(lab, valid);
    const alone = new Set(
      pair(history, contract).outcomes.flatMap(({ inputs }) => (inputs.length === 1 ? inputs : [])),
    );
    const rank = (message: JsonMessage): number =>
      (alone.has(message) ? 0 : 4) + (hasWorkFor(contract, message.value) ? 0 : 2) + (message.hazard ? 1 : 0);
    const pool = distinct(withoutGiants(productive)).sort((a, b) => rank(a) - rank(b));
    let called: Line | undefined;
    for (const service of contract.services) {
      const line = called ?? (await lineTo(lab, service));
      if (line.callsIn(history).length > 0) called = line;
    }
    return new Trials(lab, valid, pool, called, !pool.some((message) => alone.has(message)));
  }

  /** As in "36 messages sent, 0 lost, 2 repeated." */
  get account(): string {
    const { sent, lost, repeated, doubtful } = this.totals;
    const blur = this.areAlike ? ' Nothing tells these messages apart, so a repeat could hide a loss.' : '';
    return `${counted(sent, 'message')} sent, ${lost} lost, ${repeated} repeated.${doubtAbout(doubtful)}${blur}`;
  }

  get cases(): number {
    return this.totals.sent;
  }

  async run(trial: Trial, messages: Message[]): Promise<TrialResult> {
    // So that the first run of each trial waits in full.
    forgetDisturbances(this.stage);
    const { history, findings, tally, isAmiss } = await this.observe(trial, messages);
    if (!isAmiss) this.totals.sent += messages.length;
    this.totals.lost += tally.lost.length;
    this.totals.repeated += tally.repeated.length;
    this.totals.doubtful += tally.doubtful.length;
    const again: Experiment = (some) => this.observe(trial, some);
    return { history, faults: await shrinkFirst(this.lab, again, messages, { findings, history }) };
  }

  private async observe(
    trial: Trial,
    messages: Message[],
  ): Promise<{ history: History; findings: Finding[]; tally: StatefulTally; isAmiss: boolean }> {
    const { lab } = this;
    const { contract } = lab;
    const usual = lab.known.tidied(await lab.run(messages));
    const { script, judge } = trial(messages, usual);
    const history = lab.known.tidied(await lab.afresh([...lab.setting, ...script]));
    let tally: StatefulTally = { ...tallyOf(usual, history, contract, false), doubtful: [] };
    const differs = tally.lost.length + tally.repeated.length > 0;
    const mayVary = differs && contract.kind !== 'map';
    if (contract.stateful || (mayVary && ((await remembers(lab, this.valid)) || lab.noise.isPervasive)))
      tally = await statefulTally(lab, messages, usual, history);
    // What goes wrong undisturbed is another law's to tell.
    const isAmiss =
      lab.known.upsets(usual) ||
      judgeRun(usual, lab.subject).some(({ law }) => law === 'no-loss' || law === 'no-duplicates');
    return { history, tally, isAmiss, findings: isAmiss ? [] : judge(history, tally) };
  }
}
