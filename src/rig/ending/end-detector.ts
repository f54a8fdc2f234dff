import { contractAsWired } from '../../contract/ports/as-wired.ts';
import type { Stage } from '../../contract/stage.ts';
import type { Parcel } from '../../core/message.ts';
import { lookUpsOf, type Requested } from '../../core/script/history.ts';
import type { WindowFence } from '../run.ts';
import type { Inlet } from '../wires/inlet.ts';
import { isAcknowledged } from '../wires/ports.ts';
import {
  type DaemonProfile,
  type Doubt,
  disturbedProfileOf,
  type Fence,
  profileOf,
} from './daemon-profile.ts';
import { renewed, TOKEN_TAIL } from './fence-token.ts';
import { awaitLateCommit, mayCommitLate } from './late-commit.ts';
import { PendingWork } from './pending-work.ts';
import type { Refusals } from './refusals.ts';
import { untilIdle, untilTimeout } from './silence.ts';
import type { Waiter } from './waiter.ts';

export interface Daemon {
  stage: Stage;
  inlet?: Inlet;
  hasEnded: boolean;
  refusals: Refusals;
  replicas: { groups: readonly number[] };
  send(parcels: readonly Parcel[]): void;
}

export interface Waiting {
  waiter: Waiter;
  patienceMs: number;
  batchMs?: number;
  /** The shorter wait, for something that has timed out before. */
  shortMs: number;
  /** The run can be repeated if it turns out to have been stopped too early. */
  isRepeatable: boolean;
  isCallOpen(): boolean;
}

/** How long a silence ends a run, when there is no better evidence. */
const QUIET_MS = { complete: 50, overtaken: 250, incomplete: 1000, onceUp: 400 };
const LONG_RUN = 50;

/**
 * Decides when a daemon has finished. The evidence is the broker's counts, the outputs that the contract expects,
 * and a fence. None is enough alone: a stage may acknowledge early, drop messages, or work on many at once.
 */
export class EndDetector {
  readonly pending: PendingWork;
  /** Silence was part of the evidence. */
  restsOnQuiet = false;
  /** An aggregate's fence, once it has been sent. */
  windowFence?: WindowFence;
  private isHasty = false;
  private profile: DaemonProfile;
  private fence?: Fence;
  private fenceOutputs = 0;
  private fenceRequests: string[] = [];
  /** The named outputs into a loop on which the fence has yet to appear. */
  private readonly fencePorts = new Set<string>();
  /** The tokens of all fences sent. In a loop, a stage gets a new fence whenever it has had more input. */
  private readonly tokens: string[] = [];
  /** How many messages it had been sent when it was last waited for. */
  private restedAt = -1;
  private wasPatient = false;
  private mayFence = true;
  private hasAwaitedCommit = false;
  /** We do not wait for acknowledgements: the stage will make them as it stops, and they are counted then. */
  private areAcksDeferred = false;
  private readonly beganAt = performance.now();
  private lastOutputAt = 0;
  /** When we began to wait for outputs of input that the stage had already taken. */
  private owedSince?: number;
  private readonly groups = (): readonly number[] => this.daemon.replicas.groups;

  constructor(
    private readonly daemon: Daemon,
    private readonly loopPorts: readonly string[] = [],
  ) {
    this.pending = new PendingWork(
      daemon.stage.database ? contractAsWired(daemon.stage) : daemon.stage.contract,
    );
    this.profile = profileOf(daemon.stage);
  }

  /** The stage was stopped too early, so the run must be repeated. That cannot explain an extra output. */
  get wasHasty(): boolean {
    return this.isHasty && !this.pending.hasExtraAnswers;
  }

  /** The stage has been waited for, and has had no input since. */
  get isAtRest(): boolean {
    return this.restedAt === this.pending.sent;
  }

  /** Whether its fence comes out of this named output. */
  fences(port: string): boolean {
    return this.profile.fence?.named.includes(port) ?? false;
  }

  private get hasFencePassed(): boolean {
    return this.fence !== undefined && this.fenceOutputs >= this.fence.outputs && this.fencePorts.size === 0;
  }

  /** The stage's only output is its reply to each message. */
  private get isSynchronous(): boolean {
    return this.daemon.stage.wiring.output.transport === 'reply';
  }

  private get hasStarted(): boolean {
    const { stage, inlet } = this.daemon;
    return this.pending.answers > 0 || stage.ready !== undefined || Boolean(inlet?.facts.consumers);
  }

  /** The broker says that the stage has taken all its input, or will be asked so once the stage has stopped. */
  private get isTaken(): boolean {
    const { inlet } = this.daemon;
    return this.areAcksDeferred || (inlet?.isSettled === true && inlet.facts.waiting !== undefined);
  }

  /** For a run whose tables are read, since the fence would leave rows in them. */
  forgoFence(): void {
    this.mayFence = false;
  }

  disturb(): void {
    this.profile = disturbedProfileOf(this.daemon.stage);
  }

  /** Whether the fence caused these bytes, which then stay out of the history. */
  takes(bytes: Buffer, isOutput: boolean, port = ''): boolean {
    if (!this.fence || !bytes.includes(this.fence.token.slice(-TOKEN_TAIL))) return this.noteOther(isOutput);
    if (!bytes.includes(this.fence.token))
      return this.tokens.some((token) => bytes.includes(token)) || this.noteOther(isOutput);
    if (isOutput) this.fenceOutputs++;
    this.fencePorts.delete(port);
    return true;
  }

  /** An output after the fence, with no new input, shows that the fence can overtake other messages. */
  private noteOther(isOutput: boolean): false {
    if (isOutput) this.timeOutput();
    const isUnexplained = isOutput && this.hasFencePassed && this.isAtRest;
    if (isUnexplained && this.profile.lingerMs === 0 && !this.isDoubted('answers')) {
      this.profile.lingerMs = QUIET_MS.overtaken;
      this.isHasty = true;
    }
    return false;
  }

  private timeOutput(): void {
    const { profile, owedSince = Infinity, lastOutputAt } = this;
    this.lastOutputAt = performance.now();
    profile.outputLagMs = Math.max(
      profile.outputLagMs,
      this.lastOutputAt - Math.max(owedSince, lastOutputAt),
    );
  }

  takesCall(request: Pick<Requested, 'key' | 'lookUps'>): boolean {
    const lookUps = new Set(lookUpsOf(request));
    if (![...lookUps].every((each) => this.fenceRequests.includes(each)))
      return [...lookUps].every((each) => this.tokens.some((token) => each.includes(token)));
    for (const each of lookUps) this.fenceRequests.splice(this.fenceRequests.indexOf(each), 1);
    return true;
  }

  async await(waiting: Waiting): Promise<void> {
    const givenUp = new Set<Doubt>();
    await this.waitOutDoubts(waiting, givenUp);
    this.restedAt = this.pending.sent;
    const fence =
      this.mayFence && this.profile.fence ? renewed(this.profile.fence, this.tokens.length) : undefined;
    // With no earlier input, the fence's calls cannot be told apart from calls made at start-up.
    const isDistinguishable = this.pending.sent > 0 || fence?.requests.length === 0;
    // Send no fence after a missing output: it could flush that output and hide the fault.
    if (fence && !this.daemon.hasEnded && isDistinguishable && !givenUp.has('answers')) {
      const wasStuck = givenUp.has('backlog');
      [this.fence, this.fenceRequests, this.fenceOutputs] = [fence, [...fence.requests], 0];
      this.tokens.push(fence.token);
      for (const port of this.loopPorts) if (this.fences(port)) this.fencePorts.add(port);
      this.daemon.send([fence.message]);
      await this.waitOutDoubts(waiting, givenUp);
      // The stage may have lost the fence in place of a real message, so repeat the run without a fence.
      if (givenUp.has('fence') && !wasStuck) [this.profile.fence, this.isHasty] = [undefined, true];
    }
    if (givenUp.has('backlog')) await this.allowForLateCommit(waiting);
    const quietMs = Math.min(
      waiting.patienceMs,
      Math.max(this.profile.lingerMs, this.quietMs(waiting, givenUp)),
    );
    this.wasPatient ||= quietMs >= waiting.patienceMs;
    this.restsOnQuiet = quietMs > 0 && !this.daemon.hasEnded;
    const waitMs = Math.max(quietMs, this.extraWatchMs(waiting));
    // With no input, nothing but idleness shows that the stage has finished starting.
    const atMostMs = Math.max(waitMs, this.pending.sent === 0 ? waiting.shortMs : 0);
    const isOver = (): boolean => this.daemon.hasEnded || !this.isAtRest;
    if (waitMs > 0) await untilIdle(waiting.waiter, this.groups, isOver, { quietMs: waitMs, atMostMs });
  }

  /** Most stages commit as they stop, so a run that can be repeated waits only after one that left messages. */
  private async allowForLateCommit({ waiter, shortMs, isRepeatable }: Waiting): Promise<void> {
    if (isRepeatable && !this.profile.isCommitInDoubt) return;
    await awaitLateCommit(this.daemon, waiter, shortMs);
    this.hasAwaitedCommit = this.wasPatient = true;
  }

  /** How long to keep watching after the end. Done for one long run per stage, to catch output from a timer. */
  private extraWatchMs({ isRepeatable, patienceMs }: Waiting): number {
    const { inlet } = this.daemon;
    // We cannot see the acknowledgements and cannot repeat the run, so wait the full timeout now.
    if (!isRepeatable && inlet && isAcknowledged(inlet.port) && !inlet.knowsUnacknowledged) return patienceMs;
    if (isRepeatable && (this.profile.wasWatched || this.pending.sent < LONG_RUN)) return 0;
    this.profile.wasWatched = true;
    return QUIET_MS.overtaken;
  }

  /** How long the rest of a shell pipeline may stay silent after its head is stopped, before it is signalled too. */
  flushMs({ patienceMs }: Pick<Waiting, 'patienceMs'>): number {
    return this.profile.flushesAtStop ? patienceMs : Math.min(patienceMs, QUIET_MS.incomplete);
  }

  /** Whether messages left with the broker are the stage's fault. If we may have stopped too early, waits grow. */
  isToBlameForLeftovers(
    left: number,
    { patienceMs, isRepeatable }: Pick<Waiting, 'patienceMs' | 'isRepeatable'>,
  ): boolean {
    const { profile } = this;
    if (this.hasOnlySkipped(left)) return false;
    if (!isRepeatable) return true;
    if (this.areAcksDeferred) {
      profile.takesMs *= 3;
      this.isHasty = true;
      return false;
    }
    if (
      this.wasPatient &&
      !this.hasAwaitedCommit &&
      !profile.leavesMessages &&
      mayCommitLate(this.daemon.stage)
    ) {
      profile.isCommitInDoubt = true;
      this.isHasty = true;
      return false;
    }
    if (this.wasPatient && !profile.leavesMessages)
      profile.lingerMs = Math.min(profile.lingerMs, QUIET_MS.overtaken);
    profile.leavesMessages ||= this.wasPatient;
    if (profile.leavesMessages) return true;
    if (!profile.timedOut.delete('backlog'))
      profile.lingerMs = profile.lingerMs < QUIET_MS.overtaken ? QUIET_MS.overtaken : 2 * patienceMs;
    this.isHasty = true;
    return false;
  }

  /** Whether what is left may be bad lines that the stage has skipped, which the commit of its next message will cover. */
  private hasOnlySkipped(left: number): boolean {
    const { daemon, pending, profile } = this;
    const mayBeSkipped =
      left > 0 && left <= pending.trailingBadLines && daemon.inlet?.port.traits.acknowledgesCumulatively;
    if (!mayBeSkipped || this.areAcksDeferred) return false;
    profile.skipsUncommitted ||= this.wasPatient;
    return Boolean(profile.skipsUncommitted);
  }

  private async waitOutDoubts(waiting: Waiting, givenUp: Set<Doubt>): Promise<void> {
    const { daemon, profile } = this;
    const open = (): Doubt[] =>
      (['retry', 'backlog', 'start', 'answers', 'fence'] as const).filter(
        (doubt) => !givenUp.has(doubt) && this.isDoubted(doubt),
      );
    const isBrief = (doubt: Doubt): boolean =>
      doubt === 'start' ? this.pending.sent === 0 : profile.timedOut.has(doubt);
    await waiting.waiter.until(() => daemon.hasEnded || !waiting.isCallOpen(), waiting.patienceMs);
    await this.deferAcknowledgements(waiting);
    for (let [doubt] = open(); doubt && !daemon.hasEnded; [doubt] = open()) {
      const awaited = doubt;
      const isShort = isBrief(awaited);
      this.owedSince = awaited === 'answers' && this.isTaken ? performance.now() : undefined;
      const isGone = await (isShort ? this.waitBriefly(awaited, waiting) : this.waitInFull(awaited, waiting));
      this.owedSince = undefined;
      if (isGone) continue;
      // This wait also counts for every other open doubt that needs no longer a wait.
      this.wasPatient ||= !isShort;
      for (const other of [awaited, ...open().filter((each) => !isShort || isBrief(each))]) {
        givenUp.add(other);
        if (!isShort) profile.timedOut.add(other);
      }
      // The stage may be stuck on a message, which only its acknowledgements can show. For a stage that is known
      // to lose answers, those that it makes as it stops will do.
      this.areAcksDeferred &&= isShort && awaited === 'answers';
    }
  }

  private isGone(doubt: Doubt): boolean {
    return this.daemon.hasEnded || !this.isDoubted(doubt);
  }

  /** The short wait allows for a start, which a stage that has taken its input no longer needs. */
  private waitBriefly(doubt: Doubt, { waiter, shortMs }: Waiting): Promise<boolean> {
    const quietMs =
      this.owedSince === undefined ? shortMs : Math.max(QUIET_MS.onceUp, 3 * this.profile.outputLagMs);
    return untilIdle(waiter, this.groups, () => this.isGone(doubt), { quietMs, atMostMs: shortMs });
  }

  /** Beyond the timeout, a stage gets only the time that its unanswered messages would take at its pace so far. */
  private async waitInFull(doubt: Doubt, { waiter, patienceMs, batchMs = 0 }: Waiting): Promise<boolean> {
    const lagMs = doubt === 'backlog' ? (this.daemon.inlet?.port.traits.acknowledgesWithinMs ?? 0) : 0;
    const timeoutMs = patienceMs - batchMs + lagMs;
    const isGone = (): boolean => this.isGone(doubt);
    if (await untilTimeout(waiter, this.groups, isGone, timeoutMs)) return true;
    const { sent, answers } = this.pending;
    const paceMs = this.lastOutputAt > 0 ? (this.lastOutputAt - this.beganAt) / answers : Infinity;
    const workMs = Math.min(batchMs, 2 * paceMs * Math.max(1, sent - answers));
    return workMs > timeoutMs && waiter.until(isGone, workMs);
  }

  /** A client that acknowledges on a timer also does so as it stops, so a run need not wait for the timer. */
  private async deferAcknowledgements({ waiter, patienceMs, isRepeatable }: Waiting): Promise<void> {
    const { pending, daemon, profile } = this;
    const { inlet } = daemon;
    if (
      !inlet ||
      !isAcknowledged(inlet.port) ||
      !isRepeatable ||
      this.areAcksDeferred ||
      profile.timedOut.has('backlog')
    )
      return;
    if (profile.takesMs >= (inlet.port.traits.acknowledgesWithinMs ?? 0)) return;
    const isClear = (): boolean => daemon.hasEnded || inlet.isSettled;
    const isTaking = (): boolean => inlet.isFlushed && Boolean(inlet.facts.consumers || pending.answers);
    if (await waiter.until(() => isClear() || isTaking(), patienceMs))
      this.areAcksDeferred = !(await waiter.until(isClear, profile.takesMs));
  }

  private isDoubted(doubt: Doubt): boolean {
    const { pending, daemon, profile } = this;
    const { inlet } = daemon;
    const { isTaken, hasStarted } = this;
    if (doubt === 'retry') return pending.isRetrying && !this.isSynchronous;
    if (doubt === 'backlog')
      return inlet !== undefined && !(this.areAcksDeferred ? inlet.isFlushed : inlet.isSettled);
    if (doubt === 'fence')
      return this.windowFence?.state === 'owing' || (this.fence !== undefined && !this.hasFencePassed);
    if (doubt === 'answers')
      return pending.expectsAnswers && !this.isSynchronous && !(profile.flushesAtStop && isTaken);
    const willBeFenced =
      this.windowFence ||
      (this.mayFence && profile.fence && (pending.sent > 0 || profile.fence.requests.length === 0));
    return !hasStarted && !willBeFenced && !(isTaken && pending.sent > 0);
  }

  private quietMs({ shortMs }: Waiting, givenUp: Set<Doubt>): number {
    const { inlet, refusals } = this.daemon;
    // The stage may be crashing, and our signal would hide its exit status.
    if (refusals.brokenOff) return QUIET_MS.overtaken;
    const panes = this.windowFence?.state;
    if (panes && panes !== 'owing') return panes === 'paid' ? 0 : QUIET_MS.overtaken;
    const isAllAcknowledged =
      this.areAcksDeferred ||
      (inlet?.isSettled && isAcknowledged(inlet.port) && inlet.facts.unacknowledged === 0);
    if (this.hasFencePassed || this.isSynchronous || (isAllAcknowledged && this.profile.flushesAtStop))
      return 0;
    if (this.pending.isComplete || givenUp.size > 0) return QUIET_MS.complete;
    if (this.pending.sent > 0) return QUIET_MS.incomplete;
    return this.hasStarted ? Math.min(shortMs, QUIET_MS.onceUp) : shortMs;
  }
}
