// A count in the middle of a conversation must hold however slow the stage is, and must not blame a sound one.
import { CALL, nodeStage, oneStage } from '../support/stages.ts';
import { expecting } from './expecting.ts';

const send = (...messages) => `When upstream sends: >> ${messages.map((m) => JSON.stringify(m)).join(' ')}`;
const setting = (name) => `And the stage runs with "${name}" set to "700"`;
const [SLOW_START, SLOW_WORK] = [setting('START_MS'), setting('WORK_MS')];
const SLEEP = `
  const sleep = (ms) => ms && new Promise((resolve) => setTimeout(resolve, ms));
  await sleep(process.env.START_MS);`;
const NOTHING = 'Then downstream receives nothing';
const ONE = 'Then downstream receives 1 message';

/** Each message says what the stage is to do with it. */
const OBEYS = nodeStage(
  `await sleep(process.env.WORK_MS);
   if (m.calls) await call(m.id);
   if (m.throws) throw new Error(m.throws);
   if (m.keep) out(line);
   if (m.again) { await sleep(400); out(line); }`,
  `${CALL} ${SLEEP}`,
);
const services = { api: { env: 'API', response: { type: 'object' } } };
const wrongStory = [send({ id: 1, keep: true }), NOTHING, send({ id: 2 }), ONE];
const trueStory = [send({ id: 1 }), NOTHING, send({ id: 2, keep: true }), ONE];

expecting('a slow stage', oneStage({ code: OBEYS, contract: { kind: 'expand', services } }), {
  'failed: silence counts only after the start => nothing was expected': [SLOW_START, ...wrongStory],
  'failed: a later step does not take the output of slow work => More came later': [SLOW_WORK, ...wrongStory],
  'passed: a true story': [SLOW_START, SLOW_WORK, ...trueStory],
  'failed: a second output of the first message => More came later': [
    send({ id: 1, keep: true, again: true }),
    ONE,
    send({ id: 2, keep: true }),
    'Then downstream receives 2 messages',
  ],
  'failed: a late output of a message that is sent again => More came later': [
    SLOW_WORK,
    send({ id: 1, keep: true }),
    NOTHING,
    'When upstream sends its last message again',
    'Then downstream receives 2 messages',
  ],
  'passed: a message that is sent again': [
    send({ id: 1, keep: true }),
    ONE,
    'When upstream sends its last message again',
    ONE,
  ],
  'failed: a late error record => More came later': [
    SLOW_WORK,
    send({ id: 1, throws: 'a' }),
    'Then the error store is empty',
    send({ id: 2 }),
    'Then the error store holds 1 record',
  ],
  'failed: a late reason => does not mention "first"': [
    SLOW_WORK,
    send({ id: 1, throws: 'first' }, { id: 2, throws: 'second' }),
    'Then the reason mentions "first"',
    'When upstream closes',
  ],
  'failed: an output that a kill forestalls => More came later': [
    SLOW_WORK,
    send({ id: 1, keep: true }),
    NOTHING,
    'When the stage is killed',
  ],
  'passed: a frozen stage answers once it is thawed': [
    'When the stage is frozen',
    send({ id: 1, keep: true }),
    NOTHING,
    'When the stage is thawed',
    ONE,
  ],
  'failed: no call in flight, at a slow start => 1 call in flight, not 0': [
    SLOW_START,
    'And the "api" service holds its answers',
    send({ id: 1, calls: true }),
    'Then 0 calls to "api" are in flight',
  ],
  'failed: no call in flight, in slow work => More came later': [
    SLOW_WORK,
    'And the "api" service holds its answers',
    send({ id: 1, calls: true }),
    'Then 0 calls to "api" are in flight',
  ],
  'passed: the next call waits for a held answer': [
    'And the "api" service holds its answers',
    send({ id: 1, calls: true }, { id: 2, calls: true }),
    'Then 1 call to "api" is in flight',
    'And at most 1 call to "api" was ever in flight',
  ],
});

const IN_PAIRS = nodeStage(
  'await sleep(process.env.WORK_MS); held.push(line); if (m.keep) held.splice(0).forEach((each) => out(each));',
  `${SLEEP} const held = []; process.once('beforeExit', () => held.forEach((each) => out(each)));`,
);
const TWO = 'Then downstream receives 2 messages';

expecting('a slow stage with state', oneStage({ code: IN_PAIRS, contract: { stateful: true } }), {
  'passed: a later message brings out an earlier one': [
    SLOW_WORK,
    send({ id: 1 }),
    NOTHING,
    send({ id: 2, keep: true }),
    TWO,
  ],
  'failed: the earlier one was on its way => More came later': [
    SLOW_WORK,
    send({ id: 1, keep: true }),
    NOTHING,
    send({ id: 2, keep: true }),
    TWO,
  ],
});

expecting('a stage that writes only at its end', oneStage({ stage: { run: 'tac' } }), {
  'passed: a scenario that says so': [send({ id: 1 }), NOTHING, 'When upstream closes', ONE],
});

expecting(
  'a slow daemon',
  oneStage({ code: OBEYS, stage: { stop: 'signal' }, contract: { kind: 'filter' } }),
  { 'failed: silence counts only after the start => nothing was expected': [SLOW_START, ...wrongStory] },
);
