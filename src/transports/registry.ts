import type { OpenChannel, Traits } from './transport.ts';

export interface Transport extends Traits {
  load(): Promise<{ open: OpenChannel }>;
}

const BIND = 'Which end binds the port: producer or consumer. The other connects.';

/** CC and BCC route copies to other queues. The counts are a quorum queue's, of one message's deliveries. */
export const RABBITMQ_RESERVED_HEADERS = /^(B?CC|x-(delivery|acquired)-count)$/;

/** Each is loaded when it is first used, and its client with it. */
export const TRANSPORTS: Readonly<Record<string, Transport>> = {
  kafka: {
    title: 'a Kafka topic',
    broker: 'kafka',
    groups: true,
    acknowledges: true,
    hidesDeliveries: true,
    // The default of auto.commit.interval.ms.
    acknowledgesWithinMs: 5000,
    // The default of session.timeout.ms.
    redeliversWithinMs: 45_000,
    partitions: 1,
    redirects: true,
    keys: true,
    headers: true,
    tombstones: true,
    maxBytes: 1_000_000,
    options: {
      partitions: 'How many partitions a new topic has. Default: 1.',
      mechanism:
        'How SASL sends the user and password: PLAIN, SCRAM-SHA-256 or SCRAM-SHA-512. Default: PLAIN.',
    },
    given: ({ partitions = '1' }) =>
      partitions === '1'
        ? {}
        : { title: 'a Kafka topic of several partitions', reorders: true, partitions: Number(partitions) },
    load: () => import('./kafka.ts'),
  },
  file: { title: 'a file', isStream: true, load: () => import('./file.ts') },
  http: {
    title: 'HTTP',
    pushesBack: { messages: 0, bytes: 0 },
    needsConsumer: true,
    replies: true,
    headers: true,
    reservedHeaders: /^content-encoding$/i,
    hasCredentialsInHeaders: true,
    options: {
      path: 'The path of each request, with any query. Default: /.',
      method: 'POST (default), PUT, PATCH or DELETE.',
      type: 'The Content-Type of what is sent. Default: application/json, or that of the format of the stage.',
      concurrency: 'How many requests may be under way at once. Default: 1, which keeps their order.',
    },
    load: () => import('./http.ts'),
  },
  'zeromq-push': {
    title: 'ZeroMQ push/pull',
    // The high-water mark of each end and our window, and the most that Linux gives the two ends of a TCP connection.
    pushesBack: { messages: 3000, bytes: 10 * 2 ** 20 },
    needsConsumer: true,
    options: { bind: BIND },
    load: () => import('./zeromq.ts'),
  },
  'zeromq-pubsub': {
    title: 'ZeroMQ pub/sub',
    needsConsumer: true,
    joinsSlowly: true,
    options: { bind: BIND, topic: 'A frame that goes before each message, and is subscribed to.' },
    load: () => import('./zeromq.ts'),
  },
  'redis-list': {
    title: 'a Redis list',
    broker: 'redis',
    sharesWithoutGroup: true,
    groups: true,
    acknowledges: true,
    load: () => import('./redis-list.ts'),
  },
  'redis-stream': {
    title: 'a Redis stream',
    broker: 'redis',
    groups: true,
    acknowledges: true,
    headers: true,
    options: {
      field: 'The field of an entry that holds the message. The others are headers. Default: data.',
    },
    load: () => import('./redis-stream.ts'),
  },
  'redis-pubsub': {
    title: 'Redis pub/sub',
    broker: 'redis',
    needsConsumer: true,
    // A subscriber that falls 32 MB behind is cut off.
    maxBytes: 8 * 2 ** 20,
    load: () => import('./redis-pubsub.ts'),
  },
  rabbitmq: {
    title: 'a RabbitMQ queue',
    broker: 'rabbitmq',
    acknowledges: true,
    headers: true,
    reservedHeaders: RABBITMQ_RESERVED_HEADERS,
    properties: true,
    maxBytes: 16 * 2 ** 20,
    options: {
      durable: 'Whether the queue and its exchange are declared durable. Default: true.',
      type: 'The x-queue-type to declare: classic or quorum. Default: none.',
      exchange: 'direct, fanout or topic: an exchange of the same name, which messages are published to.',
      routingKey: 'What binds the queue to that exchange. Default: the name, or # for a topic.',
      deadLetterQueue: 'The queue that gets what a consumer rejects.',
      deadLetterExchange: 'The exchange that gets what a consumer rejects.',
      arguments: 'Other arguments of the queue, as the text of a JSON object.',
    },
    load: () => import('./rabbitmq.ts'),
  },
  nats: {
    title: 'a NATS stream',
    broker: 'nats',
    groups: true,
    acknowledges: true,
    headers: true,
    // A stream silently drops a message whose Nats-Msg-Id it has seen, and Nats-Rollup purges it.
    reservedHeaders: /^nats-/i,
    joinsRepeatedHeaders: true,
    maxBytes: 2 ** 20,
    options: {
      ackWait: 'The seconds after which an unacknowledged message is delivered again. Default: 30.',
      maxDeliver: 'How often a message is delivered at most. Default: no limit.',
    },
    given: ({ ackWait = '30' }) => ({ redeliversWithinMs: 1000 * Number(ackWait) }),
    load: () => import('./nats.ts'),
  },
  nsq: {
    title: 'an NSQ topic',
    broker: 'nsq',
    groups: true,
    acknowledges: true,
    // nsqd looks for new channels this seldom, and until then releases none of their deferred messages.
    acknowledgesWithinMs: 5000,
    // The default of --msg-timeout, which holds even for a consumer that has gone.
    redeliversWithinMs: 60_000,
    reorders: true,
    maxBytes: 2 ** 20,
    options: { http: 'The port of the HTTP API. Default: the TCP port + 1, or with TLS + 2.' },
    load: () => import('./nsq.ts'),
  },
  gearman: {
    title: 'a Gearman function',
    broker: 'gearman',
    acknowledges: true,
    replies: true,
    options: {
      unique: 'The unique id of a job: random (default), or key. The server merges jobs that share one.',
      jobs: 'How a stage is sent its jobs: foreground (default), or background, which have no reply.',
    },
    given: ({ unique, jobs }) => ({ keys: unique === 'key', replies: jobs !== 'background' }),
    load: () => import('./gearman.ts'),
  },
};

export function transportNamed(name: string): Transport | undefined {
  return Object.hasOwn(TRANSPORTS, name) ? TRANSPORTS[name] : undefined;
}
