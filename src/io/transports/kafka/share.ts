import { setTimeout as sleep } from 'node:timers/promises';
import { isRefusal, type KafkaClient, onceSettled } from './client.ts';
import type { KafkaGroup, Offsets } from './group.ts';
import type { KafkaTopic } from './topic.ts';

/** Which partitions a reader has, and how it commits. */
export interface Share {
  /** `assigned` is called before this resolves, and after each rebalance. */
  claim(assigned: (partitions: number[]) => void): Promise<void>;
  /** How long acknowledgements are collected for one commit. */
  commitEveryMs: number;
  /** Gives false if a rebalance got in the way. */
  commit(offsets: Offsets): Promise<boolean>;
  leave(): Promise<void>;
}

/** A broker takes no session under 6 s by default. A rebalance is noticed at the next heartbeat. */
const TIMING = { sessionTimeout: 10_000, rebalanceTimeout: 20_000, heartbeatInterval: 250 };
const COUNT_PARTITIONS_EVERY_MS = 1000;

/** For a group's only reader, which need not join it. Joining takes 3 s on a broker as it is set up by default. */
export function wholeTopic(topic: KafkaTopic, group: KafkaGroup): Share {
  return {
    claim: async (assigned) => assigned([...(await topic.leaders()).keys()]),
    // Nobody waits for these commits, and one for each message would keep the broker busy.
    commitEveryMs: 100,
    commit: (offsets) => group.commit(offsets).then(() => true),
    leave: async () => {},
  };
}

export function membership(
  { kafka, settings, admin }: KafkaClient,
  { name: topic }: KafkaTopic,
  groupId: string,
  broke: (error: Error) => void,
): Share {
  const consumer = new kafka.Consumer({ ...settings, ...TIMING, groupId });
  consumer.topics.track(topic);
  consumer.on('error', broke);
  consumer.on('consumer:heartbeat:error', ({ error }) => broke(error));
  const leaving = new AbortController();
  const join = () => onceSettled(consumer, () => consumer.joinGroup({}));
  const countPartitions = () =>
    onceSettled(consumer, async () => {
      const { topics } = await consumer.metadata({ topics: [topic], forceUpdate: true });
      return topics.get(topic)?.partitionsCount;
    });
  /** The broker starts no rebalance when a topic gains partitions: a member must notice, and join again. */
  async function rejoinOnNewPartitions(known: number | undefined): Promise<void> {
    for (;;) {
      await sleep(COUNT_PARTITIONS_EVERY_MS, undefined, { signal: leaving.signal });
      const count = await countPartitions();
      if (count !== known) await join();
      known = count;
    }
  }
  return {
    async claim(assigned) {
      consumer.on('consumer:group:join', () => {
        // What the reader knows of the topic may lack a new partition.
        admin.clearMetadata();
        assigned(consumer.assignments?.find((each) => each.topic === topic)?.partitions ?? []);
      });
      const count = await countPartitions();
      await join();
      rejoinOnNewPartitions(count).catch((error) => leaving.signal.aborted || broke(error));
    },
    commitEveryMs: 5,
    async commit(offsets) {
      const list = [...offsets].map(([partition, offset]) => ({ topic, partition, offset, leaderEpoch: -1 }));
      try {
        await consumer.commit({ offsets: list });
        return true;
      } catch (error) {
        if (isRefusal(error, 'REBALANCE_IN_PROGRESS', 'ILLEGAL_GENERATION', 'UNKNOWN_MEMBER_ID'))
          return false;
        throw error;
      }
    },
    leave() {
      leaving.abort();
      // The client keeps its connections open if it cannot leave.
      return consumer.close().finally(() => consumer.connections.close());
    },
  };
}
