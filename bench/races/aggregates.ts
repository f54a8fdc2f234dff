import { windowedProject } from '../../test/windows/windowed.ts';
import { STAGECHECK, seconds } from '../measure.ts';
import { baseline } from '../orders.ts';

const EVENTS = Number(process.env.EVENTS ?? 200_000);
const MINUTE = 60_000;
const TUMBLING = { size: MINUTE, delay: 0, combine: 'sum' };
const CHECKED = {
  'tumbling windows': TUMBLING,
  'hopping windows, 120 over each event': { ...TUMBLING, size: 120 * MINUTE, every: MINUTE },
  sessions: { gap: MINUTE, delay: 0, combine: 'sum' },
};

/** Ten events a second and in order, since the baseline knows nothing of lateness. */
const event = (n: number) => JSON.stringify({ key: n % 10, at: 100 * n, value: n % 97, item: 'x' });

/** The first stage is the slower part of both runs. With the second, the judge is. */
const STAGES = [
  { name: 'a stage for any window', file: 'windower.mjs', events: EVENTS, target: 1 },
  { name: 'a stage that only adds', file: 'sums.js', events: 10 * EVENTS },
];

export function* races() {
  for (const { name, file, events, target } of STAGES) {
    const cwd = windowedProject(TUMBLING, 'sound', {
      stage: { run: `exec node ${file} ${MINUTE}` },
      more: {
        'package.json': { type: 'module' },
        'windows.js': baseline('windows.js'),
        'stages/s/sums.js': baseline('sums.js'),
        'events.ndjson': Array.from({ length: events }, (_, n) => `${event(n)}\n`).join(''),
      },
    });
    yield {
      work: `\`replay\`, ${events.toLocaleString('en')} events in tumbling windows, ${name}`,
      baseline: {
        name: 'readline, JSON.parse, a map of sums',
        command: `SPEC='${JSON.stringify(TUMBLING)}' node windows.js events.ndjson ${MINUTE} 'node stages/s/${file} ${MINUTE}'`,
        cwd,
      },
      ours: { command: `${STAGECHECK} replay s events.ndjson`, cwd },
      target,
      rounds: 3,
    };
  }
}

/** No other tool checks these laws. */
export function table() {
  console.log('\n| `check` of a sound aggregate | Time |\n| --- | --- |');
  for (const [name, spec] of Object.entries(CHECKED)) {
    const time = seconds({ command: `${STAGECHECK} check s --seed 1`, cwd: windowedProject(spec) });
    console.log(`| ${name} | ${time.toFixed(2)} s |`);
  }
}
