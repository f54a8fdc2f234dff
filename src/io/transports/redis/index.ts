import type { Broker } from '../broker.ts';
import { lazily, type Transport } from '../transport.ts';
import { recipe } from './recipe.ts';

const broker: Broker = {
  name: 'redis',
  scheme: 'redis',
  port: 6379,
  tls: ['rediss', 6379],
  path: 'db',
  recipe,
};

export const redisList: Transport = {
  name: 'redis-list',
  title: 'a Redis list',
  about: `
    Install the client with \`npm install --save-dev ioredis\`. All three Redis transports need Redis 6.2 or
    later, and not a cluster.

    Messages are pushed on the right and taken from the left, so a stage that uses \`BRPOP\` cannot promise
    \`ordered\`. \`\${input.group}\` names a list for the messages in progress (\`BLMOVE\`, then \`LREM\`).
    Give each copy of \`pipe\` its own group, since \`pipe\` starts by taking back what is in that list.`,
  broker,
  sharesWithoutGroup: true,
  groups: true,
  acknowledges: true,
  open: lazily(() => import('./list.ts')),
};

export const redisStream: Transport = {
  name: 'redis-stream',
  title: 'a Redis stream',
  about: `
    \`\${input.group}\` is a consumer group that starts at the beginning of the stream. A stage that uses
    \`XREAD\` must start at \`0\`, or log when it is \`ready\`. \`pipe\` starts by taking back its group's
    pending entries, so a copy that joins repeats the work of the others.`,
  broker,
  groups: true,
  acknowledges: true,
  headers: true,
  options: {
    field: 'The field of an entry that holds the message. The others are headers. Default: data.',
  },
  open: lazily(() => import('./stream.ts')),
};

export const redisPubsub: Transport = {
  name: 'redis-pubsub',
  title: 'Redis pub/sub',
  about: `
    Messages are published once the channel has a subscriber. \`PSUBSCRIBE\` does not count as one.`,
  broker,
  needsConsumer: true,
  // A subscriber that falls 32 MB behind is cut off.
  maxBytes: 8 * 2 ** 20,
  open: lazily(() => import('./pubsub.ts')),
};
