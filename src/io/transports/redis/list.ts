import { setTimeout as sleep } from 'node:timers/promises';
import type { OpenChannel } from '../transport.ts';
import { SendWindow } from '../window.ts';
import { bodyOf } from '../wire-message.ts';
import { RedisConnections, resultsOf } from './client.ts';

const MOST_AT_ONCE = 256;
const MOVE_SOME = `
  local moved = redis.call('LPOP', KEYS[1], ARGV[1]) or {}
  if #moved > 0 then redis.call('RPUSH', KEYS[2], unpack(moved)) end
  return moved`;

/** Pushed on the right, taken from the left. The group is the list that holds what has been taken and is not yet done. */
export const open: OpenChannel = async (endpoint, broke) => {
  const { name, group } = endpoint;
  const taken = group ?? `${name}:taken`;
  const connections = new RedisConnections(endpoint, broke);
  const redis = await connections.add();
  let window: SendWindow | undefined;
  let delivered = 0;
  let acknowledged: Buffer[] = [];

  async function passOnAcknowledgements(): Promise<void> {
    const batch = redis.pipeline(acknowledged.map((bytes) => ['lrem', taken, 1, bytes]));
    acknowledged = [];
    resultsOf(await batch.exec());
  }
  const lengths = async (): Promise<number[]> =>
    resultsOf(await redis.multi().llen(name).llen(taken).exec()) as number[];

  return {
    create: async () => {},
    remove: async () => void (await redis.del(name, ...(group ? [group] : []))),
    send: async (messages) => void (await redis.rpush(name, ...messages.map(bodyOf))),
    async receive(take, size) {
      const reader = await connections.add();
      // What a consumer before us took and never finished.
      while (await redis.lmove(taken, name, 'RIGHT', 'LEFT'));
      const open = (window = new SendWindow(size));
      const consume = async (): Promise<void> => {
        for (let room = await open.room(); room > 0; room = await open.room()) {
          const some = (await reader.callBuffer(
            'eval',
            MOVE_SOME,
            2,
            name,
            taken,
            Math.min(room, MOST_AT_ONCE),
          )) as Buffer[];
          for (const bytes of some.length > 0
            ? some
            : [await reader.blmoveBuffer(name, taken, 'LEFT', 'RIGHT', 0)]) {
            if (!bytes || open.isClosed) return;
            open.took();
            delivered++;
            take({
              bytes,
              acknowledge() {
                if (acknowledged.push(bytes) === 1)
                  queueMicrotask(() => passOnAcknowledgements().catch(connections.fail));
                delivered--;
                open.free();
              },
            });
          }
        }
      };
      consume().catch(connections.fail);
    },
    async drain() {
      for (;;) {
        const [waiting, held] = await lengths();
        if (waiting === 0 && held === delivered) return;
        await sleep(1);
      }
    },
    async facts() {
      const [waiting, held] = await lengths();
      return { waiting, unacknowledged: group ? held : undefined };
    },
    async close() {
      window?.close();
      await passOnAcknowledgements().finally(() => connections.close());
    },
  };
};
