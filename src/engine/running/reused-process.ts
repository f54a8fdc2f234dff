import { loopPortsOf } from '../../contract/graphs/graph.ts';
import { isBatchJob } from '../../contract/promises/batch-job.ts';
import { numberingOf } from '../../contract/promises/numbering.ts';
import type { Stage } from '../../contract/stage.ts';
import type { Subject } from '../../contract/subject.ts';
import { badEnding, type Event, type History, isPassed, messagesOf } from '../../core/script/history.ts';
import type { Script, Setting } from '../../core/script/script.ts';
import { type DaemonProfile, profileOf } from '../../rig/ending/daemon-profile.ts';
import type { Rig } from '../../rig/rig.ts';
import { findFence, hasToken } from './fence.ts';
import type { Runner } from './runner.ts';

/** Why no process of the subject can serve two scripts, whatever its stage files say. */
export function whyNotReusable({ stages, edges }: Subject): string | undefined {
  if (stages.some(remembersMessages)) return 'its contract says that it remembers messages';
  if (stages.some(({ inputs }) => inputs.size > 0)) return 'it remembers what its named inputs were sent';
  if (stages.some(isBatchJob)) return 'it is a batch job';
  if (stages.some((_, index) => loopPortsOf(edges, index).length > 0)) return 'it has a loop';
  return undefined;
}

/** A stage that has a database is taken to keep its state there, where it is reset. */
function remembersMessages({ contract, database }: Stage): boolean {
  if (contract.kind === 'aggregate' || numberingOf(contract)) return true;
  return !database && Boolean(contract.stateful || contract.dropsRepeats);
}

/** A runner for reused processes. What it learns of waiting for them says nothing about fresh ones. */
export function runnerForReuse(runner: Runner): Runner {
  return runner.for({ ...runner.subject, stages: runner.subject.stages.map((stage) => ({ ...stage })) });
}

/** One live process of each of a subject's stages, which serves scripts in turn. */
export class ReusedProcess {
  /** An output, an error record, a call or a row has come outside every turn. */
  hasLateAnswers = false;
  /** Something came while the fence was being looked for, and may have been late for the turn before. */
  mayHaveLateAnswers = false;
  /** It answered nothing for a whole timeout, with its input open. */
  holdsOutputBack = false;
  /** Its tables cannot be put back as the schema made them. */
  cannotBeReset = false;
  private lastTurn?: History;

  private constructor(
    readonly rig: Rig,
    private readonly runner: Runner,
    private needsFence: boolean,
  ) {}

  /** `runner` is from `runnerForReuse`. */
  static async open(runner: Runner): Promise<ReusedProcess> {
    const { stages, pipeline } = runner.subject;
    const [stage] = stages as [Stage];
    // A stage on its own is studied in the process that serves, which saves a start.
    const profile = profileOf(stage);
    const needsFence = !pipeline && !profile.isStudied && stage.wiring.output.transport !== 'reply';
    profile.isStudied ||= needsFence;
    await runner.findFences(true);
    const process = new ReusedProcess(await runner.openRig(), runner, needsFence);
    process.holdsOutputBack = Boolean(pipeline) && stages.map(profileOf).some(isHoldingBack);
    return process;
  }

  get canServe(): boolean {
    const { rig } = this;
    return !rig.hasStopped && !rig.wasHasty && !badEnding(rig.history);
  }

  async beginTurn(scene: Setting): Promise<void> {
    // After the first turn, so that a fault in how a process treats its first message is still seen.
    if (this.needsFence && this.lastTurn) await this.lookForFence(this.lastTurn);
    await this.reset(scene);
  }

  /** Waits for the fence, and gives the history of the turn. */
  async endTurn(): Promise<History> {
    await this.rig.endTurn();
    this.lastTurn = this.canServe ? this.rig.takeHistory() : this.rig.history;
    return this.lastTurn;
  }

  /** Ends the process as any run ends, which brings out all that it still owed. Gives that last stretch of history. */
  async close(): Promise<History> {
    try {
      await this.rig.perform({ do: 'close' });
      const hasLateRows = await this.rig.turns?.haveTablesChangedSinceTurn();
      this.hasLateAnswers ||= hasLateRows || answersIn(this.rig.history).length > 0 || this.rig.wasHasty;
      return this.rig.history;
    } finally {
      await this.rig.stop();
    }
  }

  private async reset(scene: Setting): Promise<void> {
    const { rig } = this;
    if (await rig.turns?.haveTablesChangedSinceTurn()) this.hasLateAnswers = true;
    if (!(await rig.beginTurn(scene))) this.cannotBeReset = true;
    if (answersIn(rig.takeHistory()).length > 0) this.hasLateAnswers = true;
  }

  private async lookForFence(earlier: History): Promise<void> {
    this.needsFence = false;
    const { subject, seed } = this.runner;
    const [stage] = subject.stages as [Stage];
    if (stage.database) {
      // A fence would leave rows behind, so such a stage has none.
      this.holdsOutputBack = answersIn(earlier).length === 0 && isHoldingBack(profileOf(stage));
      return;
    }
    const models = messagesOf(earlier, 'received').length > 0 ? messagesOf(earlier, 'sent') : [];
    const study = async (script: Script): Promise<History> => {
      await this.reset([]);
      for (const action of script) if (action.do !== 'close') await this.rig.perform(action);
      const history = await this.endTurn();
      const answers = answersIn(history);
      this.holdsOutputBack ||= answers.length === 0 && isHoldingBack(profileOf(stage));
      this.mayHaveLateAnswers ||= !answers.every((each) => isPassed(each) && hasToken(each.message));
      return { ...history, isExcerpt: true };
    };
    await findFence(stage, seed, study, [], models);
  }
}

function isHoldingBack({ flushesAtStop, timedOut }: DaemonProfile): boolean {
  return flushesAtStop || timedOut.has('answers');
}

function answersIn({ events }: History): Event[] {
  return events.filter((event) =>
    isPassed(event) ? event.type !== 'sent' && !event.aside : ['stored', 'requested'].includes(event.type),
  );
}
