import { setTimeout as sleep } from 'node:timers/promises';
import type { Facts } from '../transport.ts';

interface Counts {
  depth: number;
  message_count: number;
}

interface ChannelStats extends Counts {
  in_flight_count: number;
  deferred_count: number;
  clients: { remote_address: string; connect_ts: number; finish_count: number }[] | null;
}

export interface Stats {
  topics: (Counts & { channels: ChannelStats[] | null })[] | null;
}

/** How long a message can be between two of nsqd's queues. */
const PASSAGE_MS = 250;

/**
 * nsqd reads its counts one by one, and a message that is passing from topic to channel to consumer is in none. So
 * they are believed when they add up to all that was published, and are read again when they do not.
 */
export function factsFrom(
  read: () => Promise<Stats>,
): () => Promise<Required<Pick<Facts, 'consumers' | 'waiting' | 'unacknowledged'>>> {
  // nsqd forgets what a consumer finished when it leaves.
  const finishedBy = new Map<string, number>();
  /** Messages that no count will show: older than the channel, or finished by a consumer that left between readings. */
  let writtenOff = 0;

  async function look(): Promise<{
    facts: Required<Pick<Facts, 'consumers' | 'waiting' | 'unacknowledged'>>;
    missing: number;
    progress: number;
  }> {
    const [topic] = (await read()).topics ?? [];
    const [channel] = topic?.channels ?? [];
    const clients = channel?.clients ?? [];
    for (const each of clients)
      finishedBy.set(`${each.remote_address} ${each.connect_ts}`, each.finish_count);
    const finished = [...finishedBy.values()].reduce((sum, count) => sum + count, 0);
    const published = topic?.message_count ?? 0;
    const waiting = (topic?.depth ?? 0) + (channel?.depth ?? 0) + (channel?.deferred_count ?? 0);
    const unacknowledged = channel?.in_flight_count ?? 0;
    return {
      facts: { consumers: clients.length, waiting, unacknowledged },
      missing: Math.max(0, published - finished - waiting - unacknowledged),
      progress: published + finished,
    };
  }

  return async () => {
    let now = await look();
    for (let since = performance.now(); now.missing > writtenOff; ) {
      const [{ progress }, isOverdue] = [now, performance.now() - since > PASSAGE_MS];
      await sleep(1);
      now = await look();
      if (now.progress === progress) {
        if (isOverdue) writtenOff = now.missing;
      } else if (now.facts.waiting > 0) return now.facts;
      else since = performance.now();
    }
    writtenOff = now.missing;
    return now.facts;
  };
}
