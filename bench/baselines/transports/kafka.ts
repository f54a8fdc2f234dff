import { Consumer, ProduceAcks, Producer } from '@platformatic/kafka';
import type { Endpoint } from '../../../src/io/transports/endpoint.ts';

const BATCH = 500;

export async function roundTrip(
  { host, port, name: topic, group }: Endpoint,
  bodies: Buffer[],
): Promise<void> {
  const settings = { clientId: 'baseline', bootstrapBrokers: [{ host, port }] };
  const producer = new Producer(settings);
  const consumer = new Consumer({ ...settings, groupId: group ?? 'baseline', maxWaitTime: 100 });
  async function produce(): Promise<void> {
    for (let at = 0; at < bodies.length; at += BATCH) {
      const messages = bodies.slice(at, at + BATCH).map((value) => ({ topic, value }));
      await producer.send({ messages, acks: ProduceAcks.ALL });
    }
  }
  async function consume(): Promise<void> {
    let count = 0;
    for await (const message of await consumer.consume({
      topics: [topic],
      mode: 'committed',
      autocommit: false,
    })) {
      if (++count % BATCH === 0 || count === bodies.length) await message.commit();
      if (count === bodies.length) break;
    }
  }
  await Promise.all([produce(), consume()]).finally(() =>
    Promise.all([producer.close(), consumer.close(true)]),
  );
}
