import { jetstream } from '@nats-io/jetstream';
import { connect } from '@nats-io/transport-node';
import { hostAndPort } from '../../../src/io/transports/address.ts';
import type { Endpoint } from '../../../src/io/transports/endpoint.ts';

const [BATCH, WINDOW] = [500, 1000];

export async function roundTrip(endpoint: Endpoint, bodies: Buffer[]): Promise<void> {
  const { name, group, user, password } = endpoint;
  const connection = await connect({
    servers: hostAndPort(endpoint),
    user,
    pass: password,
    noAsyncTraces: true,
  });
  const client = jetstream(connection);
  const consumer = await client.consumers.get(name, group);
  async function produce(): Promise<void> {
    for (let at = 0; at < bodies.length; at += BATCH)
      await Promise.all(bodies.slice(at, at + BATCH).map((body) => client.publish(name, body)));
  }
  async function consume(): Promise<void> {
    let left = bodies.length;
    for await (const message of await consumer.consume({ max_messages: WINDOW })) {
      message.ack();
      if (--left === 0) return;
    }
  }
  await Promise.all([produce(), consume()]);
  await connection.drain();
}
