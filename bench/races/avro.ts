import { createWriteStream } from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import avsc from 'avsc';
import { STAGECHECK } from '../measure.ts';
import { baseline, order, orderProject } from '../orders.ts';

const MESSAGES = 1000 * Number(process.env.REPLAY_MB ?? 400);

const record = (name, fields) => ({
  type: 'record',
  name,
  fields: Object.entries(fields).map(([key, type]) => ({ name: key, type })),
});
const ITEM = record('Item', {
  sku: 'string',
  quantity: 'int',
  cents: 'long',
  url: 'string',
  note: ['null', 'string'],
});
const ORDER = record('Order', {
  id: 'string',
  placed_at: 'string',
  status: { type: 'enum', name: 'Status', symbols: ['new', 'paid', 'shipped'] },
  customer: record('Customer', { email: 'string', name: 'string', since: 'int' }),
  items: { type: 'array', items: ITEM },
});

function* orders() {
  for (let index = 0; index < MESSAGES; index++) yield order(index, 6);
}

export async function* races() {
  const cwd = orderProject({
    'contracts/order.avsc': ORDER,
    'contracts/copy.contract.json': { stage: 'copy', input: 'order.avsc', id: '/id', writes: [] },
    'stages/copy/stage.json': { contract: 'copy', run: 'cat', format: 'avro' },
    'avro-replay.js': baseline('avro-replay.js'),
  });
  const encoder = new avsc.streams.BlockEncoder(ORDER);
  await pipeline(Readable.from(orders()), encoder, createWriteStream(join(cwd, 'orders.avro')));
  yield {
    work: `\`replay\`, ${MESSAGES.toLocaleString('en')} orders in Avro, copied`,
    baseline: { name: 'avsc, deep equal', command: 'node avro-replay.js orders.avro cat', cwd },
    ours: { command: `${STAGECHECK} replay copy orders.avro`, cwd },
    target: 2,
    rounds: 3,
  };
}
