import type { Connection } from '@platformatic/kafka';
import type { Facts } from '../transport.ts';
import { type KafkaClient, onceSettled, tolerate } from './client.ts';
import type { KafkaTopic } from './topic.ts';

/** By partition. */
export type Offsets = Map<number, bigint>;

/** A consumer group on one topic, seen from outside. */
export class KafkaGroup {
  constructor(
    private readonly client: KafkaClient,
    private readonly topic: KafkaTopic,
    readonly id: string,
  ) {}

  /** Kafka allows this only while the group has no members. */
  commit(offsets: Offsets): Promise<void> {
    const { admin } = this.client;
    const partitionOffsets = [...offsets].map(([partition, offset]) => ({ partition, offset }));
    const topics = [{ name: this.topic.name, partitionOffsets }];
    return onceSettled(admin, () => admin.alterConsumerGroupOffsets({ groupId: this.id, topics }));
  }

  /** Where the group goes on from: what it has committed, or else the oldest message. */
  async positions(): Promise<bigint[]> {
    const { admin } = this.client;
    const [starts, [group]] = await Promise.all([
      this.topic.offsets('start'),
      onceSettled(admin, () => admin.listConsumerGroupOffsets({ groups: [this.id] })),
    ]);
    const committed = group?.topics.find(({ name }) => name === this.topic.name)?.partitions ?? [];
    for (const { partitionIndex, committedOffset } of committed)
      if (committedOffset > (starts[partitionIndex] ?? committedOffset))
        starts[partitionIndex] = committedOffset;
    return starts;
  }

  async facts(): Promise<Facts> {
    const [positions, { state, members }] = await Promise.all([this.positions(), this.describe()]);
    const ends = await this.topic.offsets('end');
    const waiting = ends.reduce((sum, end, partition) => sum + Number(end - (positions[partition] ?? 0n)), 0);
    // Nobody consumes during a rebalance. A group on the protocol of Kafka 4 is described as dead.
    const consumers = state === 'Dead' ? undefined : state === 'Stable' ? members.length : 0;
    return { consumers, waiting, unacknowledged: 0 };
  }

  /** Puts out every member. A consumer that was killed would stay one until its session timed out. */
  async evict(): Promise<void> {
    const members = (await this.describe()).members.map((memberId) => ({ memberId }));
    if (members.length > 0)
      await this.client.admin
        .removeMembersFromConsumerGroup({ groupId: this.id, members })
        .catch(tolerate('UNKNOWN_MEMBER_ID'));
  }

  async remove(): Promise<void> {
    await this.evict();
    // Members that cannot be listed time out, and Kafka then drops a group whose topic is gone.
    await this.client.admin
      .deleteGroups({ groups: [this.id] })
      .catch(tolerate('GROUP_ID_NOT_FOUND', 'NON_EMPTY_GROUP'));
  }

  /** The topics in which a framework keeps this group's state. A later run would restore that state from them. */
  async stateTopics(): Promise<string[]> {
    const isOfKafkaStreams = (name: string): boolean =>
      name.startsWith(`${this.id}-`) && /-(changelog|repartition|subscription-\w+(-\d+)?-topic)$/i.test(name);
    const isOfQuixStreams = (name: string): boolean =>
      ['changelog', 'repartition'].some((kind) => name.startsWith(`${kind}__${this.id}--`));
    return (await this.client.admin.listTopics()).filter(
      (name) => isOfKafkaStreams(name) || isOfQuixStreams(name),
    );
  }

  /** Avoids `admin.describeGroups`, which also decodes each member's client-specific metadata. */
  private describe(): Promise<{ state?: string; members: string[] }> {
    const { admin, kafka } = this.client;
    return onceSettled(admin, async () => {
      const [group] = (await kafka.describeGroupsV5.api.async(await this.coordinator(), [this.id], false))
        .groups;
      return { state: group?.groupState, members: group?.members.map(({ memberId }) => memberId) ?? [] };
    });
  }

  private async coordinator(): Promise<Connection> {
    const { admin, kafka } = this.client;
    const found = await admin.findCoordinator({
      keyType: kafka.FindCoordinatorKeyTypes.GROUP,
      keys: [this.id],
    });
    return admin.connections.getFirstAvailable(found);
  }
}
