import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { Unsendable } from '../refusal.ts';
import type { OpenChannel } from '../transport.ts';
import { SendWindow } from '../window.ts';
import { bodyOf, headerBytes, headerText, type WireMessage } from '../wire-message.ts';
import { RedisConnections, resultsOf } from './client.ts';

type Entry = [id: Buffer, fields: Buffer[] | null];

const MOST_AT_ONCE = 1000;
const DEFAULT_GROUP = 'stagecheck';
const CONSUMER_PREFIX = 'stagecheck-';
/**
 * Takes this consumer out of its group, and those of ours that have been dead for an hour. It is a script because
 * deleting a consumer forgets its pending entries, so none may be delivered between the test and the deletion.
 */
const LEAVE_GROUP = `
  if redis.call('EXISTS', KEYS[1]) == 0 then return end
  for _, each in ipairs(redis.call('XINFO', 'CONSUMERS', KEYS[1], ARGV[1])) do
    local name, pending, idleMs = each[2], each[4], each[6]
    local isGone = name == ARGV[2] or (name:find('${CONSUMER_PREFIX}', 1, true) == 1 and idleMs > 3600000)
    if isGone and pending == 0 then redis.call('XGROUP', 'DELCONSUMER', KEYS[1], ARGV[1], name) end
  end`;

export const open: OpenChannel = async (endpoint, broke) => {
  const { name, options } = endpoint;
  const { field = 'data' } = options;
  const group = endpoint.group ?? DEFAULT_GROUP;
  const connections = new RedisConnections(endpoint, broke);
  const redis = await connections.add();
  let window: SendWindow | undefined;
  const consumer = CONSUMER_PREFIX + randomUUID();
  let lastTaken = '0';
  let held = 0;
  let acknowledged: Buffer[] = [];

  const createGroup = (): Promise<unknown> =>
    redis.xgroup('CREATE', name, group, 0, 'MKSTREAM').catch((error: Error) => {
      if (!error.message.startsWith('BUSYGROUP')) throw error;
    });
  async function passOnAcknowledgements(): Promise<void> {
    const ids = acknowledged;
    acknowledged = [];
    if (ids.length > 0) await redis.xack(name, group, ...ids);
  }
  function acknowledge(id: Buffer): void {
    if (acknowledged.push(id) === 1) queueMicrotask(() => passOnAcknowledgements().catch(connections.fail));
  }
  /** Takes over what earlier consumers never finished. By id alone, since Redis 6.2 gives nil for a trimmed entry. */
  async function claimPending(): Promise<void> {
    let cursor = '0-0';
    do {
      const claim = [name, group, consumer, 0, cursor, 'COUNT', MOST_AT_ONCE, 'JUSTID'];
      [cursor] = (await redis.call('xautoclaim', claim)) as [string];
    } while (cursor !== '0-0');
  }
  async function hasAllPendingInHand(): Promise<boolean> {
    const [, , , counts] = (await redis.xpending(name, group)) as [number, string, string, string[][] | null];
    return Number(counts?.find(([each]) => each === consumer)?.[1] ?? 0) <= held;
  }
  async function groupFacts(): Promise<Record<string, string | number | null>> {
    const groups = (await redis.xinfo('GROUPS', name)) as (string | number | null)[][];
    return groups.map((each) => Object.fromEntries(inPairs(each))).find((each) => each.name === group) ?? {};
  }

  return {
    create: async () => void (await createGroup()),
    remove: async () => void (await redis.del(name)),
    async send(messages) {
      const batch = redis.pipeline();
      for (const message of messages) batch.xadd(name, '*', ...fieldsOf(message, field));
      resultsOf(await batch.exec());
    },
    async receive(take, size) {
      await createGroup();
      await claimPending();
      const reader = await connections.add();
      const open = (window = new SendWindow(size));
      let hasReadClaimed = false;
      async function next(count: number): Promise<Entry[]> {
        const after = hasReadClaimed ? '>' : lastTaken;
        const read = ['GROUP', group, consumer, 'COUNT', count, 'BLOCK', 0, 'STREAMS', name, after];
        const [[, entries]] = (await reader.callBuffer('xreadgroup', read)) as [[Buffer, Entry[]]];
        hasReadClaimed ||= entries.length === 0;
        return entries;
      }
      function deliver(id: Buffer, fields: Buffer[]): void {
        open.took();
        held++;
        take({
          ...messageIn(fields, field),
          acknowledge() {
            acknowledge(id);
            held--;
            open.free();
          },
        });
      }
      const consume = async (): Promise<void> => {
        for (let room = await open.room(); room > 0; room = await open.room()) {
          for (const [id, fields] of await next(Math.min(room, MOST_AT_ONCE))) {
            if (open.isClosed) return;
            lastTaken = id.toString();
            // An entry that was trimmed while it was pending has no fields.
            if (fields) deliver(id, fields);
            else acknowledge(id);
          }
        }
      };
      consume().catch(connections.fail);
    },
    async drain() {
      const [[last] = ['0']] = await redis.xrevrange(name, '+', '-', 'COUNT', 1);
      const isReached = (id: unknown): boolean =>
        String(id).localeCompare(last, 'en', { numeric: true }) >= 0;
      // The last entry may have gone to another consumer.
      while (!isReached(lastTaken)) {
        if (isReached((await groupFacts())['last-delivered-id']) && (await hasAllPendingInHand())) return;
        await sleep(1);
      }
    },
    async facts() {
      if (endpoint.group === undefined) return {};
      const { consumers, pending, lag, 'last-delivered-id': delivered } = await groupFacts();
      // Redis knows no lag before version 7, or once entries have been deleted.
      const waiting = lag ?? (await redis.xrange(name, `(${delivered}`, '+', 'COUNT', MOST_AT_ONCE)).length;
      return { consumers: Number(consumers), waiting: Number(waiting), unacknowledged: Number(pending) };
    },
    async close() {
      window?.close();
      try {
        await passOnAcknowledgements();
        // Only tidiness depends on this, and a user may have no right to run scripts.
        if (window) await redis.eval(LEAVE_GROUP, 1, name, group, consumer).catch(() => {});
      } finally {
        connections.close();
      }
    },
  };
};

function fieldsOf(message: WireMessage, field: string): (string | Buffer)[] {
  const { headers = [] } = message;
  if (headers.some(([name]) => name === field))
    throw new Unsendable(`A header is named "${field}", as is the field that holds the message.`);
  return [field, bodyOf(message), ...headers.flatMap(([name, value]) => [name, headerBytes(value)])];
}

/** An entry with no field of the expected name is shown whole, so that it is blamed and not overlooked. */
function messageIn(fields: Buffer[], field: string): WireMessage {
  const pairs = inPairs(fields).map(([name, value]): [string, Buffer] => [name.toString(), value]);
  const bytes = pairs.find(([name]) => name === field)?.[1];
  if (bytes) return { bytes, headers: pairs.filter(([name]) => name !== field) };
  const texts = Object.fromEntries(pairs.map(([name, value]) => [name, headerText(value)]));
  return { bytes: Buffer.from(`(no field "${field}") ${JSON.stringify(texts)}`) };
}

function inPairs<T>(items: T[]): [T, T][] {
  return items.flatMap((item, index) => (index % 2 === 0 ? [[item, items[index + 1] as T]] : []));
}
