// No step passes with nothing to judge, and a scenario that means what it says still passes.
import { CALL, nodeStage, oneStage } from '../support/stages.ts';
import { expecting } from './expecting.ts';

const SEND = 'When upstream sends: >> {"id": 1, "text": "a", "tags": ["x", "y"]}';
const ONE = 'Then downstream receives 1 message';
const NOTHING = 'Then downstream receives nothing';
const needs = (schema) => `And the "c" consumer needs: >> ${JSON.stringify(schema)}`;
const withCells = (header, row) => `Then downstream receives messages with: // | ${header} | // | ${row} |`;

expecting(
  'a stage that stamps messages',
  {
    ...oneStage({
      code: nodeStage('if (!Number.isInteger(m.id)) throw new Error("no id"); out({ ...m, at: 5 })'),
      contract: { writes: ['/at'], volatile: ['/at'] },
    }),
    'features/one.ndjson': '{"id": 1}\n',
    'features/typo.json': { type: 'object', properties: { id: { tpye: 'string' } } },
  },
  {
    'failed: a consumer that is stated late => the "c" consumer needs': [
      SEND,
      ONE,
      needs({ required: ['z'] }),
    ],
    'passed: a late consumer that is served': [SEND, ONE, needs({ required: ['at'], 'x-type': 1 })],
    'failed: a consumer that is stated twice': [
      needs({ required: ['z'] }),
      needs({ required: ['id'] }),
      SEND,
      ONE,
    ],
    'error: an example for a schema => accepts every message': [needs({ user: { name: 'Ada' } }), SEND, ONE],
    'error: a schema that only lists fields => accepts every message': [needs({ properties: { id: {} } })],
    'error: a misspelt keyword => Did you mean "required"': [needs({ type: 'object', requird: ['z'] })],
    'error: a misspelt keyword in a file => Did you mean "type"': [
      'And the "c" consumer needs what is in "typo.json"',
    ],
    'error: a consumer of a replay => no output was held': [
      needs({ required: ['z'] }),
      'When upstream replays the traffic in "one.ndjson"',
    ],
    'failed: a volatile field that is named': [SEND, withCells('at', '999')],
    'passed: a volatile field with its value': [SEND, withCells('at', '5')],
    'passed: a volatile field of a whole message': [
      'When upstream sends: >> {"id": 1}',
      'Then downstream receives: >> {"id": 1, "at": 999}',
    ],
    'passed: one item of an array': [SEND, withCells('/tags/0', 'x')],
    'passed: a later item of an array': [SEND, withCells('/tags/1', 'y')],
    'failed: another item': [SEND, withCells('/tags/1', 'x')],
    'failed: an array that is written whole': [SEND, withCells('tags', '["x"]')],
    'error: only empty cells => names no field': [SEND, withCells('at', '')],
    'error: an empty column for a field that is there => "text" is empty': [
      SEND,
      withCells('id | text', '1 | '),
    ],
    'passed: an empty column for a field that is absent': [SEND, withCells('id | lang', '1 | ')],
    'error: a misspelt column => Did you mean "id"': ['When upstream sends: // | ID | // | 1 |', NOTHING],
    'passed: a misspelt column on purpose': [
      'When upstream sends: // | ID | // | 1 |',
      'Then the error store holds the message',
    ],
    'passed: an invalid message on purpose': ['When upstream sends: // | text | // | a |', NOTHING],
    'error: an empty text => empty': [SEND, 'Then the log mentions ""'],
    'error: no examples => no example': ["When upstream sends the contract's examples", NOTHING],
    'failed: status 0 after a kill => killed by SIGKILL': [
      SEND,
      'And the stage is killed',
      'Then the stage exits with status 0',
    ],
    'passed: status 0 after a restart': [
      'When the stage is killed',
      'And the stage is restarted',
      'Then the stage exits with status 0',
    ],
    'passed: no Then, and an output for the unasked checks': [SEND],
    'error: no Then, and no output => expects nothing': ['When upstream closes'],
    'error: no When => sends nothing': [NOTHING],
    'passed: an empty input': ['When upstream closes', NOTHING],
    'error: nothing is compared => nothing is compared': ['And it replaces the "s" stage', SEND, ONE],
    'error: no load => applies none': ['And the load goes through one message at a time', SEND, ONE],
  },
);

const fails = (route) => `And the "api" service always fails "${route}"`;

expecting(
  'a stage that calls a service, and has no error store',
  oneStage({
    code: nodeStage('if (m.text) await call("items?id=" + m.id); out(line)', CALL),
    contract: {
      errors: undefined,
      services: { api: { env: 'API', response: { type: 'object' }, routes: { 'GET /users/*': {} } } },
    },
  }),
  {
    'error: a misspelt path => The stage called GET /items?id=1': [fails('GET /item'), SEND, ONE],
    'error: a misspelt parameter => no call to "api" matched': [fails('GET /items?di=1'), SEND, ONE],
    'error: another method => no call to "api" matched': [fails('POST /items'), SEND, ONE],
    'error: an answer that is never given => no call to "api" matched': [
      'And the "api" service answers "GET /item" with status 404',
      SEND,
      ONE,
    ],
    'passed: an answer to spare': [
      'And the "api" service answers "GET /other" with: >> {}',
      'And the "api" service answers "GET /items" with: >> {}',
      SEND,
      ONE,
    ],
    'passed: an outage that no message needs': [
      fails('GET /items'),
      'When upstream sends: >> {"id": 1}',
      ONE,
    ],
    'passed: an outage for another message': [fails('GET /items?id=2'), SEND, ONE],
    'passed: an outage of another route of the contract': [fails('/users/ann'), SEND, ONE],
    'passed: an outage of a route that is counted': [
      fails('GET /old'),
      SEND,
      'Then the "api" service was called 0 times with "GET /old"',
    ],
    'passed: an empty store, with nothing logged': [SEND, 'Then the error store is empty'],
    'error: an empty store, with a line that may be a record => has no error store': [
      'When upstream sends the raw line: >> oops',
      'Then the error store is empty',
    ],
  },
);

expecting('a stage that waives a law', oneStage({ contract: { waive: { 'no-loss': 'it samples' } } }), {
  'skipped: the step of that law => waived: it samples': [SEND, 'Then no message is lost'],
  'skipped: with a step after it that passes => waived': [SEND, 'Then no message is lost', ONE],
  'failed: with a step after it that fails': [SEND, 'Then no message is lost', NOTHING],
  'passed: the step of another law': [SEND, 'Then no message is duplicated'],
});
