import { setTimeout as sleep } from 'node:timers/promises';
import type { Parcel } from '../../core/message.ts';
import { inTime } from '../../io/transports/connect.ts';
import type { Facts, Reply } from '../../io/transports/transport.ts';
import { BATCH } from '../../io/transports/transport.ts';
import { wireMessageOf } from '../../io/transports/wire-message.ts';
import { pollingPace } from './polling-pace.ts';
import type { Port } from './ports.ts';

export interface InletListener {
  /** More messages have been taken than ever before. */
  tookInput(): void;
  changed(): void;
  replied(reply: Reply): void;
  broke(error: unknown): void;
}

/** Sends a stage's input over a channel, and polls the broker for the channel's counts. */
export class Inlet {
  facts: Facts = {};
  unsentBytes = 0;
  /** How many messages are known to have left the broker, or with none, to have left us. */
  delivered = 0;
  /** How often the broker has given its facts. */
  readings = 0;
  readonly replies = { accepted: 0, refused: 0 };
  /** The broker reports unacknowledged messages even while the consumer is connected. */
  knowsUnacknowledged = true;
  private readonly queue: (Parcel | Buffer)[] = [];
  private readonly stopping = new AbortController();
  private readonly sent = { count: 0, bytes: 0 };
  private isSending = false;
  /** How many sends had ended when the facts were asked for, and how many have now. */
  private sends = { known: -1, ended: 0 };
  private mostTaken = 0;
  private watching?: Promise<void>;

  constructor(
    readonly port: Port,
    private readonly listener: InletListener,
  ) {}

  get isFlushed(): boolean {
    return !this.isSending;
  }

  /** The broker is slow to take what we send, which is no stall of the stage. */
  get isAtBroker(): boolean {
    return this.isSending && this.isQueue;
  }

  /** What is sent is kept on a broker or in a folder, so sending never waits for the stage. */
  private get isQueue(): boolean {
    const { broker, isPath, isStream } = this.port.traits;
    return Boolean(broker || (isPath && !isStream));
  }

  /** 0 before the first poll, and Infinity if the broker does not count consumers. */
  get consumers(): number {
    return this.sends.known < 0 ? 0 : (this.facts.consumers ?? Infinity);
  }

  get backlog(): number {
    return (this.facts.waiting ?? 0) + (this.facts.unacknowledged ?? 0);
  }

  /** All has been sent, and the broker has since said that it knows of nothing left. */
  get isSettled(): boolean {
    return !this.isSending && this.sends.known === this.sends.ended && this.backlog === 0;
  }

  /** All has been sent and handed to a consumer. Where a broker hides deliveries, a consumer's joining must do. */
  get isDelivered(): boolean {
    const { waiting, consumers } = this.facts;
    const hasJoined = this.port.traits.hidesDeliveries && consumers;
    return !this.isSending && this.sends.known === this.sends.ended && Boolean(!waiting || hasJoined);
  }

  get queuedBytes(): number {
    const { count, bytes } = this.sent;
    return this.unsentBytes + ((this.facts.waiting ?? 0) * bytes) / Math.max(1, count);
  }

  startPolling(): void {
    this.watching ??= this.poll().catch((error) => {
      if (!this.stopping.signal.aborted) this.listener.broke(error);
    });
  }

  /** Bare bytes go to a stream as they are. */
  send(parcels: readonly (Parcel | Buffer)[]): void {
    for (const parcel of parcels) {
      this.queue.push(parcel);
      this.unsentBytes += sizeOf(parcel);
    }
    if (!this.isSending && this.queue.length > 0) void this.pump();
  }

  async stop(): Promise<void> {
    this.stopping.abort();
    await this.watching;
  }

  /** With no broker between, the last replies of a stage that has gone are still in our sockets. */
  async awaitReplies(): Promise<void> {
    const { channel, traits } = this.port;
    if (traits.replies && !traits.broker) await channel.drain();
  }

  private async pump(): Promise<void> {
    const { channel, traits, keyCodec } = this.port;
    const replied = traits.replies ? (reply: Reply) => this.replied(reply) : undefined;
    this.isSending = true;
    while (this.queue.length > 0 && !this.stopping.signal.aborted) {
      const batch = this.queue.splice(0, this.batchLength());
      const [first] = batch;
      try {
        const sending = Buffer.isBuffer(first)
          ? channel.write?.(first)
          : channel.send(
              (batch as Parcel[]).map((each) => wireMessageOf(each, traits, keyCodec)),
              replied,
            );
        await (sending && this.isQueue ? inTime(this.port.endpoint, sending) : sending);
      } catch (error) {
        if (this.stopping.signal.aborted) break;
        this.listener.broke(error);
      }
      const bytes = batch.reduce((sum, each) => sum + sizeOf(each), 0);
      this.unsentBytes -= bytes;
      this.sent.bytes += bytes;
      this.sent.count += batch.length;
      this.sends.ended++;
      this.isSending = this.queue.length > 0;
      this.listener.tookInput();
    }
    this.isSending = false;
  }

  private replied(reply: Reply): void {
    if (!reply.isMissing) this.replies[reply.failure === undefined ? 'accepted' : 'refused']++;
    this.listener.replied(reply);
  }

  private batchLength(): number {
    let bytes = 0;
    const end = this.queue.findIndex(
      (each, index) =>
        Buffer.isBuffer(each) || index >= BATCH.messages || (bytes += sizeOf(each)) > BATCH.bytes,
    );
    return end < 0 ? this.queue.length : Math.max(1, end);
  }

  private async poll(): Promise<void> {
    const restAfter = pollingPace();
    for (;;) {
      const [{ ended }, { count }, asked] = [this.sends, this.sent, performance.now()];
      this.facts = await this.port.channel.facts();
      this.sends.known = ended;
      this.readings++;
      this.delivered = Math.max(0, count - (this.facts.waiting ?? 0));
      this.knowsUnacknowledged &&= this.facts.unacknowledged !== undefined;
      // A message that is requeued again and again changes the counts, but is not progress.
      const taken = count - this.backlog;
      const isProgress = taken > this.mostTaken;
      this.mostTaken = Math.max(taken, this.mostTaken);
      if (isProgress) this.listener.tookInput();
      else this.listener.changed();
      await sleep(restAfter({ asked, ended, facts: this.facts, backlog: this.backlog }), undefined, {
        signal: this.stopping.signal,
      });
    }
  }
}

function sizeOf(parcel: Parcel | Buffer): number {
  return (Buffer.isBuffer(parcel) ? parcel : parcel.bytes).length;
}
