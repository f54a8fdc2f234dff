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
import { PendingWork } from './pending-work.ts';
import type { Refusals } from './refusals.ts';
import type { Waiter } from './waiter.ts';

export interface Daemon {
  stage: Stage;
  inlet?: Inlet;
  hasEnded: boolean;
  refusals: Refusals;
  send(parcels: readonly Parcel[]): void;
}

export interface Waiting {
  waiter: Waiter;
  patienceMs: number;
  /** For what has been waited for in vain before. */
  shortMs: number;
  /** A run that proves hasty will be made again. */
  isRepeatable: boolean;
  isCallOpen(): boolean;
}

/** The silence that ends a run where nothing better is to be had. */
const QUIET_MS = { complete: 50, overtaken: 250, incomplete: 1000 };
const LONG_RUN = 50;

/**
 * Tells when a daemon has done all that it will. The evidence is the broker's facts, the answers that the contract
 * owes, and a fence. None is enough alone: a stage may acknowledge early, drop messages, or work on many at once.
 */
export class EndDetector {
  readonly pending: PendingWork;
  /** Silence was part of the evidence. */
  restsOnQuiet = false;
  /** That of an aggregate, which has been sent already. */
  windowFence?: WindowFence;
  private isHasty = false;
  private profile: DaemonProfile;
  private fence?: Fence;
  private fenceOutputs = 0;
  private fenceRequests: string[] = [];
  /** The named outputs into a loop that the fence is still to come out of. */
  private readonly fencePorts = new Set<string>();
  /** Those of every fence so far. In a loop, a stage gets a new one whenever it has had more input. */
  private readonly tokens: string[] = [];
  /** How many messages it had been sent when it was last waited for. */
  private restedAt = -1;
  private wasPatient = false;
  /** Its acknowledgements are left for it to make as it stops, and are counted then. */
  private isOnCredit = false;

  constructor(
    private readonly daemon: Daemon,
    private readonly loopPorts: readonly string[] = [],
  ) {
    this.pending = new PendingWork(daemon.stage.contract);
    this.profile = profileOf(daemon.stage);
  }

  /** The stage turned out not to be done, so the run must be made again. Haste explains no answer too many. */
  get wasHasty(): boolean {
    return this.isHasty && !this.pending.isOverpaid;
  }

  /** It has been waited for, and sent nothing since. */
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

  /** The reply to a message is all that comes of it. */
  private get isSynchronous(): boolean {
    return this.daemon.stage.wiring.output.transport === 'reply';
  }

  disturb(): void {
    this.profile = disturbedProfileOf(this.daemon.stage);
  }

  /** Whether this came of the fence, and so is none of the run's business. */
  takes(bytes: Buffer, isOutput: boolean, port = ''): boolean {
    if (!this.fence || !bytes.includes(this.fence.token.slice(-TOKEN_TAIL))) return this.noteOther(isOutput);
    if (!bytes.includes(this.fence.token))
      return this.tokens.some((token) => bytes.includes(token)) || this.noteOther(isOutput);
    if (isOutput) this.fenceOutputs++;
    this.fencePorts.delete(port);
    return true;
  }

  /** An output that comes after the fence, with no new input to explain it, was overtaken. */
  private noteOther(isOutput: boolean): false {
    const isUnexplained = isOutput && this.hasFencePassed && this.isAtRest;
    if (isUnexplained && this.profile.lingerMs === 0 && !this.isDoubted('answers')) {
      this.profile.lingerMs = QUIET_MS.overtaken;
      this.isHasty = true;
    }
    return false;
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
    await this.dispel(waiting, givenUp);
    this.restedAt = this.pending.sent;
    const fence = this.profile.fence && renewed(this.profile.fence, this.tokens.length);
    // With nothing before it, the fence's calls could not be told from those of the start.
    const isTellable = this.pending.sent > 0 || fence?.requests.length === 0;
    // An answer that never came by itself must not be pushed out by the fence.
    if (fence && !this.daemon.hasEnded && isTellable && !givenUp.has('answers')) {
      const wasStuck = givenUp.has('backlog');
      [this.fence, this.fenceRequests, this.fenceOutputs] = [fence, [...fence.requests], 0];
      this.tokens.push(fence.token);
      for (const port of this.loopPorts) if (this.fences(port)) this.fencePorts.add(port);
      this.daemon.send([fence.message]);
      await this.dispel(waiting, givenUp);
      // It may have taken the place of a message that the stage would have lost.
      if (givenUp.has('fence') && !wasStuck) [this.profile.fence, this.isHasty] = [undefined, true];
    }
    const quietMs = Math.min(
      waiting.patienceMs,
      Math.max(this.profile.lingerMs, this.quietMs(waiting, givenUp)),
    );
    this.wasPatient ||= quietMs >= waiting.patienceMs;
    this.restsOnQuiet = quietMs > 0 && !this.daemon.hasEnded;
    const waitMs = Math.max(quietMs, this.vigilMs(waiting));
    if (waitMs > 0) await waiting.waiter.until(() => this.daemon.hasEnded || !this.isAtRest, waitMs);
  }

  /** One long run of each stage is watched past its end, for what a timer may still send. */
  private vigilMs({ isRepeatable, patienceMs }: Waiting): number {
    const { inlet } = this.daemon;
    // There will be no second run in which to wait longer for acknowledgements that cannot be seen.
    if (!isRepeatable && inlet && isAcknowledged(inlet.port) && !inlet.knowsUnacknowledged) return patienceMs;
    if (isRepeatable && (this.profile.wasWatched || this.pending.sent < LONG_RUN)) return 0;
    this.profile.wasWatched = true;
    return QUIET_MS.overtaken;
  }

  /** How long the rest of a shell pipeline may outlive its head in silence, before it is signalled too. */
  flushMs({ patienceMs }: Pick<Waiting, 'patienceMs'>): number {
    return this.profile.flushesAtStop ? patienceMs : Math.min(patienceMs, QUIET_MS.incomplete);
  }

  /** Messages were left with the broker. Gives whether that is the stage's doing, and not our haste. */
  isToBlameForLeftovers({ patienceMs, isRepeatable }: Pick<Waiting, 'patienceMs' | 'isRepeatable'>): boolean {
    const { profile } = this;
    if (!isRepeatable) return true;
    if (this.isOnCredit) {
      profile.takesMs *= 3;
      this.isHasty = true;
      return false;
    }
    if (this.wasPatient && !profile.leavesMessages)
      profile.lingerMs = Math.min(profile.lingerMs, QUIET_MS.overtaken);
    profile.leavesMessages ||= this.wasPatient;
    if (profile.leavesMessages) return true;
    if (!profile.vain.delete('backlog'))
      profile.lingerMs = profile.lingerMs < QUIET_MS.overtaken ? QUIET_MS.overtaken : 2 * patienceMs;
    this.isHasty = true;
    return false;
  }

  private async dispel(waiting: Waiting, givenUp: Set<Doubt>): Promise<void> {
    const { daemon, profile } = this;
    const open = (): Doubt[] =>
      (['retry', 'backlog', 'start', 'answers', 'fence'] as const).filter(
        (doubt) => !givenUp.has(doubt) && this.isDoubted(doubt),
      );
    const isBrief = (doubt: Doubt): boolean =>
      doubt === 'start' ? this.pending.sent === 0 : profile.vain.has(doubt);
    await waiting.waiter.until(() => daemon.hasEnded || !waiting.isCallOpen(), waiting.patienceMs);
    await this.giveCredit(waiting);
    for (let [doubt] = open(); doubt && !daemon.hasEnded; [doubt] = open()) {
      const awaited = doubt;
      const isShort = isBrief(awaited);
      const lagMs = awaited === 'backlog' ? (daemon.inlet?.port.traits.acknowledgesWithinMs ?? 0) : 0;
      const isGone = (): boolean => daemon.hasEnded || !this.isDoubted(awaited);
      if (await waiting.waiter.until(isGone, isShort ? waiting.shortMs : waiting.patienceMs + lagMs))
        continue;
      // One silence serves every doubt that lasted through it, and was owed no longer a one.
      this.wasPatient ||= !isShort;
      for (const other of [awaited, ...open().filter((each) => !isShort || isBrief(each))]) {
        givenUp.add(other);
        if (!isShort) profile.vain.add(other);
      }
      // It may be stuck on a message, which only its commits can tell.
      this.isOnCredit = false;
    }
  }

  /** A client that acknowledges by the clock also does so as it stops, so no run need wait for its clock. */
  private async giveCredit({ waiter, patienceMs, isRepeatable }: Waiting): Promise<void> {
    const { pending, daemon, profile } = this;
    const { inlet } = daemon;
    if (
      !inlet ||
      !isAcknowledged(inlet.port) ||
      !isRepeatable ||
      this.isOnCredit ||
      profile.vain.has('backlog')
    )
      return;
    if (profile.takesMs >= (inlet.port.traits.acknowledgesWithinMs ?? 0)) return;
    const isClear = (): boolean => daemon.hasEnded || inlet.isSettled;
    const isTaking = (): boolean => inlet.isFlushed && Boolean(inlet.facts.consumers || pending.answers);
    if (await waiter.until(() => isClear() || isTaking(), patienceMs))
      this.isOnCredit = !(await waiter.until(isClear, profile.takesMs));
  }

  private isDoubted(doubt: Doubt): boolean {
    const { pending, daemon, profile } = this;
    const { inlet, stage } = daemon;
    const isTaken = this.isOnCredit || (inlet?.isSettled === true && inlet.facts.waiting !== undefined);
    if (doubt === 'retry') return pending.isRetrying && !this.isSynchronous;
    if (doubt === 'backlog')
      return inlet !== undefined && !(this.isOnCredit ? inlet.isFlushed : inlet.isSettled);
    if (doubt === 'fence')
      return this.windowFence?.state === 'owing' || (this.fence !== undefined && !this.hasFencePassed);
    if (doubt === 'answers')
      return pending.isOwing && !this.isSynchronous && !(profile.flushesAtStop && isTaken);
    const hasStarted = pending.answers > 0 || stage.ready !== undefined || Boolean(inlet?.facts.consumers);
    const willBeFenced =
      this.windowFence || (profile.fence && (pending.sent > 0 || profile.fence.requests.length === 0));
    return !hasStarted && !willBeFenced && !(isTaken && pending.sent > 0);
  }

  private quietMs({ shortMs }: Waiting, givenUp: Set<Doubt>): number {
    const { inlet, refusals } = this.daemon;
    // It may be on its way down, and our signal would hide how it ends.
    if (refusals.brokenOff) return QUIET_MS.overtaken;
    const panes = this.windowFence?.state;
    if (panes && panes !== 'owing') return panes === 'paid' ? 0 : QUIET_MS.overtaken;
    const isAllAcknowledged =
      this.isOnCredit || (inlet?.isSettled && isAcknowledged(inlet.port) && inlet.facts.unacknowledged === 0);
    if (this.hasFencePassed || this.isSynchronous || (isAllAcknowledged && this.profile.flushesAtStop))
      return 0;
    if (this.pending.isComplete || givenUp.size > 0) return QUIET_MS.complete;
    return this.pending.sent === 0 ? shortMs : QUIET_MS.incomplete;
  }
}
