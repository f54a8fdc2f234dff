import { lazily, type Transport } from '../transport.ts';
import { recipe } from './recipe.ts';

export const nats: Transport = {
  name: 'nats',
  title: 'a NATS stream',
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
