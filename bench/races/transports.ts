// Each transport's channel beside its bare client: the same messages sent safely, consumed and acknowledged.
import { setTimeout as sleep } from 'node:timers/promises';
import { BUILT_IN_TRANSPORTS, transportOf } from '../../src/io/transports/catalogue.ts';
import { connect } from '../../src/io/transports/connect.ts';
import { endpointOn } from '../../test/support/endpoints.ts';
import { median } from '../measure.ts';

const ROUNDS = Number(process.env.ROUNDS ?? 5);
const COUNT = Number(process.env.MESSAGES ?? 20_000);
const [BATCH, WINDOW] = [500, 1000];
const bodies = Array.from({ length: COUNT }, (_, id) =>
  Buffer.from(JSON.stringify({ id, text: 'x'.repeat(1000) })),
);

const open = (endpoint) =>
  connect(endpoint, (error) => {
    throw error;
  });

async function ours(endpoint) {
  const [producer, consumer] = [await open(endpoint), await open(endpoint)];
  let [count, done] = [0, () => {}];
  const all = new Promise((resolve) => (done = resolve));
  await consumer.receive((delivery) => {
    delivery.acknowledge();
    if (++count === COUNT) done();
  }, WINDOW);
  while (transportOf(endpoint.transport).needsConsumer && !(await producer.facts()).consumers) await sleep(1);
  for (let at = 0; at < COUNT; at += BATCH)
    await producer.send(bodies.slice(at, at + BATCH).map((bytes) => ({ bytes })));
  await all;
  await Promise.all([producer.close(), consumer.close()]);
}

async function rate(transport, roundTrip) {
  const endpoint = await endpointOn(
    transport,
    transportOf(transport).options?.bind ? { bind: 'consumer' } : {},
  );
  const owner = await open(endpoint);
  await owner.create();
  const started = performance.now();
  await roundTrip(endpoint, bodies);
  const seconds = (performance.now() - started) / 1000;
  await owner.remove();
  await owner.close();
  return COUNT / seconds;
}

export async function table() {
  console.log('\n| Transport | Bare client, a second | stagecheck | Ratio |\n| --- | --- | --- | --- |');
  for (const transport of process.env.TRANSPORTS?.split(',') ?? BUILT_IN_TRANSPORTS.map(({ name }) => name)) {
    const { roundTrip } = await import(`../baselines/transports/${transport}.ts`);
    const pairs = [];
    for (let round = 0; round < ROUNDS; round++)
      pairs.push([await rate(transport, roundTrip), await rate(transport, ours)]);
    const [bare, own] = [0, 1].map((side) => median(pairs.map((pair) => pair[side])));
    const shown = (value) => Number(value.toPrecision(2)).toLocaleString('en');
    console.log(
      `| \`${transport}\` | ${shown(bare)} | ${shown(own)} | ${(own / bare).toFixed(2)}${own / bare < 0.5 ? ' (not met)' : ''} |`,
    );
  }
}
