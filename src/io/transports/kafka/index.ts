import { lazily, type Transport } from '../transport.ts';
import { recipe } from './recipe.ts';
import { wiretap } from './wiretap.ts';

export const kafka: Transport = {
  name: 'kafka',
  title: 'a Kafka topic',
  about: `
    Install the client with \`npm install --save-dev @platformatic/kafka\`. Version 2 needs Node 22.

    \`\${input.name}\` is the topic, and \`\${input.group}\` the consumer group. The group starts at offset
    0, so a stage that joins slowly misses nothing. Output is read as \`read_committed\`, so an aborted or
    open transaction gives no output.

    - Keys choose partitions as in Java's client. On several partitions, \`ordered\` means within each key,
      and outputs need keys too.
    - The message \`null\` is a tombstone, in and out. If \`input\` refuses \`null\`, a tombstone is a bad
      line. A tombstone must keep its key. Turning a message into a tombstone, or the reverse, needs
      \`writes: [""]\`. In a doc string or a file, \`null\` deletes the key of the message before it.
    - A stage that commits on a timer and dies at SIGTERM costs up to 10 s a run. Close its consumer, or
      lower \`auto.commit.interval.ms\`.
    - Kafka Streams holds outputs until it commits, by default every 30 s. If that is longer than
      \`timeout\`, the verdict is unknown and says so. Lower \`commit.interval.ms\`, or set \`timeout:
      40s\`.
    - A key or header that is not UTF-8 is shown in base64. Of headers with the same name, the last counts.
    - gzip, snappy and lz4 are read, and zstd on Node 22.15 or later. Client certificates and OAUTHBEARER
      are not supported.
    - A send is never retried, so a lost connection or a change of leader is an error. It is tested on one
      node of Kafka 4.1.
    - \`pipe\` needs its topics to exist, and starts a new group at the oldest message.`,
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
