import { subjectOf } from '../../contract/subject.ts';
import type { Runner } from '../../engine/running/runner.ts';
import type { Load } from './figures.ts';
import { Gauges } from './gauges.ts';
import { emptyHistogram, type Histogram, record } from './histogram.ts';
import type { MessageFeed } from './load-messages.ts';
import { SendWindow } from './send-window.ts';
import { Station, type Ticket } from './station.ts';

/** How many bytes may wait unread for one copy: of the first stage, and of a later one. */
const QUEUE_BYTES = { first: 256 * 1024, later: 4 * 2 ** 20 };
const POLL_MS = { saturating: 10, scheduled: 1 };
/** How long the first answer may take before the time for sending starts to run. */
const MOST_RAMP_MS = 5000;

/** Moves messages from upstream through the stations, each when it is due and there is room. */
export class Flow {
  readonly stations: Station[];
  readonly gauges: Gauges;
  readonly isTimed: boolean;
  readonly latency: Histogram = emptyHistogram();
  readonly lateness: Histogram = emptyHistogram();
  sent = 0;
  done = 0;
  peakBacklog = 0;
  startedAt = 0;
  lastDoneAt = 0;
  lastOutputAt = 0;
  /** When the last message went in. */
  endedAt?: number;
  /** How many messages there are to send, where that is known beforehand. */
  readonly total: number;
  window?: SendWindow;
  private firstDoneAt = Infinity;
  private onEnd?: () => void;
  private isWoken = false;
  private blockedAt = 0;
  private timer?: NodeJS.Timeout;

  constructor(
    runner: Runner,
    private readonly load: Load,
    private readonly feed: MessageFeed,
  ) {
    const { rate, extent, isSequential = false } = load;
    this.isTimed = rate !== undefined || isSequential;
    this.total = 'messages' in extent ? extent.messages : Math.ceil(((rate ?? Infinity) * extent.ms) / 1000);
    this.stations = runner.subject.stages.map(
      (stage, at) =>
        new Station(runner.for(subjectOf(stage)), load.replicas.get(stage.name) ?? 1, this.isTimed, {
          output: (bytes, ticket) => this.passOn(at + 1, bytes, ticket),
          done: (ticket) => this.finish(ticket),
          wake: () => this.wake(),
        }),
    );
    this.gauges = new Gauges(this.stations);
  }

  /** Messages that are due and not finished. Those not yet sent are only counted, so an overload costs no memory. */
  backlog(now: number): number {
    return (this.load.rate === undefined ? this.sent : this.dueBy(now)) - this.done;
  }

  /** Starts the clock, and resolves once the last message has gone in. */
  send(): Promise<void> {
    const { stations } = this;
    const waits = stations.filter(({ isPrompt }) => !isPrompt).map(({ shortRunMs }) => shortRunMs);
    const copies = stations.flatMap((station) => station.copies).length;
    this.window = new SendWindow(copies, waits.length > 0 ? Math.max(...waits) : undefined);
    this.startedAt = performance.now();
    return new Promise((resolve) => {
      this.onEnd = resolve;
      this.pump();
    });
  }

  /** Sends no more. */
  end(): void {
    clearTimeout(this.timer);
    this.endedAt ??= performance.now();
    this.onEnd?.();
  }

  /** Many lines come in one read, and are best passed on in one write. */
  private wake(): void {
    if (this.isWoken) return;
    this.isWoken = true;
    queueMicrotask(() => {
      this.isWoken = false;
      this.pump();
    });
  }

  private pump(): void {
    const { stations } = this;
    if (this.onEnd && this.endedAt === undefined) this.admit(performance.now());
    stations.forEach((station, at) => {
      for (const copy of station.copies) copy.flush();
      stations[at - 1]?.hold(station.isCrowded(QUEUE_BYTES.later));
    });
    this.gauges.noteBacklogs();
  }

  private admit(now: number): void {
    const { rate, extent } = this.load;
    const first = this.stations[0] as Station;
    const due = rate === undefined ? this.total : this.dueBy(now);
    const room = this.sent + this.room(now);
    // Wait until the queue is half empty, or every write would be tiny.
    const mayStart = !first.isCrowded(QUEUE_BYTES.first / 2);
    while (mayStart && this.sent < Math.min(due, room) && !first.isCrowded(QUEUE_BYTES.first)) {
      const dueAt = rate === undefined ? now : this.startedAt + (1000 * this.sent) / rate;
      if (rate !== undefined && dueAt > this.blockedAt) record(this.lateness, now - dueAt);
      // Serial 0 was the warm-up message.
      first.take(this.feed.at(++this.sent), { dueAt, open: 0, isDone: false }, dueAt);
    }
    if (this.sent < due) this.blockedAt = now;
    this.peakBacklog = Math.max(this.peakBacklog, this.backlog(now));
    const from = Math.min(this.firstDoneAt, this.startedAt + MOST_RAMP_MS);
    const isTimeUp = rate === undefined && 'ms' in extent && now - from >= extent.ms;
    if (this.sent >= this.total || isTimeUp) this.end();
    else
      this.timer ??= setTimeout(
        () => this.onTimer(),
        POLL_MS[rate === undefined ? 'saturating' : 'scheduled'],
      );
  }

  private onTimer(): void {
    this.timer = undefined;
    this.pump();
  }

  /** How many more messages may be put in flight. */
  private room(now: number): number {
    let isSeen = true;
    for (const { copies } of this.stations) {
      for (const { inFlight } of copies) {
        if (inFlight.isFull) return 0;
        isSeen &&= !inFlight.hasLostTrack;
      }
    }
    const pending = this.sent - this.done;
    if (this.load.isSequential) return 1 - pending;
    if (this.load.rate !== undefined || !isSeen || !this.window) return Infinity;
    if (pending >= this.window.size) this.window.blocked(now);
    return this.window.size - pending;
  }

  private dueBy(now: number): number {
    return Math.min(this.total, 1 + Math.floor(((now - this.startedAt) * (this.load.rate ?? 0)) / 1000));
  }

  private passOn(to: number, bytes: Buffer, ticket: Ticket | undefined): void {
    const now = performance.now();
    this.lastOutputAt = now;
    const next = this.stations[to];
    if (next) next.take(Buffer.from(bytes), ticket, now);
    else if (ticket && this.isTimed) {
      record(this.latency, now - ticket.dueAt);
      this.gauges.noteLatency(now - ticket.dueAt);
    }
  }

  private finish({ dueAt }: Ticket): void {
    const now = performance.now();
    // Record the backlog before it falls, since no reading was taken while this thread was busy.
    this.peakBacklog = Math.max(this.peakBacklog, this.backlog(now));
    this.done++;
    this.firstDoneAt = Math.min(this.firstDoneAt, now);
    this.lastDoneAt = now;
    this.window?.done(now, now - dueAt);
  }
}
