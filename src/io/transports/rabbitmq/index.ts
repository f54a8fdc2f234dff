import { lazily, type Transport } from '../transport.ts';
import { recipe } from './recipe.ts';
import { RESERVED_HEADERS } from './reserved-headers.ts';
import { wiretap } from './wiretap.ts';

export const rabbitmq: Transport = {
  name: 'rabbitmq',
  title: 'a RabbitMQ queue',
  about: `
    Install the client with \`npm install --save-dev amqplib\`.

    \`\${input.name}\` is the queue, and also its exchange if it has one. \`\${input.url}\` holds the user,
    password and virtual host. Queues are durable and have no arguments. If your stage declares them
    differently, set the same options here, or RabbitMQ answers \`PRECONDITION_FAILED\`.

    - For the broker's own dead letters, set \`deadLetterQueue: "\${errors.name}"\`, and in the contract
      \`errors: { reason: { header: x-first-death-reason } }\`.
    - Exclusive queues, auto-delete queues and streams are not supported. A message that a stage leaves
      unacknowledged after \`basic.get\` may go unnoticed.
    - \`pipe\` declares nothing, so its queue or exchange must exist. When it exits with messages that were
      already redelivered, it publishes them again, so that a quorum queue's delivery limit does not drop
      them. That needs write access to the default exchange. A \`pipe\` that is killed does count against
      the limit, so give the queue a dead-letter exchange.
    - With amqplib 0.10, \`pipe\` refuses a header that holds an integer above 2^53.`,
  broker: { name: 'rabbitmq', scheme: 'amqp', port: 5672, tls: ['amqps', 5671], path: 'vhost', recipe },
  acknowledges: true,
  wiretap,
  headers: true,
  typedHeaders: true,
  reservedHeaders: RESERVED_HEADERS,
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
  open: lazily(() => import('./channel.ts')),
};
