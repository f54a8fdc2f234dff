import { setTimeout as sleep } from 'node:timers/promises';
import type { Broker, Connection } from '@platformatic/kafka';
import { type KafkaClient, onceSettled, tolerate } from './client.ts';

const TIMESTAMPS = { start: -2n, end: -1n, stableEnd: -1n };
/** The transaction timeout of a producer that never begins one. */
const FENCER_TIMEOUT_MS = 1000;

interface OpenTransaction {
  id: string;
  /** The offset of its first message. */
  start: bigint;
  coordinator: Connection;
}

/** What the cluster knows of one topic. Lists are by partition. */
export class KafkaTopic {
  constructor(
    private readonly client: KafkaClient,
    readonly name: string,
  ) {}

  /** Resolves once every partition's leader answers for it. */
  async create(partitions: number): Promise<void> {
    const { admin } = this.client;
    await admin.createTopics({ topics: [this.name], partitions });
    admin.clearMetadata();
    await onceSettled(
      admin,
      () => this.offsets('end'),
      ({ message }) => message.startsWith('Unknown topic'),
    );
  }

  remove(): Promise<void> {
    return this.client.admin.deleteTopics({ topics: [this.name] });
  }

  /** The broker learns of a removal after the controller, and until then would take a new topic's messages for the old. */
  async gone(): Promise<void> {
    const { admin } = this.client;
    while ((await admin.listTopics()).includes(this.name)) await sleep(2);
  }

  async leaders(): Promise<Broker[]> {
    const { topics, brokers } = await this.client.admin.metadata({ topics: [this.name] });
    return (topics.get(this.name)?.partitions ?? []).map(({ leader }) => {
      const broker = brokers.get(leader);
      if (!broker) throw new this.client.kafka.ProtocolError('LEADER_NOT_AVAILABLE');
      return broker;
    });
  }

  /** The stable end is where the first open transaction starts. */
  offsets(which: keyof typeof TIMESTAMPS): Promise<bigint[]> {
    const { admin } = this.client;
    return onceSettled(admin, async () => {
      const partitions = (await this.leaders()).map((_, partitionIndex) => ({
        partitionIndex,
        timestamp: TIMESTAMPS[which],
      }));
      const isolationLevel = which === 'stableEnd' ? 1 : 0;
      const [topic] = await admin.listOffsets({ topics: [{ name: this.name, partitions }], isolationLevel });
      return (topic?.partitions ?? [])
        .sort((a, b) => a.partitionIndex - b.partitionIndex)
        .map(({ offset }) => offset);
    });
  }

  /**
   * How far a reader will get, now that the producers have finished. A commit is confirmed before its marker is
   * written, so it is waited for. A transaction that was left open is not: it can only time out.
   */
  async readableEnds(): Promise<bigint[]> {
    const ends = await this.offsets('end');
    for (; ; await sleep(2)) {
      const stable = await this.offsets('stableEnd');
      const behind = [...stable.entries()].filter(([partition, offset]) => offset < (ends[partition] ?? 0n));
      const areLeftOpen = await Promise.all(behind.map((each) => this.isLeftOpen(...each)));
      if (areLeftOpen.every(Boolean)) return stable;
    }
  }

  /**
   * Aborts the transactions that dead producers left open, as their timeout would. Until then they hide all later
   * messages from a reader.
   */
  async abortTransactions(): Promise<void> {
    const { api } = this.client.kafka.initProducerIdV4;
    // A new producer with the same id fences the old one, and is told to wait while the abort is under way.
    for (const partition of (await this.leaders()).keys())
      for (const { id, coordinator } of await this.openTransactions(partition))
        await api
          .async(coordinator, id, FENCER_TIMEOUT_MS, -1n, -1)
          .catch(tolerate('CONCURRENT_TRANSACTIONS'));
  }

  private async isLeftOpen(partition: number, offset: bigint): Promise<boolean> {
    return (await this.openTransactions(partition)).some(({ start }) => start === offset);
  }

  private async openTransactions(partition: number): Promise<OpenTransaction[]> {
    const { admin, kafka } = this.client;
    const leader = await admin.connections.get((await this.leaders())[partition] as Broker);
    const { topics } = await kafka.describeProducersV0.api.async(leader, [
      { name: this.name, partitionIndexes: [partition] },
    ]);
    const found: OpenTransaction[] = [];
    for (const { producerId, currentTxnStartOffset: start } of topics[0]?.partitions[0]?.activeProducers ??
      []) {
      if (start < 0n) continue;
      for (const coordinator of (await admin.connectToBrokers()).values()) {
        const listed = await kafka.listTransactionsV0.api.async(coordinator, [], [producerId], -1n, null);
        for (const { transactionalId: id, transactionState } of listed.transactionStates)
          if (/^ongoing$/i.test(transactionState)) found.push({ id, start, coordinator });
      }
    }
    return found;
  }
}
