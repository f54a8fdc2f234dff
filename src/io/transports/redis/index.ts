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
  broker,
  sharesWithoutGroup: true,
  groups: true,
  acknowledges: true,
  open: lazily(() => import('./list.ts')),
};

export const redisStream: Transport = {
  name: 'redis-stream',
  title: 'a Redis stream',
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
  broker,
  needsConsumer: true,
  // A subscriber that falls 32 MB behind is cut off.
  maxBytes: 8 * 2 ** 20,
  open: lazily(() => import('./pubsub.ts')),
};
