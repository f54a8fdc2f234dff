import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { STAGECHECK } from '../measure.ts';
import { baseline, CONTRACT, order, orderProject, withTotal } from '../orders.ts';

const MEGABYTES = Number(process.env.REPLAY_MB ?? 400);
const ITEMS = { '1 KB': 6, '16 KB': 124 };

const reordered = (value) =>
  Array.isArray(value)
    ? value.map(reordered)
    : typeof value === 'object'
      ? Object.fromEntries(
          Object.keys(value)
            .sort()
            .map((key) => [key, reordered(value[key])]),
        )
      : value;

function write(file: string, items: number, change = (value) => value) {
  const count = Math.round((MEGABYTES * 1e6) / JSON.stringify(order(1, items)).length / 100);
  for (let block = 0; block < count; block++) {
    appendFileSync(
      file,
      Array.from(
        { length: 100 },
        (_, at) => `${JSON.stringify(change(order(100 * block + at, items)))}\n`,
      ).join(''),
    );
  }
}

export function* races() {
  const cwd = orderProject({
    'contracts/copy.contract.json': { ...CONTRACT, writes: [] },
    'replay.js': baseline('replay.js'),
    'prepared.js': baseline('prepared.js'),
    'respell.sed': 's/^{"id":/{ "id" : /\ns/}$/, "total": 7 }/\n',
  });
  const racing = (contract: string, command: string, size: string) => ({
    baseline: {
      name: 'readline, JSON.parse, ajv, deep equal',
      command: `node replay.js "${size}" '${command}'`,
      cwd,
    },
    ours: {
      command: `${STAGECHECK} replay contracts/${contract}.contract.json "${size}" -- sh -c '${command}'`,
      cwd,
    },
    rounds: 3,
  });
  for (const [size, items] of Object.entries(ITEMS)) {
    const work = `\`replay\`, ${MEGABYTES} MB in messages of ${size}`;
    write(join(cwd, size), items);
    yield { work: `${work}, copied`, ...racing('copy', 'cat', size), target: 4 };
    yield {
      work: `${work}, re-spelt by sed`,
      ...racing('total', 'LC_ALL=C sed -f respell.sed', size),
      target: 3,
    };
    write(join(cwd, `prepared-${items}`), items, (value) => reordered(withTotal(value)));
    yield {
      work: `${work}, keys re-ordered`,
      ...racing('total', `node prepared.js prepared-${items}`, size),
      target: 2,
    };
  }
}
