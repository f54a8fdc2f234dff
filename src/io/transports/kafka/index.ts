import { lazily, type Transport } from '../transport.ts';
import { recipe } from './recipe.ts';
import { wiretap } from './wiretap.ts';

export const kafka: Transport = {
  name: 'kafka',
  title: 'a Kafka topic',
  broker: { name: 'kafka', scheme: 'kafka', port: 9092, tls: ['kafka+tls', 9093], recipe },
  groups: true,
  acknowledges: true,
  acknowledgesCumulatively: true,
  hidesDeliveries: true,
  refusesFutureTimes: true,
  // The default of auto.commit.interval.ms.
  acknowledgesWithinMs: 5000,
  // The default of commit.interval.ms in Kafka Streams.
  flushesWithinMs: 30_000,
  // The default of session.timeout.ms.
  redeliversWithinMs: 45_000,
  partitions: 1,
  redirects: true,
  wiretap,
  keys: true,
  headers: true,
  tombstones: true,
  maxBytes: 1_000_000,
  options: {
    partitions: 'How many partitions a new topic has. Default: 1.',
    mechanism: 'How SASL sends the user and password: PLAIN, SCRAM-SHA-256 or SCRAM-SHA-512. Default: PLAIN.',
  },
  given: ({ partitions = '1' }) =>
    partitions === '1'
      ? {}
      : { title: 'a Kafka topic of several partitions', reorders: true, partitions: Number(partitions) },
  open: lazily(() => import('./channel.ts')),
};
