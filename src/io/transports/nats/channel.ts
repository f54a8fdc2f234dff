import { setTimeout as sleep } from 'node:timers/promises';
import type { JetStreamApiError } from '@nats-io/jetstream';
import { SetupError } from '../../../contract/files/setup-error.ts';
import { hostAndPort } from '../address.ts';
import { loadClient } from '../client.ts';
import { Unsendable } from '../refusal.ts';
import type { OpenChannel } from '../transport.ts';
import { bodyOf, headerText, type WireMessage } from '../wire-message.ts';
import { Puller } from './consumer.ts';

const DEFAULT_GROUP = 'stagecheck';
const ANSWER_MS = 25_000;
/** Matches the client's error for the server's size limit, and the server's error for a stream's. */
const TOO_LARGE = /max_payload|size exceeds maximum/i;

/** A subject, and the stream that keeps it. The group is a durable pull consumer. */
export const open: OpenChannel = async (endpoint, broke) => {
  const { name, user, password, tls, options, group = DEFAULT_GROUP } = endpoint;
  const [ackWait, maxDeliver] = [positive(options, 'ackWait'), positive(options, 'maxDeliver')];
  const [nats, { jetstreamManager, JetStreamApiCodes }] = await loadClient(
    ['@nats-io/transport-node', '@nats-io/jetstream'],
    () => Promise.all([import('@nats-io/transport-node'), import('@nats-io/jetstream')]),
  );
  const connection = await nats.connect({
    servers: hostAndPort(endpoint),
    ...(password ? { user, pass: password } : { token: user }),
    ...(tls && { tls: { host: endpoint.host } as object }),
    reconnect: false,
    noAsyncTraces: true,
  });
  const manager = await jetstreamManager(connection, { timeout: ANSWER_MS }).catch(async (error: Error) => {
    await connection.close();
    throw error;
  });
  const client = manager.jetstream();
  let stream: string | undefined;
  let puller: Puller | undefined;
  let [lastSent, isClosing] = [0, false];

  function fail(error: unknown): void {
    puller?.stop();
    if (!isClosing) broke(error instanceof Error ? error : new Error('The server closed the connection.'));
  }
  void connection.closed().then(fail);
  const streamName = async (): Promise<string> =>
    (stream ??= await manager.streams.find(name).catch((cause: Error) => {
      throw new Error(`No stream was found for the subject "${name}"`, { cause });
    }));
  const groupInfo = async () => manager.consumers.info(await streamName(), group);
  const addGroup = async () =>
    manager.consumers.add(await streamName(), {
      durable_name: group,
      filter_subject: name,
      ack_policy: 'explicit',
      max_ack_pending: -1,
      ack_wait: ackWait && nats.nanos(1000 * ackWait),
      max_deliver: maxDeliver,
    });
  const lastStored = async (): Promise<number> =>
    (await manager.streams.getMessage(await streamName(), { last_by_subj: name }))?.seq ?? 0;
  const remove = async (): Promise<void> => void (await manager.streams.delete(await streamName()));
  function publicationOf(message: WireMessage): Parameters<typeof client.publish> {
    const headers = nats.headers();
    try {
      for (const [key, value] of message.headers ?? []) headers.append(key, headerText(value));
    } catch (cause) {
      throw new Unsendable('NATS cannot carry one of its headers', { cause });
    }
    return [name, bodyOf(message), { headers }];
  }

  return {
    async create() {
      // A subject may have dots, and the name of a stream may not.
      stream = (await manager.streams.add({ name: name.replaceAll('.', '_'), subjects: [name] })).config.name;
      lastSent = 0;
      if (endpoint.group) await addGroup().catch((error) => remove().then(() => Promise.reject(error)));
    },
    remove,
    async send(messages) {
      await streamName();
      const receipts = await Promise.all(
        messages.map(publicationOf).map(async (each) => client.publish(...each)),
      ).catch((error: Error) =>
        Promise.reject(TOO_LARGE.test(error.message) ? new Unsendable(error.message) : error),
      );
      lastSent = receipts.at(-1)?.seq ?? lastSent;
    },
    async receive(take, window) {
      const info = await groupInfo().catch((error: JetStreamApiError) =>
        error.code === JetStreamApiCodes.ConsumerNotFound ? addGroup() : Promise.reject(error),
      );
      // Under any other policy, what is still being worked on could pass for done.
      if (info.config.ack_policy !== 'explicit' || info.config.deliver_subject)
        throw new Error(`"${group}" is not a pull consumer with explicit acknowledgements.`);
      puller = new Puller(client.consumers.getConsumerFromInfo(info), window);
      puller.run(take).catch(fail);
    },
    async drain() {
      // What was published without a receipt may still be on its way in, so a whole round must add nothing.
      for (let last = await lastStored(); ; await sleep(1)) {
        const { delivered, num_ack_pending } = await groupInfo();
        const isTaken = delivered.stream_seq >= last && num_ack_pending <= (puller?.held.size ?? 0);
        const before = last;
        if (isTaken && (last = await lastStored()) <= before) return;
      }
    },
    async facts() {
      if (endpoint.group === undefined) return {};
      const { num_pending, num_ack_pending, num_waiting, delivered } = await groupInfo();
      return {
        // A consumer shows only while it waits for a message.
        consumers: num_waiting || undefined,
        // The count is brought up to date after the receipt is sent.
        waiting: Math.max(num_pending, Number(delivered.stream_seq < lastSent)),
        unacknowledged: num_ack_pending,
      };
    },
    async close() {
      isClosing = true;
      puller?.stop();
      if (connection.isClosed()) return;
      try {
        // Asking makes the server drop our open pull. NATS 2.9 loses its place if it tries to redeliver to that.
        if (puller?.held.size) await groupInfo();
        puller?.handBack();
        await connection.flush();
      } finally {
        await connection.close();
      }
    },
  };
};

function positive(options: Record<string, string>, option: string): number | undefined {
  const text = options[option];
  if (text === undefined) return undefined;
  if (Number(text) > 0) return Number(text);
  throw new SetupError(`the "${option}" of a NATS stream cannot be "${text}"`, 'Write a number above 0.');
}
