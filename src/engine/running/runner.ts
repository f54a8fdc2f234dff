import { SetupError } from '../../contract/files/setup-error.ts';
import { loopPortsOf } from '../../contract/graphs/graph.ts';
import { describeCommand, type Stage } from '../../contract/stage.ts';
import { type Subject, subjectOf } from '../../contract/subject.ts';
import { during } from '../../core/activity.ts';
import { counted } from '../../core/finding.ts';
import type { Message } from '../../core/message.ts';
import {
  badEnding,
  COMMAND_NOT_RUN,
  describeExit,
  emittedBy,
  type History,
  messagesOf,
  wasHalted,
} from '../../core/script/history.ts';
import { type Action, messageCountOf, type Script } from '../../core/script/script.ts';
import { profileOf, savedProfiles } from '../../rig/ending/daemon-profile.ts';
import { quoteLog } from '../../rig/process/shell-step.ts';
import { crlfScriptRemedy, placeholderRemedy } from '../../rig/process/start-remedies.ts';
import type { Tap } from '../../rig/recorder.ts';
import { launchBrokers } from '../../rig/resources/private-broker.ts';
import { Rig } from '../../rig/rig.ts';
import type { Host } from '../../rig/run.ts';
import { oracleFor } from './oracle.ts';
import { withPartners } from './with-partners.ts';

/**
 * `short` is for a stage that is already known to hang, where waiting in full again would teach nothing. `early` and
 * `untimed` are for runs that are repeated if they time out: the second is a large run of a stage whose speed is unknown.
 */
export type Patience = 'full' | 'short' | 'early' | 'untimed';

const SHORT_PATIENCE = { atLeastMs: 400, silences: 3 };
const MOST_TRIES = 12;
const SIGNS_OF_LIFE = ['relayed', 'received', 'emitted', 'stored', 'requested'];
const DOING: Partial<Record<Action['do'], string>> = {
  send: 'sending',
  await: 'waiting for the stage',
  quiet: 'waiting for the stage to go quiet',
  pause: 'pausing',
  'restart-broker': 'restarting the broker',
  close: 'waiting for the stage to finish',
};

/** Starts one subject again and again, and learns how long it is worth waiting for. */
export class Runner {
  /** Set once a run with no input has hung, which means that every run would. */
  hangsAlways = false;
  /** Set once anything has come out, which shows that the stage can start. */
  hasAnswered = false;
  /** Notes from all runs on conclusions that rest only on a quiet period. */
  readonly caveats = new Set<string>();
  /** An upper estimate of the time that one message takes. */
  msPerMessage?: number;
  private longestSilenceMs = 0;
  private quickestAnswerMs?: number;
  private earlyRuns?: Promise<unknown>;
  private preambleYield?: Promise<Message[]>;
  private emptyRun?: Promise<History>;
  private unpromptedRun?: Promise<History>;

  constructor(
    readonly subject: Subject,
    readonly seed: number,
    readonly timeoutMs = Math.max(...subject.stages.map((stage) => stage.timeoutMs)),
  ) {}

  /** A runner for other stages of the same run. */
  for(subject: Subject): Runner {
    const runner = new Runner(subject, this.seed, this.timeoutMs);
    runner.msPerMessage = this.msPerMessage;
    return runner;
  }

  /** A runner for the same program under another contract, which keeps what this one has learnt of it. */
  continuedAs(subject: Subject, seed: number): Runner {
    const { hasAnswered, msPerMessage, longestSilenceMs, quickestAnswerMs, preambleYield } = this;
    const learnt = { hasAnswered, msPerMessage, longestSilenceMs, quickestAnswerMs, preambleYield };
    return Object.assign(new Runner(subject, seed, this.timeoutMs), learnt);
  }

  /** An upper estimate of the stage's start-up time. */
  get startMs(): number {
    return this.quickestAnswerMs ?? this.longestSilenceMs;
  }

  /** Starts what every run will need, so that it comes up while the messages are generated. */
  prepare(): Promise<void> {
    return launchBrokers(this.subject.stages);
  }

  async openRig(messageCount = 0, patience: Patience = 'full', tap?: Tap, host?: Host): Promise<Rig> {
    if (patience !== 'early') await this.idle();
    await this.findFences();
    this.preambleYield ??=
      this.subject.contract.preamble.length === 0 ? Promise.resolve([]) : this.runPreamble();
    return this.newRig(await this.preambleYield, messageCount, patience, tap, host);
  }

  async run(script: Script, patience: Patience = 'full', earlierTries = 0): Promise<History> {
    const count = messageCountOf(script);
    const rig = await this.openRig(count, patience);
    const started = performance.now();
    const history = await this.perform(rig, script);
    if (rig.wasHasty) return this.run(script, patience, this.anotherTry(earlierTries));
    if (count > 0 && !badEnding(history)) {
      const ms = performance.now() - started;
      this.msPerMessage = Math.min(this.msPerMessage ?? Infinity, ms / count);
      const firstAnswerMs = history.events.find(({ type }) => type === 'received')?.at ?? ms;
      this.quickestAnswerMs = Math.min(this.quickestAnswerMs ?? Infinity, firstAnswerMs);
    }
    await this.diagnose(history);
    return history;
  }

  /** A run that may overlap others. If it goes wrong in any way, it gives nothing and teaches us nothing. */
  async runEarly(script: Script, mayCrash = false): Promise<History | undefined> {
    try {
      const rig = await this.openRig(messageCountOf(script), 'early');
      const history = await performAll(rig, withPartners(script, this.subject, this.seed));
      // A stage that answered before it crashed did not fail for want of a port or a lock.
      const hasAnswered = mayCrash && !wasHalted(history) && messagesOf(history, 'received').length > 0;
      return rig.wasHasty || (badEnding(history) && !hasAnswered) ? undefined : history;
    } catch (error) {
      if (error instanceof SetupError) return undefined;
      throw error;
    }
  }

  /** Every other run waits for these early ones, and so is alone. */
  holdBackOtherRuns(earlyRuns: Promise<unknown>): void {
    this.earlyRuns = earlyRuns.finally(savedProfiles(this.subject.stages));
  }

  async idle(): Promise<void> {
    await this.earlyRuns;
  }

  /** Counts a run that was stopped before the stage was done, and throws after too many. Each retry waits longer. */
  anotherTry(earlierTries: number): number {
    if (earlierTries + 1 < MOST_TRIES) return earlierTries + 1;
    throw new SetupError(
      `"${this.subject.name}" was still at work each of the ${MOST_TRIES} times that its run seemed to be over`,
      'If it is only slow, raise "timeout". A stage that writes on a timer needs "control" for those messages.',
    );
  }

  /** Throws if a run ended badly because the stage cannot start at all, which is no verdict on the stage. */
  async diagnose(history: History): Promise<void> {
    const ending = badEnding(history);
    this.hasAnswered ||= history.events.some(
      ({ type }) => type === 'received' || type === 'stored' || type === 'emitted',
    );
    if (!ending) return;
    const isSilent = !history.events.some(({ type }) => SIGNS_OF_LIFE.includes(type));
    if (ending.type === 'exited' && (!isSilent || this.hasAnswered)) return;
    this.emptyRun ??= this.perform(this.newRig([], 0, ending.type === 'halted' ? 'short' : 'full'), [
      { do: 'close' },
    ]);
    const idle = await this.emptyRun;
    const idleEnding = badEnding(idle);
    if (idleEnding?.type === 'halted') this.hangsAlways ||= ending.type === 'halted';
    if (ending.type !== 'exited' || idleEnding?.type !== 'exited') return;
    if (!COMMAND_NOT_RUN.includes(idleEnding.code ?? 0) && !(await this.diesUnprompted())) return;
    const stage = this.subject.stages[idleEnding.stage];
    if (!stage) return;
    const problem = `"${stage.name}" (${describeCommand(stage.command)}) cannot start: it ${describeExit(idleEnding)} before it was sent anything`;
    throw new SetupError(
      problem,
      crlfScriptRemedy(stage) ?? placeholderRemedy(stage, String(idle.log)) ?? quoteLog(idle.log),
      stage.file ? { file: stage.file } : undefined,
    );
  }

  /**
   * Whether the stage fails with its input still open. Failing at the end of the input is different: grep exits
   * 1 on "no match".
   */
  private diesUnprompted(): Promise<boolean> {
    const script: Script = [{ do: 'await', until: 'exit', atMostMs: this.shortPatienceMs }];
    this.unpromptedRun ??= this.perform(this.newRig([], 0, 'full'), script);
    return this.unpromptedRun.then((history) => badEnding(history) !== undefined);
  }

  private get shortPatienceMs(): number {
    return Math.max(SHORT_PATIENCE.atLeastMs, SHORT_PATIENCE.silences * this.longestSilenceMs);
  }

  /** Studies each stage whose run cannot be ended by closing its input. `isReused` makes that every stage. */
  async findFences(isReused = false): Promise<void> {
    for (const [index, stage] of this.subject.stages.entries()) {
      const loopPorts = loopPortsOf(this.subject.edges, index);
      const profile = profileOf(stage);
      const needsFence =
        (isReused || stage.stop === 'signal' || loopPorts.length > 0) &&
        stage.wiring.output.transport !== 'reply';
      if (profile.isStudied || !needsFence || stage.contract.kind === 'aggregate') continue;
      profile.isStudied = true;
      const daemon: Stage = stage.stop === 'signal' ? stage : { ...stage, stop: 'signal' };
      profileOf(daemon).isStudied = true;
      const alone = this.for(subjectOf(daemon));
      await (await import('./fence.ts')).findFence(
        stage,
        this.seed,
        (script) => alone.run(script),
        loopPorts,
      );
      this.longestSilenceMs = Math.max(this.longestSilenceMs, alone.longestSilenceMs);
      if (this.subject.stages.length === 1) this.msPerMessage ??= alone.msPerMessage;
    }
  }

  private async runPreamble(): Promise<Message[]> {
    const history = await this.perform(this.newRig([], 0, 'full'), [{ do: 'close' }]);
    return [...messagesOf(history, 'received'), ...emittedBy(history)];
  }

  private newRig(
    preambleYield: Message[],
    messageCount: number,
    patience: Patience,
    tap?: Tap,
    host?: Host,
  ): Rig {
    const shortMs = Math.min(this.shortPatienceMs, this.timeoutMs);
    const earlyMs = Math.min(this.shortPatienceMs + SHORT_PATIENCE.atLeastMs, 2 * this.timeoutMs);
    const isShort = patience === 'short' || this.hangsAlways;
    const baseMs = isShort ? shortMs : patience === 'early' ? earlyMs : this.timeoutMs;
    const messageMs = Math.min(baseMs, Math.max(baseMs / 10, 20 * (this.msPerMessage ?? Infinity)));
    // A stage that writes only at the end is silent for as long as the whole batch takes.
    const batchMs = Math.min(2 * (this.msPerMessage ?? 0) * messageCount, 20 * baseMs);
    return new Rig(this.subject, {
      oracle: oracleFor(this.subject, this.seed),
      seed: this.seed,
      patienceMs: baseMs + batchMs,
      batchMs,
      messageMs: patience === 'untimed' ? 0 : messageMs,
      shortMs,
      preambleYield,
      tap,
      host,
    });
  }

  /** Stops the rig afterwards. */
  async perform(rig: Rig, script: Script): Promise<History> {
    try {
      return await performAll(rig, withPartners(script, this.subject, this.seed));
    } finally {
      for (const caveat of rig.history.caveats) this.caveats.add(caveat);
      this.longestSilenceMs = Math.max(this.longestSilenceMs, rig.longestSilenceMs);
    }
  }
}

let runCount = 0;

async function performAll(rig: Rig, script: Script): Promise<History> {
  const title = `run ${++runCount} (${counted(messageCountOf(script), 'message')})`;
  try {
    for (const action of script) {
      const doing = DOING[action.do];
      await during('run', doing ? `${title}, ${doing}` : title, () => rig.perform(action));
    }
    if (script.at(-1)?.do !== 'close') await rig.takeSnapshots();
    return rig.history;
  } finally {
    await rig.stop();
  }
}
