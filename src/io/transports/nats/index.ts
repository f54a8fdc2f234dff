import { lazily, type Transport } from '../transport.ts';
import { recipe } from './recipe.ts';

export const nats: Transport = {
  name: 'nats',
  title: 'a NATS stream',
  about: `
    Install the client with \`npm install --save-dev @nats-io/transport-node @nats-io/jetstream\`. On Node
    20, add \`@3.3\` to each.

    \`\${input.name}\` names a JetStream stream and its one subject. \`\${input.group}\` is a durable pull
    consumer for the stage to bind to; acknowledgements are checked only on that consumer. The stage must
    read through JetStream, and may publish either way.

    - An address may hold a token, as in \`nats://TOKEN@HOST\`. Credentials files and NKeys are not
      supported.
    - The values of a repeated header are joined with commas.
    - NATS 2.9.10 can redeliver the wrong message after an abandoned pull, which shows as a duplicate.
    - For \`pipe\`, the name is a subject that a stream already keeps. A new group starts at the beginning.`,
  broker: { name: 'nats', scheme: 'nats', port: 4222, tls: ['tls', 4222], recipe },
  groups: true,
  acknowledges: true,
  headers: true,
  headerValues: /^(?!\s)[^\r\n]*(?<!\s)$/,
  // A stream silently drops a message whose Nats-Msg-Id it has seen, and Nats-Rollup purges it.
  reservedHeaders: /^nats-/i,
  joinsRepeatedHeaders: true,
  maxBytes: 2 ** 20,
  options: {
    ackWait: 'The seconds after which an unacknowledged message is delivered again. Default: 30.',
    maxDeliver: 'How often a message is delivered at most. Default: no limit.',
  },
  given: ({ ackWait = '30' }) => ({ redeliversWithinMs: 1000 * Number(ackWait) }),
  open: lazily(() => import('./channel.ts')),
};
