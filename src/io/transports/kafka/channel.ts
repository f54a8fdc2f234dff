import { SetupError } from '../../../contract/files/setup-error.ts';
import { Unsendable } from '../refusal.ts';
import type { OpenChannel } from '../transport.ts';
import { SendWindow } from '../window.ts';
import { clientFor, isRefusal, tolerate } from './client.ts';
import { KafkaGroup } from './group.ts';
import { KafkaReader } from './reader.ts';
import { batchesOf } from './records.ts';
import { membership, wholeTopic } from './share.ts';
import { KafkaTopic } from './topic.ts';

const DEFAULT_GROUP = 'stagecheck';
/** A compacted topic calls a record with no key invalid. */
const BAD_MESSAGE = ['MESSAGE_TOO_LARGE', 'RECORD_LIST_TOO_LARGE', 'INVALID_RECORD'];

export const open: OpenChannel = async (endpoint, broke) => {
  const { partitions = '1' } = endpoint.options;
  if (!/^[1-9]\d{0,3}$/.test(partitions))
    throw new SetupError(
      `Kafka's "partitions" cannot be "${partitions}"`,
      'Write a whole number from 1 to 9999.',
    );
  const client = await clientFor(endpoint);
  const { kafka, settings, admin } = client;
  await admin.metadata({ topics: [] }).catch((error) => admin.close().then(() => Promise.reject(error)));
  const topic = new KafkaTopic(client, endpoint.name);
  const group = new KafkaGroup(client, topic, endpoint.group ?? DEFAULT_GROUP);
  let turn = 0;
  const producer = new kafka.Producer({
    ...settings,
    repeatOnStaleMetadata: false,
    // A key goes where Java's client would put it.
    partitioner: (message, key) => (key ? kafka.compatibilityPartitioner(message, key) : turn++),
  });
  let reader: KafkaReader | undefined;
  let isOurs = false;

  const removeTopic = async (each: KafkaTopic): Promise<void> => {
    await each.remove();
    if (endpoint.isFixed) await each.gone();
  };
  const removeGroup = async (): Promise<void> => {
    await group.remove();
    // The stage's other inputs share the group, and remove the same topics.
    for (const name of await group.stateTopics())
      await removeTopic(new KafkaTopic(client, name)).catch(tolerate('UNKNOWN_TOPIC_OR_PARTITION'));
  };

  return {
    async create() {
      await topic.create(Number(partitions));
      // With no offset, most clients start at the end, and miss what was sent while they joined.
      const starts = new Map(Array.from({ length: Number(partitions) }, (_, at) => [at, 0n]));
      if (endpoint.group)
        await group.commit(starts).catch((error) => topic.remove().then(() => Promise.reject(error)));
      isOurs = true;
    },
    async remove() {
      if (!isOurs && !endpoint.isFixed) return;
      const reading = reader;
      [isOurs, reader] = [false, undefined];
      await Promise.resolve(reading?.close()).finally(() =>
        Promise.all([endpoint.group && removeGroup(), removeTopic(topic)]),
      );
    },
    async send(messages) {
      for (const batch of batchesOf(messages, topic.name))
        await producer.send({ messages: batch, acks: kafka.ProduceAcks.ALL }).catch((cause) => {
          throw isRefusal(cause, ...BAD_MESSAGE) ? new Unsendable('', { cause }) : cause;
        });
    },
    async receive(take, size) {
      const window = new SendWindow(size);
      const failWhileOpen = (error: Error): void => {
        if (!window.isClosed) broke(error);
      };
      const share = isOurs ? wholeTopic(topic, group) : membership(client, topic, group.id, failWhileOpen);
      reader = new KafkaReader({ client, topic, group, share }, window, failWhileOpen);
      await reader.start(take);
    },
    drain: async () => reader?.drain(),
    facts: async () => (endpoint.group ? group.facts() : {}),
    expireClients: async () => void (await Promise.all([group.evict(), topic.abortTransactions()])),
    async close() {
      await Promise.resolve(reader?.close()).finally(() => Promise.all([producer.close(), admin.close()]));
    },
  };
};
