import {
  mayRepeatAfterKill,
  redeliveryMs,
  statedRedeliveryMs,
  stopsWithinMs,
} from '../../contract/promises/recovery.ts';
import { historyOfStage } from '../../core/script/along-edges.ts';
import type { Disturbance, Signal, Watch } from '../../core/script/script.ts';
import type { BrokerRelay } from '../resources/broker-relay.ts';
import type { Oracle, RigParts } from '../run.ts';
import { awaitHandover } from '../wires/handover.ts';
import type { Port } from '../wires/ports.ts';
import type { Upstream } from '../wires/upstream.ts';
import { AcknowledgementWatch, type Order } from './acknowledgement-watch.ts';
import type { LiveStage } from './live-stage.ts';

const LOOK_AT_CLOCK_MS = 100;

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
    private readonly upstream: Upstream,
    private readonly awaitReady: () => Promise<void>,
  ) {
    this.live = run.running[index] as LiveStage;
    this.resending = run.options.oracle.resendingFor(this.live.stage);
  }

  /** The stage may be silent: it still has time to stop, or its broker still has time to redeliver. */
  get isExcused(): boolean {
    const { replicas, inlet } = this.live;
    const hasTime = replicas.stopping.some((copy) => this.deadlines.has(copy));
    return (
      hasTime || this.mayRecoverMore || (this.isRedelivering && inlet !== undefined && inlet.backlog > 0)
    );
  }

  private get isRedelivering(): boolean {
    return performance.now() < this.redeliveryEnds;
  }

  /** A stage that states its `redelivery` may keep a dead copy's work where the broker's counts do not show it. */
  private get mayRecoverMore(): boolean {
    const { stage, endDetector } = this.live;
    const isStated = statedRedeliveryMs(stage.contract) !== undefined;
    return isStated && this.isRedelivering && !this.isDown && endDetector?.pending.isComplete === false;
  }

  private get ports(): Port[] {
    return Object.values(this.live.ports).flatMap((port) => port ?? []);
  }

  private get relays(): BrokerRelay[] {
    return relaysOf(this.ports);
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
    else if (action.do === 'withhold') this.withhold();
    else if (action.do === 'watch') await this.watch(action);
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
    await this.run.liveness.waiter.until(() => !this.mayRecoverMore, LOOK_AT_CLOCK_MS);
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
    this.stopWithholding();
    await this.run.liveness.expect(
      () => !replicas.running.some((each) => copies.includes(each)),
      'it to die',
    );
    if (this.isDown) await Promise.all(this.ports.map(({ channel }) => channel.expireClients?.()));
  }

  private async watch({ messages, outputs, caveat }: Watch): Promise<void> {
    const watch = new AcknowledgementWatch(this.live, this.run, this.relays);
    const unsent = [...messages];
    let order: Order = 'output first';
    for (const due of outputs)
      if (order === 'output first')
        order = await watch.follow(() => this.upstream.send(unsent.splice(0, 1)), due);
    if (caveat && order === 'neither came') this.run.recorder.addCaveat(caveat);
    if (order === 'acknowledgement first') {
      await this.signal('SIGKILL', undefined);
      await this.restart(undefined);
    }
    this.upstream.send(unsent);
  }

  private withhold(): void {
    const { recorder, liveness } = this.run;
    const broker = this.live.ports.output?.traits.broker;
    // A stage may be given the address of one wire, and use it for every wire on that broker.
    for (const relay of relaysOf(this.ports.filter(({ traits }) => traits.broker === broker)))
      relay.withhold(() => {
        recorder.note({ type: 'withheld', stage: this.index });
        liveness.waiter.notify();
      });
  }

  /**
   * A stage that got through all its input did not wait for its outputs to be confirmed. Some brokers' clients never
   * do, and what they have written outlives a kill, so it is delivered. On Kafka, a commit must wait for its outputs,
   * and on HTTP for their replies.
   */
  private stopWithholding(): void {
    const { inlet, ports } = this.live;
    const broker = ports.output?.traits.broker;
    const isOnItsWay = broker && inlet?.isSettled && broker !== inlet.port.traits.broker;
    for (const relay of this.relays) relay.stopWithholding(isOnItsWay ? 'deliver' : 'discard');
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
    if (number !== undefined && live.inputs.size > 0) await this.refillPipes();
    if (number !== undefined && !live.inlet) {
      if (index === 0) recorder.expectPreambleAgain();
      live.send(this.resending.next(historyOfStage(recorder.history, this.run.subject.edges, index), unread));
    }
    if (live.hasInputEnded) live.endInput();
    await started;
  }

  /** A pipe keeps nothing, so a restarted stage is sent all that its named pipes had, before its main input. */
  private async refillPipes(): Promise<void> {
    const { inputs, untaken } = this.live;
    untaken.clear();
    for (const [name, input] of [...inputs].filter(([, { isPipe }]) => isPipe)) {
      input.sendAgain();
      untaken.add(name);
    }
    await awaitHandover(this.run);
  }

  private cut(from: 'database' | undefined): void {
    const { replicas, stage, database } = this.live;
    // The clients of a cluster reach only one of its brokers through the relay.
    const brokers = relaysOf(this.ports.filter(({ traits }) => traits.broker && !traits.redirects));
    const relays = from ? [database?.relay ?? []].flat() : brokers;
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
    for (const relay of this.relays) relay.restore();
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

function relaysOf(ports: Port[]): BrokerRelay[] {
  return ports.flatMap(({ detour }) => detour?.relay ?? []);
}
