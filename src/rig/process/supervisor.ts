import { mayRepeatAfterKill, redeliveryMs, stopsWithinMs } from '../../contract/promises/recovery.ts';
import { historyOfStage } from '../../core/script/along-edges.ts';
import type { Disturbance, Signal } from '../../core/script/script.ts';
import { relayOf } from '../databases/resource.ts';
import type { Oracle, RigParts } from '../run.ts';
import type { LiveStage } from './live-stage.ts';

/** Signals, restarts and cuts off the copies of one stage, in the middle of a run. */
export class Supervisor {
  private readonly live: LiveStage;
  private readonly resending: ReturnType<Oracle['resendingFor']>;
  private readonly deadlines = new Map<number, NodeJS.Timeout>();
  private redeliveryEnds = 0;
  /** While the stage is cut off from its broker, the copies that have exited since the cut. */
  private exitedWhileCut?: number[];
  /** The restart of a copy that noticed the cut only after it was over. */
  private lateRestart?: Promise<void>;

  constructor(
    private readonly run: RigParts,
    private readonly index: number,
    private readonly awaitReady: () => Promise<void>,
  ) {
    this.live = run.running[index] as LiveStage;
    this.resending = run.options.oracle.resendingFor(this.live.stage);
  }

  /** The stage may be silent: it still has time to stop, or its broker still has time to redeliver. */
  get isExcused(): boolean {
    const { replicas, inlet } = this.live;
    const hasTime = replicas.stopping.some((copy) => this.deadlines.has(copy));
    return hasTime || (performance.now() < this.redeliveryEnds && inlet !== undefined && inlet.backlog > 0);
  }

  get isDown(): boolean {
    return this.live.replicas.running.length === 0;
  }

  async perform(action: Disturbance): Promise<void> {
    if (this.live.replicas.isOver) return;
    this.live.endDetector?.disturb();
    if (action.do === 'signal') await this.signal(action.signal, action.copy);
    else if (action.do === 'restart') await this.restart(action.copy);
    else if (action.do === 'cut') this.cut(action.from);
    else {
      await (action.do === 'start' ? this.start() : this.reconnect());
      await this.awaitReady();
    }
  }

  /** Undoes what would keep the run from ending. A stage that was left down stays down. */
  async conclude(): Promise<void> {
    const { replicas } = this.live;
    for (const copy of replicas.frozen) await this.signal('SIGCONT', copy);
    await this.reconnect();
    await this.awaitStopped();
    await this.lateRestart;
    if (this.isDown) replicas.expectNoMore();
  }

  private awaitStopped(): Promise<void> {
    return this.run.liveness.expect(() => this.live.replicas.stopping.length === 0, 'it to obey SIGTERM');
  }

  stop(): void {
    for (const timer of this.deadlines.values()) clearTimeout(timer);
  }

  private async signal(signal: Signal, number: number | undefined): Promise<void> {
    const { replicas, stage } = this.live;
    const copies = replicas.running.filter((each) => each === (number ?? each));
    for (const copy of copies) {
      this.run.recorder.note({ type: 'signalled', stage: this.index, copy, signal });
      replicas.signal(copy, signal);
      if (signal === 'SIGTERM') this.setDeadline(copy);
    }
    if (signal === 'SIGTERM' || signal === 'SIGKILL') this.allowForRedelivery();
    if (signal !== 'SIGKILL') return;
    if (mayRepeatAfterKill(stage.contract)) this.run.recorder.allowRepeats(this.run.options.oracle);
    await this.run.liveness.expect(
      () => !replicas.running.some((each) => copies.includes(each)),
      'it to die',
    );
  }

  private setDeadline(copy: number): void {
    const { replicas, stage } = this.live;
    const ms = stopsWithinMs(stage.contract);
    if (ms === undefined || this.deadlines.has(copy)) return;
    const detail = `was still running ${ms / 1000} s after SIGTERM`;
    const expire = (): void => {
      if (replicas.stopping.includes(copy))
        this.run.liveness.advance({ type: 'halted', why: 'hang', detail });
    };
    // If this process was busy, an exit that has happened meanwhile must be heard of first.
    this.deadlines.set(
      copy,
      setTimeout(() => setImmediate(expire), ms),
    );
  }

  /**
   * Without a number, restarts the stopped and stopping copies, or all if there are none. A running copy is
   * stopped first.
   */
  private async restart(number: number | undefined): Promise<void> {
    const { replicas } = this.live;
    const down = replicas.numbers.filter(
      (each) => !replicas.running.includes(each) || replicas.stopping.includes(each),
    );
    const copies = number !== undefined ? [number] : down.length > 0 ? down : replicas.numbers;
    for (const copy of copies) {
      if (!down.includes(copy)) await this.signal('SIGTERM', copy);
      if (replicas.frozen.includes(copy)) await this.signal('SIGCONT', copy);
    }
    await this.awaitStopped();
    await Promise.all(copies.map((copy) => this.start(copy)));
    await this.awaitReady();
  }

  private async start(number?: number): Promise<void> {
    const { live, index } = this;
    const { recorder } = this.run;
    // The rows of the old copy must be known, to tell what the new one is to be sent.
    for (const query of live.queries) await query.catchUp();
    if (live.replicas.isOver || (number !== undefined && live.replicas.running.includes(number))) return;
    const copy = number ?? live.replicas.numbers.length + 1;
    clearTimeout(this.deadlines.get(copy));
    this.deadlines.delete(copy);
    const unread = live.replicas.unreadLines;
    recorder.note({ type: 'started', stage: index, copy });
    const started = live.start(copy);
    if (number !== undefined) this.allowForRedelivery();
    if (number !== undefined && !live.inlet) {
      if (index === 0) recorder.expectPreambleAgain();
      live.send(this.resending.next(historyOfStage(recorder.history, this.run.subject.edges, index), unread));
    }
    if (live.hasInputEnded) live.endInput();
    await started;
  }

  private cut(from: 'database' | undefined): void {
    const { replicas, stage, database } = this.live;
    const relays =
      from && database && stage.database ? [relayOf(database, stage.database)] : this.live.relays;
    const { recorder } = this.run;
    this.exitedWhileCut ??= [];
    replicas.excuse((copy) =>
      this.exitedWhileCut
        ? this.exitedWhileCut.push(copy)
        : (this.lateRestart = this.start(copy).catch((error) => this.run.liveness.fail(error))),
    );
    const connections = relays.reduce((sum, relay) => sum + relay.cut(), 0);
    recorder.note({ type: 'cut', stage: this.index, from, connections });
    if (mayRepeatAfterKill(stage.contract)) recorder.allowRepeats(this.run.options.oracle);
  }

  private async reconnect(): Promise<void> {
    const { exitedWhileCut } = this;
    if (!exitedWhileCut) return;
    this.exitedWhileCut = undefined;
    for (const relay of this.live.relays) relay.restore();
    this.live.database?.relay?.restore();
    this.run.recorder.note({ type: 'reconnected', stage: this.index });
    this.allowForRedelivery();
    await Promise.all(exitedWhileCut.map((copy) => this.start(copy)));
  }

  private allowForRedelivery(): void {
    const { stage } = this.live;
    const ms = redeliveryMs(stage);
    if (ms > 0) this.redeliveryEnds = performance.now() + ms + stage.timeoutMs;
  }
}
