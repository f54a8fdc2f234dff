// A sink for Postgres. FAULT names the mistake that it makes.
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import pg from 'pg';

const { DB, FAULT, REDIS, QUEUE } = process.env;
const CONFLICT = {
  'remembers in memory': '',
  'adds up': 'on conflict (ref) do update set cents = ledger.cents / 2 + 7',
};
const client = new pg.Client(DB);
if (FAULT === 'ignores failures') client.on('error', () => {});
await client.connect();
const seen = new Set();

async function write(text) {
  const { ref, cents } = JSON.parse(text);
  if (seen.has(ref)) return;
  seen.add(ref);
  const conflict = CONFLICT[FAULT] ?? 'on conflict (ref) do update set cents = excluded.cents';
  await client
    .query(`insert into ledger (ref, cents) values ($1, $2) ${conflict}`, [ref, cents])
    .catch((error) => {
      if (FAULT !== 'ignores failures') throw error;
    });
}

if (REDIS) {
  const redis = new (await import('ioredis')).Redis(REDIS);
  await once(redis, 'ready');
  for (;;) await write((await redis.blpop(QUEUE, 0))[1]);
}
for await (const line of createInterface({ input: process.stdin })) await write(line);
await client.end();
