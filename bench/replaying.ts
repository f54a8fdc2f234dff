// A race of `replay` against a hand-written loop, on traffic and answers that are made beforehand.
import { appendFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { STAGECHECK } from './measure.ts';
import { baseline, CONTRACT, orderProject, SCHEMA } from './orders.ts';

/** Only the races whose names match. */
const ONLY = new RegExp(process.env.REPLAY_ONLY ?? '');

const escaped = (text, pattern) =>
  text.replace(pattern, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);
const sorted = (_, value) =>
  value?.constructor === Object
    ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
    : value;

/** As `json.dumps` writes it: with spaces, and in ASCII. */
export const asPython = (value) =>
  escaped(
    JSON.stringify(value, null, 1).replace(/(,?)\n */g, (_, comma) => comma && ', '),
    /[^ -~]/g,
  );
/** As `encoding/json` writes a map: with its keys sorted, and safe for HTML. */
export const asGo = (value) => escaped(JSON.stringify(value, sorted), /[<>&]/g);

function write(cwd: string, messageAt, answer, megabytes: number) {
  const count = Math.ceil(100_000 / JSON.stringify(messageAt(0)).length);
  for (let [index, size] = [0, 0]; size < megabytes * 1e6; ) {
    const block = Array.from({ length: count }, () => messageAt(index++));
    const lines = (spell) => block.map((value) => `${spell(value)}\n`).join('');
    const traffic = lines(JSON.stringify);
    appendFileSync(join(cwd, 'traffic'), traffic);
    appendFileSync(join(cwd, 'answers'), answer ? lines(answer) : '');
    size += traffic.length;
  }
}

/** Without `answer`, the stage is `cat`. With it, the stage writes answers that were made beforehand. */
export function* replayRace(name: string, work) {
  if (!ONLY.test(name)) return;
  const { messages, schema = SCHEMA, contract, answer, dropped = '', target } = work;
  const megabytes = Number(process.env.REPLAY_MB ?? work.megabytes);
  const cwd = orderProject({
    'contracts/order.schema.json': schema,
    'contracts/total.contract.json': { ...CONTRACT, ...contract },
    'replay.js': baseline('replay.js'),
    'prepared.js': baseline('prepared.js'),
  });
  write(cwd, messages(), answer, megabytes);
  const stage = answer ? 'node prepared.js answers' : 'cat';
  yield {
    work: `\`replay\`, ${megabytes} MB: ${name}`,
    baseline: {
      name: 'readline, JSON.parse, ajv, deep equal',
      command: `node replay.js traffic contracts/order.schema.json '${stage}' ${dropped}`,
      cwd,
    },
    ours: { command: `${STAGECHECK} replay contracts/total.contract.json traffic -- ${stage}`, cwd },
    target,
    rounds: 3,
  };
  for (const file of ['traffic', 'answers']) rmSync(join(cwd, file));
}
