import { Ajv } from 'ajv';
import addFormats from 'ajv-formats';
import { payloads, schemaOf } from '../github.ts';
import { order, SCHEMA, withTotal } from '../orders.ts';
import { asGo, asPython, replayRace } from '../replaying.ts';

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

export function* races() {
  for (const [name, work] of Object.entries(WORK))
    yield* replayRace(name, { ...work, megabytes: 400, target: work.answer ? 3 : 4 });
}
