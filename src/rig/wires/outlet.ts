import { setTimeout as sleep } from 'node:timers/promises';
import type { Parcel } from '../../core/message.ts';
import { inTime } from '../../io/transports/connect.ts';
import type { Delivery } from '../../io/transports/transport.ts';
import { bodyOf, envelopeOf } from '../../io/transports/wire-message.ts';
import type { Port } from './ports.ts';

export interface OutletListener {
  came(parcel: Parcel): void;
  /** The file has grown by `count` bytes, which have not been read yet. */
  grew(count: number): void;
  changed(): void;
  broke(error: unknown): void;
}

const WINDOW = 1000;
const POLL_MS = 4;

/** Plays the consumer on one of a stage's channels. */
export class Outlet {
  /** Nothing that the stage sends from now on can be missed. */
  isJoined: boolean;
  private held?: Delivery[];
  /** Reading waits until the end, since a batch job may go back and change its file. */
  private readonly readsAtEnd: boolean;
  private isStopped = false;
  private watching?: Promise<void>;

  constructor(
    private readonly port: Port,
    isBatch: boolean,
    private readonly listener: OutletListener,
  ) {
    this.isJoined = !port.traits.joinsSlowly;
    this.readsAtEnd = isBatch && Boolean(port.traits.isStream);
  }

  get isBackedUp(): boolean {
    return Boolean(this.held?.length);
  }

  async open(): Promise<void> {
    if (!this.readsAtEnd) await this.receive();
    this.watching = this.poll().catch(this.listener.broke);
  }

  /** Stops acknowledging, as a stalled consumer does, or resumes. */
  hold(isHeld: boolean): void {
    const { held = [] } = this;
    this.held = isHeld ? held : undefined;
    if (!isHeld) for (const delivery of held) this.take(delivery);
  }

  async drain(): Promise<void> {
    this.hold(false);
    await this.stop();
    if (this.readsAtEnd) await this.receive();
    const { channel, endpoint, traits } = this.port;
    // No deadline for a stream, which may be of any length.
    await (traits.isStream ? channel.drain() : inTime(endpoint, channel.drain()));
  }

  async stop(): Promise<void> {
    this.isStopped = true;
    await this.watching;
  }

  private receive(): Promise<void> {
    return this.port.channel.receive((delivery) => this.take(delivery), WINDOW);
  }

  private async poll(): Promise<void> {
    for (let longest = 0; !this.isStopped && (this.readsAtEnd || !this.isJoined); await sleep(POLL_MS)) {
      const { producers, bytes = 0 } = await this.port.channel.facts();
      this.isJoined ||= Boolean(producers);
      if (bytes > longest) this.listener.grew(bytes - longest);
      else this.listener.changed();
      longest = Math.max(longest, bytes);
    }
  }

  private take(delivery: Delivery): void {
    if (this.held) {
      this.held.push(delivery);
      return;
    }
    const { traits, keyCodec } = this.port;
    this.listener.came({ bytes: bodyOf(delivery), envelope: envelopeOf(delivery, traits, keyCodec) });
    delivery.acknowledge();
  }
}
