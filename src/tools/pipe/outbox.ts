import { SendRefused } from '../../io/transports/refusal.ts';
import { BATCH, type Traits } from '../../io/transports/transport.ts';
import { sizeOf, type WireMessage } from '../../io/transports/wire-message.ts';
import type { End } from './standard-streams.ts';

export interface Refused {
  message: WireMessage;
  error: SendRefused;
}

interface Batch {
  messages: WireMessage[];
  bytes: number;
  isClosed: boolean;
}

/** Sends in order, and in batches, however the messages are posted. */
export class Outbox {
  unsentBytes = 0;
  private last?: Batch;
  private sending: Promise<void> = Promise.resolve();
  private largestAccepted = 0;
  private readonly refusals = new WeakMap<WireMessage, SendRefused>();

  constructor(
    readonly traits: Traits,
    private end: End,
    private readonly reopen: () => Promise<End>,
  ) {}

  /**
   * Resolves once these messages, and all earlier ones, are delivered. Returns those that the destination refuses
   * for good. After any other failure, nothing more is sent.
   */
  async post(messages: readonly WireMessage[]): Promise<Refused[]> {
    for (const message of messages) {
      const length = message.bytes?.length ?? 0;
      const { last } = this;
      const hasRoom =
        last && !last.isClosed && last.messages.length < BATCH.messages && last.bytes + length <= BATCH.bytes;
      const batch = hasRoom ? last : this.openBatch();
      batch.messages.push(message);
      batch.bytes += length;
      this.unsentBytes += length;
    }
    await this.sending;
    return messages.flatMap((message) => {
      const error = this.refusals.get(message);
      return error ? [{ message, error }] : [];
    });
  }

  private openBatch(): Batch {
    const batch: Batch = { messages: [], bytes: 0, isClosed: false };
    this.last = batch;
    this.sending = this.sending.then(async () => {
      batch.isClosed = true;
      await this.sendBatch(batch.messages);
      this.unsentBytes -= batch.bytes;
    });
    return batch;
  }

  /**
   * A refusal does not say which messages of a call arrived, and few brokers report their size limit. So a message
   * larger than any accepted so far is sent alone, to avoid sending its neighbours twice.
   */
  private async sendBatch(messages: WireMessage[]): Promise<void> {
    let start = 0;
    for (const [at, message] of messages.entries()) {
      if (this.traits.isStream || sizeOf(message) <= this.largestAccepted) continue;
      await this.send(messages.slice(start, at));
      await this.send([message]);
      if (!this.refusals.has(message)) this.largestAccepted = sizeOf(message);
      start = at + 1;
    }
    await this.send(messages.slice(start));
  }

  private async send(messages: WireMessage[]): Promise<void> {
    const [first] = messages;
    if (!first) return;
    try {
      await this.end.send(messages);
    } catch (error) {
      if (!(error instanceof SendRefused)) throw error;
      this.end = await this.reopen();
      if (messages.length === 1) this.refusals.set(first, error);
      else for (const half of halves(messages)) await this.send(half);
    }
  }
}

export function halves<T>(items: readonly T[]): T[][] {
  return [items.slice(0, items.length >> 1), items.slice(items.length >> 1)];
}
