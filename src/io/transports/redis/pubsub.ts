import type { Redis } from 'ioredis';
import type { OpenChannel } from '../transport.ts';
import { SendWindow } from '../window.ts';
import { bodyOf } from '../wire-message.ts';
import { RedisConnections, resultsOf } from './client.ts';

export const open: OpenChannel = async (endpoint, broke) => {
  const { name } = endpoint;
  const connections = new RedisConnections(endpoint, broke);
  const redis = await connections.add();
  let subscriber: Redis | undefined;
  let window: SendWindow | undefined;
  let handedOver = Promise.resolve();

  return {
    create: async () => {},
    remove: async () => {},
    async send(messages) {
      resultsOf(await redis.pipeline(messages.map((message) => ['publish', name, bodyOf(message)])).exec());
    },
    async receive(take, size) {
      const { stream } = (subscriber = await connections.add());
      const open = (window = new SendWindow(size));
      const acknowledge = (): void => open.free();
      let arrived: Buffer[] = [];
      async function handOver(): Promise<void> {
        const some = arrived;
        arrived = [];
        // Redis keeps what we do not read, up to its limit for subscribers.
        stream.pause();
        await open.admit(some, (bytes) => take({ bytes, acknowledge }));
        stream.resume();
      }
      subscriber.on('messageBuffer', (_: Buffer, bytes: Buffer) => {
        if (arrived.push(bytes) === 1) handedOver = handedOver.then(handOver).catch(connections.fail);
      });
      await subscriber.subscribe(name);
    },
    async drain() {
      // The answer to PING arrives after every message published so far.
      await subscriber?.ping();
      await handedOver;
    },
    async facts() {
      const [, consumers] = (await redis.pubsub('NUMSUB', name)) as [string, number];
      return { consumers };
    },
    async close() {
      window?.close();
      connections.close();
    },
  };
};
