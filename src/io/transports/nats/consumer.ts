import type { Consumer, ConsumerMessages, JsMsg } from '@nats-io/jetstream';
import type { Delivery } from '../transport.ts';
import { SendWindow } from '../window.ts';
import type { Header, WireMessage } from '../wire-message.ts';

/** A server cuts off a client for which it holds 64 MB, and a message may have 1 MB. */
const MOST_AT_ONCE = 50;
const NANOS_PER_MS = 1e6;

/** Pulls from a durable consumer, and keeps the server from delivering again what is still being worked on. */
export class Puller {
  readonly held = new Set<JsMsg>();
  private readonly window: SendWindow;
  private batch?: ConsumerMessages;
  private reminder?: NodeJS.Timeout;

  constructor(
    private readonly consumer: Consumer,
    size: number,
  ) {
    this.window = new SendWindow(size);
  }

  async run(take: (delivery: Delivery) => void): Promise<void> {
    const { window, held } = this;
    const { ack_wait = 30e9, max_batch } = (await this.consumer.info(true)).config;
    const remind = (): void => {
      for (const message of held) message.working();
    };
    this.reminder = setInterval(remind, ack_wait / NANOS_PER_MS / 3);
    for (let room = await window.room(); room > 0; room = await window.room()) {
      this.batch = await this.consumer.fetch({
        max_messages: Math.min(room, MOST_AT_ONCE, max_batch || room),
      });
      if (window.isClosed) this.batch.stop();
      for await (const message of this.batch) {
        held.add(message);
        if (window.isClosed) continue;
        window.took();
        const acknowledge = (): void => {
          if (!held.delete(message)) return;
          message.ack();
          window.free();
        };
        take({ ...messageIn(message), acknowledge });
      }
    }
  }

  stop(): void {
    clearInterval(this.reminder);
    this.window.close();
    this.batch?.stop();
  }

  handBack(): void {
    for (const message of this.held) message.nak();
    this.held.clear();
  }
}

function messageIn({ data, headers }: JsMsg): WireMessage {
  return {
    bytes: Buffer.from(data.buffer, data.byteOffset, data.length),
    headers: [...(headers ?? [])]
      // These were conditions on the publication, and another stream would refuse them.
      .filter(([name]) => !name.startsWith('Nats-Expected-'))
      .flatMap(([name, values]) => values.map((value): Header => [name, value])),
  };
}
