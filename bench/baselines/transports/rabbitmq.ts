import { connect } from 'amqplib';
import { formatAddress } from '../../../src/io/transports/address.ts';
import type { Endpoint } from '../../../src/io/transports/endpoint.ts';
import { rabbitmq } from '../../../src/io/transports/rabbitmq/index.ts';

const [BATCH, WINDOW] = [500, 1000];

export async function roundTrip(endpoint: Endpoint, bodies: Buffer[]): Promise<void> {
  const connection = await connect(formatAddress(endpoint, rabbitmq.broker), { noDelay: true });
  const [producer, consumer] = [await connection.createConfirmChannel(), await connection.createChannel()];
  await consumer.prefetch(WINDOW);
  let left = bodies.length;
  const consumed = new Promise<void>((resolve, reject) => {
    consumer
      .consume(endpoint.name, (message) => {
        if (message) consumer.ack(message);
        if (--left === 0) resolve();
      })
      .catch(reject);
  });
  for (let at = 0; at < bodies.length; at += BATCH) {
    for (const body of bodies.slice(at, at + BATCH))
      producer.sendToQueue(endpoint.name, body, { persistent: true });
    await producer.waitForConfirms();
  }
  await consumed;
  await consumer.close();
  await connection.close();
}
