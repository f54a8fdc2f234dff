// Times stagecheck beside a baseline for each kind of work: npm run bench [-- GROUP...]
import { readdirSync } from 'node:fs';
import { cpus } from 'node:os';
import { race } from './measure.ts';

const all = readdirSync(new URL('races', import.meta.url)).map((file) => file.replace(/\.ts$/, ''));
/** These take minutes, and run only when they are named. */
const LONG = ['crawler', 'kafka-worker'];
const chosen = process.argv.length > 2 ? process.argv.slice(2) : all.filter((group) => !LONG.includes(group));
if (chosen.some((group) => !all.includes(group))) throw new Error(`The groups are: ${all.join(', ')}`);

console.log(`Node ${process.version}, ${cpus().length} × ${cpus()[0].model}. Medians of runs in turns.`);
const groups = await Promise.all(chosen.map((group) => import(`./races/${group}.ts`)));
if (groups.some(({ races }) => races))
  console.log('\n| Work | Baseline | stagecheck | Speed-up | Target |\n| --- | --- | --- | --- | --- |');
for (const group of groups) for await (const each of group.races?.() ?? []) race(each);
for (const group of groups) await group.table?.();
