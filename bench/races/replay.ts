import { appendFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { Ajv } from 'ajv';
import addFormats from 'ajv-formats';
import { payloads, schemaOf } from '../github.ts';
import { STAGECHECK } from '../measure.ts';
import { baseline, CONTRACT, order, orderProject, SCHEMA, withTotal } from '../orders.ts';

const MEGABYTES = Number(process.env.REPLAY_MB ?? 400);
/** Only the races whose names match. */
const ONLY = new RegExp(process.env.REPLAY_ONLY ?? '');

const escaped = (text, pattern) =>
  text.replace(pattern, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);
const sorted = (_, value) =>
  value?.constructor === Object
    ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
    : value;

/** As `json.dumps` writes it: with spaces, and in ASCII. */
const asPython = (value) =>
  escaped(
    JSON.stringify(value, null, 1).replace(/(,?)\n */g, (_, comma) => comma && ', '),
    /[^ -~]/g,
  );
/** As `encoding/json` writes a map: with its keys sorted, and safe for HTML. */
const asGo = (value) => escaped(JSON.stringify(value, sorted), /[<>&]/g);

const isNew = ({ status }) => status === 'new';
const NOT_NEW = { properties: { status: { not: { const: 'new' } } } };
const RULES = {
  'is not negative': 'output.total >= 0',
  'covers each item': 'input.items.all(item, item.quantity * item.cents <= output.total)',
};
const UNION = {
  oneOf: SCHEMA.properties.status.enum.map((status) => ({
    ...SCHEMA,
    properties: { ...SCHEMA.properties, status: { const: status } },
  })),
};

function githubEvents() {
  const isValid = addFormats(new Ajv({ strict: false })).compile(schemaOf(Infinity));
  const valid = payloads(300)
    .map((line) => JSON.parse(line))
    .filter((payload) => isValid(payload));
  return (index) => {
    const payload = valid[index % valid.length];
    return { ...payload, sender: { ...payload.sender, id: index + 1 } };
  };
}

const small = () => (index) => order(index, 6);
const large = () => (index) => order(index, 124);

/** Without `answer`, the stage is `cat`. With it, the stage writes answers that were made beforehand. */
const WORK = {
  '1 KB, copied': { messages: small, contract: { writes: [] } },
  '16 KB, copied': { messages: large, contract: { writes: [] } },
  '1 KB, a field added': { messages: small, answer: (value) => JSON.stringify(withTotal(value)) },
  '1 KB, `when`, spelt by Python': {
    messages: small,
    contract: { when: NOT_NEW },
    answer: (value) => asPython(isNew(value) ? value : withTotal(value)),
  },
  '1 KB, `keeps`, spelt by Go': {
    messages: small,
    contract: { kind: 'filter', keeps: NOT_NEW },
    answer: (value) => (isNew(value) ? '' : asGo(withTotal(value))),
    dropped: 'new',
  },
  '16 KB, `oneOf`, spelt by Go': {
    messages: large,
    schema: UNION,
    answer: (value) => asGo(withTotal(value)),
  },
  '1 KB, two rules, spelt by Python': {
    messages: small,
    contract: { rules: RULES },
    answer: (value) => asPython(withTotal(value)),
  },
  "GitHub's webhooks, spelt by Python": {
    messages: githubEvents,
    schema: schemaOf(Infinity),
    contract: { id: '/sender/id', reads: [], writes: [] },
    answer: asPython,
  },
};

function write(cwd: string, messageAt, answer) {
  for (let [index, size] = [0, 0]; size < MEGABYTES * 1e6; ) {
    const block = Array.from({ length: 100 }, () => messageAt(index++));
    const lines = (spell) => block.map((value) => `${spell(value)}\n`).join('');
    const traffic = lines(JSON.stringify);
    appendFileSync(join(cwd, 'traffic'), traffic);
    appendFileSync(join(cwd, 'answers'), answer ? lines(answer) : '');
    size += traffic.length;
  }
}

export function* races() {
  for (const [name, { messages, schema = SCHEMA, contract, answer, dropped = '' }] of Object.entries(WORK)) {
    if (!ONLY.test(name)) continue;
    const cwd = orderProject({
      'contracts/order.schema.json': schema,
      'contracts/total.contract.json': { ...CONTRACT, ...contract },
      'replay.js': baseline('replay.js'),
      'prepared.js': baseline('prepared.js'),
    });
    write(cwd, messages(), answer);
    const stage = answer ? 'node prepared.js answers' : 'cat';
    yield {
      work: `\`replay\`, ${MEGABYTES} MB: ${name}`,
      baseline: {
        name: 'readline, JSON.parse, ajv, deep equal',
        command: `node replay.js traffic contracts/order.schema.json '${stage}' ${dropped}`,
        cwd,
      },
      ours: { command: `${STAGECHECK} replay contracts/total.contract.json traffic -- ${stage}`, cwd },
      target: answer ? 3 : 4,
      rounds: 3,
    };
    for (const file of ['traffic', 'answers']) rmSync(join(cwd, file));
  }
}
