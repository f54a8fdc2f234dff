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
  about: `
    Install the client with \`npm install --save-dev zeromq\`. There is no server: \`\${input.url}\` is
    \`tcp://127.0.0.1:PORT\`. By default stagecheck binds and the stage connects. Input waits until the
    stage has connected, so the stage needs no sleep.

    Nothing is acknowledged, so what is queued for a peer that dies is lost, in \`pipe\` too. Extra frames
    break \`conforms\`. CURVE and PLAIN are not supported.`,
  // The high-water mark of each end and our window, and the most that Linux gives the two ends of a TCP connection.
  pushesBack: { messages: 3000, bytes: 10 * 2 ** 20 },
  needsConsumer: true,
  options: { bind: BIND },
  ...socket,
};

export const zeromqPubsub: Transport = {
  name: 'zeromq-pubsub',
  title: 'ZeroMQ pub/sub',
  about: `
    As \`zeromq-push\`. A PUB socket drops a burst that passes its high-water mark, which breaks
    \`no-loss\`: set \`ZMQ_SNDHWM\` to 0. Create the PUB socket before the first message. A batch job must
    wait for the subscription itself, on an XPUB socket.`,
  needsConsumer: true,
  joinsSlowly: true,
  options: { bind: BIND, topic: 'A frame that goes before each message, and is subscribed to.' },
  ...socket,
};
