import { hostAndPort } from '../address.ts';
import { lazily, type Transport } from '../transport.ts';

const BIND = 'Which end binds the port: producer or consumer. The other connects.';

const socket: Pick<Transport, 'defaults' | 'url' | 'open'> = {
  // Our end binds, so that it is there before the stage starts.
  defaults: ({ isInput }) => ({ bind: isInput ? 'producer' : 'consumer' }),
  url: (endpoint) => `tcp://${hostAndPort(endpoint)}`,
  open: lazily(() => import('./channel.ts')),
};

export const zeromqPush: Transport = {
  name: 'zeromq-push',
  title: 'ZeroMQ push/pull',
  // The high-water mark of each end and our window, and the most that Linux gives the two ends of a TCP connection.
  pushesBack: { messages: 3000, bytes: 10 * 2 ** 20 },
  needsConsumer: true,
  options: { bind: BIND },
  ...socket,
};

export const zeromqPubsub: Transport = {
  name: 'zeromq-pubsub',
  title: 'ZeroMQ pub/sub',
  needsConsumer: true,
  joinsSlowly: true,
  options: { bind: BIND, topic: 'A frame that goes before each message, and is subscribed to.' },
  ...socket,
};
