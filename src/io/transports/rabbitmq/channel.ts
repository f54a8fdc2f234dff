import type { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import type { ConsumeMessage } from 'amqplib';
import { loadClient } from '../client.ts';
import { Unsendable } from '../refusal.ts';
import type { OpenChannel } from '../transport.ts';
import { bodyOf, type Header, type WireMessage } from '../wire-message.ts';
import { amqpTable, watchHeaders } from './headers.ts';
import { amqpProperties, propertiesIn } from './properties.ts';
import { declarationOf } from './queue.ts';
import { RESERVED_HEADERS } from './reserved-headers.ts';

const MOST_PREFETCHED = 65_535;
/** RabbitMQ 4.1 refuses the smaller default of amqplib before 0.10.7. */
const FRAME_BYTES = 131_072;
const TOO_LARGE = /message size \d+ is larger than/;

/** A queue. With the option `exchange`, an exchange of the same name leads to it, and we publish there. */
export const open: OpenChannel = async ({ name, host, port, tls, user, password, options }, broke) => {
  const declaration = declarationOf(options);
  const { exchange, routingKey = exchange === 'topic' ? '#' : name, vhost } = options;
  const { connect } = await loadClient(['amqplib'], () => import('amqplib'));
  const address = { protocol: tls ? 'amqps' : 'amqp', hostname: host, port, username: user, password };
  const connection = await connect(
    { ...address, frameMax: FRAME_BYTES, vhost: vhost && encodeURIComponent(vhost) },
    { noDelay: true },
  );
  const nextHeaders = watchHeaders((connection.connection as unknown as { stream: Readable }).stream);
  const unacknowledged = new Map<ConsumeMessage, WireMessage>();
  let consumerTag: string | undefined;
  let cause: Error | undefined;
  let [isConnected, isOpen, isClosing, isReturned] = [true, true, false, false];
  let [calls, taken] = [0, 0];

  function fail(error: Error): void {
    if (!cause && calls === 0 && !isClosing) broke(error);
    cause ??= error;
  }
  /** The server gives its reason in an event, and the calls that it cuts short say only "channel closed". */
  async function call<T>(work: () => Promise<T>): Promise<T> {
    calls++;
    try {
      const result = await work();
      if (cause) throw cause;
      return result;
    } catch (error) {
      throw cause ?? error;
    } finally {
      calls--;
    }
  }
  connection.on('error', fail).on('close', (error?: Error) => {
    isConnected = false;
    fail(error ?? new Error('The server closed the connection.'));
  });
  const channel = await connection.createConfirmChannel();
  channel.on('error', fail);
  channel.on('close', () => (isOpen = false));
  channel.on('return', () => {
    nextHeaders();
    isReturned = true;
  });
  const ask = () => call(() => channel.checkQueue(name));
  async function remove(): Promise<void> {
    // An error closes the channel that it comes on.
    const working = isOpen ? channel : (await connection.createChannel()).on('error', fail);
    await working.deleteQueue(name);
    if (exchange) await working.deleteExchange(name);
  }
  /** Returns whether every message reached a queue. An unroutable message is returned, and then confirmed too. */
  async function publish(to: string, key: string, messages: readonly WireMessage[]): Promise<boolean> {
    isReturned = false;
    for (const message of messages) {
      const { properties, headers = [] } = message;
      const options = {
        ...amqpProperties(properties),
        headers: amqpTable(headers),
        persistent: true,
        mandatory: true,
      };
      try {
        channel.publish(to, key, bodyOf(message), options);
      } catch (cause) {
        const isEncoding = cause instanceof RangeError || cause instanceof TypeError;
        throw isEncoding
          ? new Unsendable('amqplib cannot write its headers (0.10 writes no integer above 2^53)', { cause })
          : cause;
      }
    }
    await channel.waitForConfirms();
    return !isReturned;
  }
  /**
   * A quorum queue drops a message that is handed back too often, by default 20 times, even if it was only waiting behind
   * one that fails. So from the second time on, what we hold is published anew, which starts its count again.
   */
  async function renewIfCounted(): Promise<void> {
    const deliveries = [...unacknowledged.keys()];
    if (
      !deliveries.some(
        ({ fields, properties }) => fields.redelivered && properties.headers?.['x-delivery-count'],
      )
    )
      return;
    const copies = [...unacknowledged.values()].map((message) => ({
      ...message,
      headers: message.headers?.filter(([header]) => !RESERVED_HEADERS.test(header)),
    }));
    // All in one: the server puts off many acknowledgements, and forgets them if the channel then closes.
    if (await publish('', name, copies)) channel.ack(deliveries.at(-1) as ConsumeMessage, true);
  }

  return {
    create: () =>
      call(async () => {
        await channel.assertQueue(name, declaration);
        if (!exchange) return;
        await channel
          .assertExchange(name, exchange, { durable: declaration.durable })
          .then(() => channel.bindQueue(name, name, routingKey))
          .catch((error) => remove().then(() => Promise.reject(error)));
      }),
    remove,
    send: (messages) =>
      call(async () => {
        if (exchange ? await publish(name, routingKey, messages) : await publish('', name, messages)) return;
        throw new Error(
          exchange ? `No queue is bound to "${name}" by "${routingKey}".` : `There is no queue "${name}".`,
        );
      }).catch((error: Error) =>
        Promise.reject(TOO_LARGE.test(error.message) ? new Unsendable(error.message) : error),
      ),
    receive: (take, window) =>
      call(async () => {
        await channel.prefetch(Math.min(window, MOST_PREFETCHED));
        ({ consumerTag } = await channel.consume(name, (delivery) => {
          if (!delivery) return fail(new Error(`The queue "${name}" was deleted.`));
          const message = messageIn(delivery, nextHeaders());
          unacknowledged.set(delivery, message);
          taken++;
          take({
            ...message,
            acknowledge() {
              if (!isOpen || isClosing) return;
              unacknowledged.delete(delivery);
              channel.ack(delivery);
            },
          });
        }));
      }),
    async drain() {
      // A count overtakes messages on their way into the queue and out of it, so a whole round must bring none.
      for (;;) {
        const before = taken;
        const waiting = (await ask()).messageCount + (await ask()).messageCount;
        if (waiting === 0 && taken === before) return;
        await sleep(1);
      }
    },
    async facts() {
      // A queue drops a lost consumer and takes back its messages in one step, and one answer holds both counts.
      const { consumerCount: consumers, messageCount: waiting } = await ask();
      return { consumers, waiting, unacknowledged: consumers === 0 ? 0 : undefined };
    },
    async close() {
      isClosing = true;
      try {
        // If this fails, closing hands the deliveries back as they are.
        if (isOpen && consumerTag)
          await channel
            .cancel(consumerTag)
            .then(renewIfCounted)
            .catch(() => {});
        // Close the channel first, or closing the connection could overtake the acknowledgements.
        if (isOpen) await channel.close();
      } finally {
        if (isConnected) await connection.close();
      }
    },
  };
};

function messageIn({ content: bytes, properties }: ConsumeMessage, headers: Header[]): WireMessage {
  return { bytes, headers, properties: propertiesIn(properties) };
}
