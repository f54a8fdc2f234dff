// Each assertion is shown to pass where it should, and to fail where it should.
import { ERRORS, nodeStage, oneStage } from '../support/stages.ts';
import { expecting } from './expecting.ts';

const SEND_TWO = 'When upstream sends: >> {"id": 1, "text": "a"} // {"id": 2, "text": "b"}';

expecting(
  'a stage that passes messages on',
  { ...oneStage(), 'features/two.json': '[{"id": 1, "text": "a"},\n {"id": 2, "text": "b"}]' },
  {
    'passed: exact, in other spelling': [
      SEND_TWO,
      'Then downstream receives: >> {"text": "\\u0061", "id": 1.0} // {"id": 2, "text": "b"}',
    ],
    'failed: another value => not as expected': [
      SEND_TWO,
      'Then downstream receives: >> {"id": 1, "text": "a"} // {"id": 2, "text": "c"}',
    ],
    'failed: a field too few': [SEND_TWO, 'Then downstream receives: >> {"id": 1} // {"id": 2}'],
    'failed: a message too few => 2 messages, and 1 message was expected': [
      SEND_TWO,
      'Then downstream receives: >> {"id": 1, "text": "a"}',
    ],
    'failed: a message too many => only 1 of 2': [
      'When upstream sends: >> {"id": 1}',
      'Then downstream receives: >> {"id": 1} {"id": 1}',
    ],
    'failed: an integer that a double would take for the same': [
      'When upstream sends: >> {"id": 9007199254740992}',
      'Then downstream receives: // | id | // | 9007199254740993 |',
    ],
    'passed: any order, where none is promised': [
      SEND_TWO,
      'Then downstream receives: // | id | text | // | 2 | b | // | 1 | a |',
    ],
    'failed: this order => in another order': [
      SEND_TWO,
      'Then downstream receives, in this order: // | id | text | // | 2 | b | // | 1 | a |',
    ],
    'passed: partial, where the first fit is not the right one': [
      SEND_TWO,
      'Then downstream receives messages with: >> {} {"id": 1}',
    ],
    'failed: partial': [SEND_TWO, 'Then downstream receives messages with: >> {"id": 1} {"id": 1}'],
    'passed: files': [
      'When upstream sends the messages in "two.json"',
      'Then downstream receives the messages in "t*.json"',
      'And downstream receives 2 messages',
    ],
    'failed: a count => 2 messages, not 3': [SEND_TWO, 'Then downstream receives 3 messages'],
    'failed: nothing': [SEND_TWO, 'Then downstream receives nothing'],
    'passed: a table cell is text where the schema says so': [
      'When upstream sends: // | id | text | n | /a/0/b | q | // | 1 | 42 | 42 | null | "7" |',
      'Then downstream receives: >> {"id": 1, "text": "42", "n": 42, "a": [{"b": null}], "q": "7"}',
    ],
    'passed: raw bytes with no line end': [
      'When upstream sends the bytes "{\\x22id\\x22"',
      'And upstream sends the bytes ": 1}"',
      'Then downstream receives: >> {"id": 1}',
    ],
    'passed: a bad line is stored': [
      'When upstream sends the raw lines: >> {"id": 1} // oops',
      'Then the error store holds the message',
      'And the error store holds 1 record',
      'And the reason mentions "JSON"',
    ],
    'failed: the store is not empty': [
      'When upstream sends the raw line: >> oops',
      'Then the error store is empty',
    ],
    'failed: the store does not hold a good message => is empty': [
      SEND_TWO,
      'Then the error store holds the messages',
    ],
    'failed: the store holds something else': [
      'When upstream sends the raw line: >> oops',
      'Then the error store holds: >> {"id": 1}',
    ],
    'failed: a count of records': [
      'When upstream sends the raw line: >> oops',
      'Then the error store holds 2 records',
    ],
    'failed: another reason': [
      'When upstream sends the raw line: >> oops',
      'Then the reason mentions "timeout"',
    ],
    'passed: consumers': [
      'And the "a" consumer needs: >> {"required": ["text"]}',
      SEND_TWO,
      'Then the "a" consumer gets what it needs',
    ],
    'failed: a consumer is served without asking => the "b" consumer needs': [
      'And the "b" consumer needs: >> {"required": ["lang"]}',
      SEND_TWO,
      'Then downstream receives 2 messages',
    ],
    'failed: a consumer that gets nothing': [
      'And the "a" consumer needs: >> {"required": ["id"]}',
      'When upstream closes',
      'Then every consumer gets what it needs',
    ],
    'passed: a conversation': [
      'When upstream sends: >> {"id": 1}',
      'Then downstream receives the message unchanged',
      'When upstream sends: >> {"id": 2}',
      'Then downstream receives: >> {"id": 2}',
    ],
    'passed: a conversation in stars': [
      '* upstream sends: >> {"id": 1}',
      '* downstream receives 1 message',
      '* upstream sends: >> {"id": 2}',
      '* downstream receives the message unchanged',
    ],
    'failed: "nothing" in a conversation': [
      'When upstream sends: >> {"id": 1}',
      'Then downstream receives nothing',
      'When upstream sends: >> {"id": 2}',
      'Then the error store is empty',
    ],
    'passed: an invalid message that is passed on is not blamed on the stage': [
      'When upstream sends: >> {"id": "x"}',
      'Then downstream receives the message unchanged',
    ],
    'failed: an exit status => status 0, not 3': [SEND_TWO, 'Then the stage exits with status 3'],
    'failed: the log': [SEND_TWO, 'Then the log mentions "hello"'],
    'error: a law with nothing to judge => nothing to judge': [
      SEND_TWO,
      'Then every order of the stages gives the same result',
    ],
    'error: no doc string => needs a doc string or a table': ['When upstream sends:'],
    'error: a doc string too many => takes no doc string': [
      SEND_TWO,
      'Then downstream receives nothing >> {}',
    ],
    'error: an unknown service => names no service': ['And the "x" service always fails'],
  },
);

expecting(
  'a stage that answers only at the end, in reverse',
  oneStage({ stage: { run: 'tac', timeout: '300ms' }, contract: { promises: ['ordered'] } }),
  {
    'passed: the last Then closes the input': [
      SEND_TWO,
      'Then downstream receives, in any order: // | id | text | // | 1 | a | // | 2 | b |',
    ],
    'failed: order counts where it is promised => in another order': [
      SEND_TWO,
      'Then downstream receives the messages unchanged',
    ],
    'failed: a conversation => while we waited for output 2': [
      SEND_TWO,
      'Then downstream receives 2 messages',
      SEND_TWO,
    ],
  },
);

expecting(
  'a stage that repeats itself at the end',
  oneStage({
    code: nodeStage('out(line); first ??= line;', 'let first; process.once("beforeExit", () => out(first));'),
  }),
  {
    'failed: what comes late is not missed => More came later': [
      'When upstream sends: >> {"id": 1}',
      'Then downstream receives 1 message',
      'When upstream closes',
    ],
  },
);

expecting(
  'a stage that writes what the contract forbids',
  oneStage({ code: nodeStage('out({ ...m, text: m.text?.length })') }),
  {
    'failed: outputs are validated without asking => /text must be string': [
      SEND_TWO,
      'Then downstream receives 2 messages',
    ],
    'failed: even with no Then => /text must be string': [SEND_TWO],
  },
);

expecting(
  'a stage that exits',
  oneStage({ code: nodeStage('console.error("giving up on " + process.env.WHO); process.exit(3)') }),
  {
    'failed: unasked => exited with status 3': [SEND_TWO, 'Then downstream receives nothing'],
    'passed: as expected': [
      'And the stage runs with "WHO" set to "you"',
      SEND_TWO,
      'Then the stage exits with status 3',
      'And the log mentions "giving up on you"',
    ],
  },
);

const CALLING = `
  for (let attempt = 1; ; attempt++) {
    const response = await fetch(process.env.API + '/items/' + m.id, { method: 'POST', body: line }).catch(() => undefined);
    if (response?.ok) return out({ ...m, item: await response.json() });
    if (attempt === 2) throw new Error('status ' + response?.status);
  }`;
const api = {
  env: 'API',
  response: { type: 'object', required: ['n'], properties: { n: { type: 'integer' } } },
};
const SEND_ONE = 'When upstream sends: >> {"id": 1}';

expecting(
  'a stage that calls a service',
  oneStage({
    code: nodeStage(CALLING),
    contract: { writes: ['/item'], errors: { ...ERRORS, attempts: 2 }, services: { api } },
  }),
  {
    'passed: the latest answer that matches wins': [
      'And the "api" service answers: >> {"n": 0}',
      'And the "api" service answers "POST /items/2" with: >> {"n": 2}',
      SEND_TWO,
      'Then downstream receives messages with: // | id | /item/n | // | 1 | 0 | // | 2 | 2 |',
      'And the "api" service was called 1 time with "/items/2"',
      'And the "api" service was sent: >> {"text": "b"} {"id": 1}',
    ],
    'failed: a body that was not sent': [SEND_ONE, 'Then the "api" service was sent: >> {"id": 2}'],
    'failed: a count of calls => once, not twice': [SEND_ONE, 'Then the "api" service was called 2 times'],
    'failed: no call': [SEND_ONE, 'Then the "api" service was not called'],
    'passed: failures are counted in all': [
      'And the "api" service fails 3 times with status 500',
      SEND_TWO,
      'Then the error store holds: >> {"id": 1, "text": "a"}',
      'And the reason mentions "500"',
      'And downstream receives 1 message',
    ],
    'passed: or for each request': [
      'And the "api" service fails each request 1 time',
      SEND_TWO,
      'Then downstream receives 2 messages',
      'And the "api" service was called 4 times',
    ],
    'passed: one route fails': [
      'And the "api" service always fails "/items/2"',
      SEND_TWO,
      'Then the error store holds the message',
      'And no message is lost',
    ],
    'passed: a reset connection': [
      'And the "api" service hangs up 1 time',
      SEND_ONE,
      'Then downstream receives 1 message',
      'And the "api" service was called 2 times',
    ],
    'passed: a held answer': [
      'And the "api" service holds its answer to "/items/2"',
      SEND_TWO,
      'Then downstream receives 1 message',
      'And the "api" service was called 2 times',
      'When the "api" service releases its answer',
      'Then downstream receives messages with: >> {"id": 2}',
    ],
    'failed: nothing was held': [
      SEND_ONE,
      'Then the "api" service was called 1 time',
      'And downstream receives nothing',
      'When upstream closes',
    ],
    'error: a bad route => is not a route': ['And the "api" service always fails "items"'],
  },
);

expecting(
  'a service that is slower than the timeout',
  oneStage({
    code: nodeStage(CALLING),
    stage: { timeout: '2s' },
    contract: { writes: ['/item'], services: { api } },
  }),
  {
    "passed: the delay is not the stage's": [
      'And the "api" service takes 2500 ms to answer',
      SEND_ONE,
      'Then downstream receives 1 message',
    ],
  },
);
