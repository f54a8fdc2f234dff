import { setTimeout as sleep } from 'node:timers/promises';
import type { Broker, ConnectionPool } from '@platformatic/kafka';
import type { Delivery } from '../transport.ts';
import type { SendWindow } from '../window.ts';
import { type KafkaClient, onceSettled } from './client.ts';
import type { KafkaGroup, Offsets } from './group.ts';
import { committedIn, type Fetched } from './records.ts';
import type { Share } from './share.ts';
import type { KafkaTopic } from './topic.ts';

/** How far one partition has been read. */
interface Cursor {
  next: bigint;
  committed: bigint;
  /** The offsets that await their acknowledgement, oldest first. */
  open: Set<bigint>;
}

/** With several leaders the wait is short, since a leader with no messages delays the others. */
const FETCH = { waitMs: 250, waitAmongSeveralMs: 20, bytes: 2 ** 23, partitionBytes: 2 ** 20 };
const READ_COMMITTED = 1;
/** A rebalance refuses commits for a moment. */
const AT_CLOSE = { everyMs: 5, tries: 200 };

/** Fetches for itself: the client's stream hides its position, and repeats what is uncommitted at every rebalance. */
export class KafkaReader {
  private readonly cursors = new Map<number, Cursor>();
  /** Separate connections, since a waiting fetch blocks every request behind it. */
  private readonly connections: ConnectionPool;
  private assigning = Promise.resolve();
  private committing?: Promise<void>;
  private readonly closing = new AbortController();

  constructor(
    private readonly source: { client: KafkaClient; topic: KafkaTopic; group: KafkaGroup; share: Share },
    private readonly window: SendWindow,
    private readonly broke: (error: Error) => void,
  ) {
    const { kafka, settings } = source.client;
    this.connections = new kafka.ConnectionPool(settings.clientId, settings);
  }

  async start(take: (delivery: Delivery) => void): Promise<void> {
    await this.source.topic.leaders();
    await this.source.share.claim((partitions) => {
      this.assigning = this.assigning.then(() => this.assign(partitions)).catch(this.broke);
    });
    await this.assigning;
    this.consume(take).catch(this.broke);
  }

  async drain(): Promise<void> {
    const ends = await this.source.topic.readableEnds();
    const isBehind = ([partition, { next }]: [number, Cursor]): boolean => next < (ends[partition] ?? 0n);
    while (!this.window.isClosed && [...this.cursors].some(isBehind)) await sleep(1);
  }

  async close(): Promise<void> {
    this.window.close();
    this.closing.abort();
    await this.connections.close();
    await Promise.resolve(this.committing).finally(() => this.source.share.leave());
  }

  /** A partition that stays with us goes on from where it was, so that nothing comes twice. */
  private async assign(partitions: number[]): Promise<void> {
    for (const partition of this.cursors.keys())
      if (!partitions.includes(partition)) this.cursors.delete(partition);
    const positions = await this.source.group.positions();
    for (const partition of partitions) {
      const committed = positions[partition] ?? 0n;
      if (committed > (this.cursors.get(partition)?.next ?? -1n))
        this.cursors.set(partition, { next: committed, committed, open: new Set() });
    }
  }

  private async consume(take: (delivery: Delivery) => void): Promise<void> {
    const { window, source } = this;
    while (await window.room()) {
      const asked = new Map(this.cursors);
      if (asked.size === 0) await sleep(FETCH.waitAmongSeveralMs);
      for (const fetched of await onceSettled(source.client.admin, () => this.fetch(asked))) {
        const cursor = asked.get(fetched.partitionIndex) as Cursor;
        const { found, next } = committedIn(fetched, cursor.next);
        let room = 0;
        for (const [offset, message] of found) {
          if (room === 0) room = await window.room();
          if (window.isClosed) return;
          if (this.cursors.get(fetched.partitionIndex) !== cursor) break;
          room--;
          window.took();
          cursor.open.add(offset);
          cursor.next = offset + 1n;
          take({ ...message, acknowledge: () => this.acknowledge(cursor, offset) });
        }
        // Past markers and aborted messages, which would otherwise count as lag.
        cursor.next = next;
        this.commitSoon();
      }
    }
  }

  private async fetch(cursors: Map<number, Cursor>): Promise<Fetched[]> {
    const { client, topic } = this.source;
    const leaders = await topic.leaders();
    const brokers = new Set([...cursors.keys()].map((partition) => leaders[partition] as Broker));
    const waitMs = brokers.size > 1 ? FETCH.waitAmongSeveralMs : FETCH.waitMs;
    const from = async (broker: Broker): Promise<Fetched[]> => {
      const partitions = [...cursors]
        .filter(([partition]) => leaders[partition] === broker)
        .map(([partition, { next }]) => ({
          partition,
          fetchOffset: next,
          partitionMaxBytes: FETCH.partitionBytes,
          currentLeaderEpoch: -1,
          lastFetchedEpoch: -1,
        }));
      const [connection, topics] = [
        await this.connections.get(broker),
        [{ topicId: topic.name, partitions }],
      ];
      const { responses } = await client.kafka.fetchV12.api.async(
        connection,
        waitMs,
        1,
        FETCH.bytes,
        READ_COMMITTED,
        0,
        -1,
        topics,
        [],
        '',
      );
      return responses.flatMap((response) => response.partitions);
    };
    return (await Promise.all([...brokers].map(from))).flat();
  }

  private acknowledge(cursor: Cursor, offset: bigint): void {
    cursor.open.delete(offset);
    this.window.free();
    this.commitSoon();
  }

  private commitSoon(): void {
    if (this.window.isClosed || this.committing) return;
    this.committing = this.commit();
    this.committing.catch(this.broke);
  }

  /** An offset stands for all before it, so a commit stops at the oldest delivery that is still open. */
  private async commit(): Promise<void> {
    for (let triesLeft = AT_CLOSE.tries; triesLeft > 0; triesLeft -= Number(this.window.isClosed)) {
      await (this.window.isClosed
        ? sleep(AT_CLOSE.everyMs)
        : sleep(this.source.share.commitEveryMs, undefined, { signal: this.closing.signal }).catch(() => {}));
      const due = [...this.cursors]
        .map(([partition, cursor]) => ({
          partition,
          cursor,
          offset: cursor.open.values().next().value ?? cursor.next,
        }))
        .filter(({ cursor, offset }) => offset > cursor.committed);
      if (due.length === 0) break;
      const offsets: Offsets = new Map(due.map(({ partition, offset }) => [partition, offset]));
      if (await this.source.share.commit(offsets))
        for (const { cursor, offset } of due) cursor.committed = offset;
    }
    this.committing = undefined;
  }
}
