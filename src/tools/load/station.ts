import { messageFromBytes } from '../../core/message.ts';
import { messagesOf } from '../../core/script/history.ts';
import { logTail } from '../../core/script/log.ts';
import { batchScript, type Setting } from '../../core/script/script.ts';
import type { Runner } from '../../engine/running/runner.ts';
import { checkEnding } from '../../judge/checks/ending.ts';
import { Copy } from './copy.ts';
import type { LoadFault } from './figures.ts';
import { emptyHistogram, type Histogram, record } from './histogram.ts';

/** Tracks one message from upstream, and all the messages derived from it. */
export interface Ticket {
  dueAt: number;
  /** How many of its descendants are in flight. */
  open: number;
  isDone: boolean;
}

/** A message's stay at one station. The warm-up message is not measured. */
type Visit = { ticket: Ticket | undefined; arrivedAt: number } | 'warm-up';

export interface StationListener {
  output(bytes: Buffer, ticket: Ticket | undefined): void;
  done(ticket: Ticket): void;
  wake(): void;
}

/** How long a silent stage is given to start, as a multiple of one short run of it. */
const QUIET = { runs: 3, extraMs: 200 };
const MOST_KEPT = { messages: 2000, bytes: 8 * 2 ** 20 };

/** The copies of one stage, which share its work. */
export class Station {
  readonly copies: Copy<Visit>[];
  readonly latency: Histogram = emptyHistogram();
  /** The first messages that reached the stage, for measuring it alone. */
  readonly kept: Buffer[] = [];
  arrived = 0;
  settled = 0;
  outputs = 0;
  /** How long the stage took to start, handle one message and exit. */
  shortRunMs = 0;
  /** How that run failed, if it did. */
  trialFault?: LoadFault;
  isHeld = false;
  private keptBytes = 0;
  private turn = 0;
  private isOpen = false;

  constructor(
    readonly runner: Runner,
    replicas: number,
    private readonly isTimed: boolean,
    private readonly listener: StationListener,
  ) {
    const inFlightListener = {
      answered: (bytes: Buffer, visit: Visit | undefined) => this.answered(bytes, visit),
      settled: (visit: Visit) => this.settle(visit),
    };
    this.copies = Array.from(
      { length: replicas },
      () => new Copy(runner, isTimed, inFlightListener, listener.wake),
    );
  }

  get name(): string {
    return this.runner.subject.name;
  }

  /** Whether each message is answered as soon as it has been dealt with. */
  get isPrompt(): boolean {
    return this.runner.subject.contract.kind === 'map' && this.copies.every(({ mayBuffer }) => !mayBuffer);
  }

  /** Warms up each copy with `first`. Returns an output with which to warm up the next stage. */
  async start(setting: Setting, first: Buffer | undefined): Promise<Buffer | undefined> {
    const { runner } = this;
    const own = setting.filter(
      (action) =>
        !('service' in action) ||
        runner.subject.contract.services.some(({ name }) => name === action.service),
    );
    const began = performance.now();
    const trial = await runner.run(batchScript(own, first ? [messageFromBytes(first)] : []));
    this.shortRunMs = performance.now() - began;
    const [ending] = checkEnding(trial, runner.subject);
    if (ending) {
      const { kind, summary, facts, cause } = ending;
      this.trialFault = { stage: this.name, kind, summary, facts, cause, log: logTail(trial.log) };
      return undefined;
    }
    const [answer] = messagesOf(trial, 'received');
    const mustAnswer = answer && runner.subject.contract.promises.includes('streaming');
    const quietMs = mustAnswer ? Infinity : QUIET.runs * this.shortRunMs + QUIET.extraMs;
    for (const copy of this.copies) await copy.start(own, first, 'warm-up', quietMs);
    return answer?.bytes;
  }

  take(bytes: Buffer, ticket: Ticket | undefined, arrivedAt: number): void {
    this.isOpen = true;
    this.arrived++;
    if (ticket) ticket.open++;
    if (this.kept.length < MOST_KEPT.messages && this.keptBytes < MOST_KEPT.bytes) {
      this.kept.push(Buffer.from(bytes));
      this.keptBytes += bytes.length;
    }
    this.leastBusy().give(bytes, { ticket, arrivedAt });
  }

  /** Whether the copies have, on average, more than this many bytes waiting to be read. */
  isCrowded(bytes: number): boolean {
    let queued = 0;
    for (const copy of this.copies) queued += copy.queuedBytes;
    return queued > bytes * this.copies.length;
  }

  hold(isHeld: boolean): void {
    if (isHeld !== this.isHeld) for (const copy of this.copies) copy.holdOutput(isHeld);
    this.isHeld = isHeld;
  }

  /** Ties are broken round-robin. */
  private leastBusy(): Copy<Visit> {
    const { copies } = this;
    let best = copies[this.turn++ % copies.length] as Copy<Visit>;
    for (const copy of copies) {
      if ((copy.inFlight.open - best.inFlight.open || copy.queuedBytes - best.queuedBytes) < 0) best = copy;
    }
    return best;
  }

  private answered(bytes: Buffer, visit: Visit | undefined): void {
    if (visit === 'warm-up' || !this.isOpen) return;
    this.outputs++;
    if (visit && this.isTimed) record(this.latency, performance.now() - visit.arrivedAt);
    this.listener.output(bytes, visit?.ticket);
  }

  private settle(visit: Visit): void {
    if (visit === 'warm-up') return;
    this.settled++;
    const { ticket } = visit;
    if (!ticket || --ticket.open > 0 || ticket.isDone) return;
    ticket.isDone = true;
    this.listener.done(ticket);
  }
}
