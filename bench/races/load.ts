import { STAGECHECK } from '../measure.ts';
import { baseline, CONTRACT, order, orderProject } from '../orders.ts';

const MESSAGES = Number(process.env.LOAD_MESSAGES ?? 400_000);
const ITEMS_IN_16_KB = 124;

export function* races() {
  const cwd = orderProject({
    'contracts/copy.contract.json': { ...CONTRACT, writes: [] },
    'pipe.js': baseline('pipe.js'),
    'orders.ndjson': Array.from(
      { length: 100 },
      (_, at) => `${JSON.stringify(order(at, ITEMS_IN_16_KB))}\n`,
    ).join(''),
  });
  yield {
    work: `\`load\`, ${MESSAGES.toLocaleString('en')} messages of 16 KB through cat`,
    baseline: { name: 'a bare pipe', command: `node pipe.js orders.ndjson ${MESSAGES}`, cwd },
    ours: {
      command: `${STAGECHECK} load contracts/copy.contract.json --traffic orders.ndjson --messages ${MESSAGES} -- cat`,
      cwd,
    },
    target: 0.7,
    rounds: 3,
  };
}
