import { lazily, type Transport } from '../transport.ts';
import { recipe } from './recipe.ts';
import { RESERVED_HEADERS } from './reserved-headers.ts';
import { wiretap } from './wiretap.ts';

export const rabbitmq: Transport = {
  name: 'rabbitmq',
  title: 'a RabbitMQ queue',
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
