import { checkExpectation, checkHowMany, type Expectation, unmet } from '../src/checks/expectation.ts';
import type { Finding } from '../src/checks/finding.ts';
import type { Expected } from '../src/checks/matching.ts';
import { isControl } from '../src/contract/contract.ts';
import { readDataFile } from '../src/files/data-file.ts';
import { isJsonMessage, type Message } from '../src/json/message.ts';
import { parsePointer, valueAt } from '../src/json/pointer.ts';
import {
  addConsumer,
  checkConsumers,
  refuseMisspeltKeywords,
  requireNeeds,
} from '../src/scenario/consumers.ts';
import { partialsIn, requireMessages } from '../src/scenario/expected-messages.ts';
import { failUnshrunk, hold } from '../src/scenario/failure.ts';
import type { Scenario } from '../src/scenario/scenario.ts';
import {
  type Argument,
  filesNamed,
  messagesFor,
  messagesInFiles,
  valueIn,
} from '../src/scenario/step-arguments.ts';
import { observe, received } from '../src/scenario/turn.ts';
import { loadSchemaFile, loadSchemaValue } from '../src/schema/load.ts';
import { eventsOf, type History, messagesOf } from '../src/script/history.ts';
import { Given, type StepDefinition, Then, withText } from './define.ts';

const WHO = 'Downstream received';
const POST = '{"id": 1, "text": "Hello"}';

/** The fields that a partial expectation names were picked to be compared, so there `volatile` does not apply. */
export function expecting(
  { contract }: Scenario,
  messages: Expected[],
  how: Partial<Expectation> = {},
): Expectation {
  return {
    messages,
    inOrder: contract.promises.includes('ordered'),
    numbers: contract.numbers,
    ignore: how.partial ? [] : contract.volatile,
    ...how,
  };
}

async function expectMessages(
  scenario: Scenario,
  messages: Expected[],
  how?: Partial<Expectation>,
  argument?: Argument,
): Promise<void> {
  const isAside = ({ value }: Expected): boolean => isControl(scenario.contract, value);
  const counting = messages.filter((each) => !isAside(each));
  const actual = await received(scenario, counting.length);
  requireMessages(scenario, expecting(scenario, counting, how), actual, WHO, argument);
  // Control messages are not counted, so those that are named need only have come.
  const controls = eventsOf(scenario.history, 'received').flatMap(({ aside, message }) =>
    aside === 'control' ? [message] : [],
  );
  const named = expecting(scenario, messages.filter(isAside), { ...how, inOrder: false });
  failUnshrunk(
    scenario,
    checkExpectation(named, controls, WHO).filter(({ kind }) => kind !== 'extra'),
  );
}

function expectWritten(
  how?: Partial<Expectation>,
): (scenario: Scenario, argument: Argument) => Promise<void> {
  return (scenario, argument) => expectMessages(scenario, messagesFor(scenario, 'output', argument), how);
}

function expectPartials(scenario: Scenario, argument: Argument): Promise<void> {
  const { output, codecs } = scenario.contract;
  return expectMessages(
    scenario,
    partialsIn(scenario, argument, output, codecs?.output),
    { partial: true },
    argument,
  );
}

async function expectUnchanged(scenario: Scenario): Promise<void> {
  const { sentBefore } = scenario.ports.received;
  const check = (sent: Message[], actual: Message[]): Finding[] =>
    checkExpectation(expecting(scenario, sent.filter(isJsonMessage)), actual.filter(isJsonMessage), WHO);
  const count = scenario.sent.slice(sentBefore).filter(isJsonMessage).length;
  const actual = await received(scenario, count);
  const sent = scenario.sent.slice(sentBefore);
  if (!sent.some(isJsonMessage)) scenario.refuse('no message was sent', 'Send some first.');
  if (sentBefore > 0 || !scenario.isClosed) return failUnshrunk(scenario, check(sent, actual));
  await hold(scenario, (history: History) =>
    check(messagesOf(history, 'sent'), messagesOf(history, 'received')),
  );
}

async function expectConsumersServed(scenario: Scenario, name?: string): Promise<void> {
  if (name === undefined ? scenario.consumers.size === 0 : !scenario.consumers.has(name)) {
    scenario.refuse(
      'no such consumer has said what it needs',
      `Add: Given the "${name ?? 'NAME'}" consumer needs:`,
    );
  }
  for (const [each, needs] of scenario.consumers)
    if (each === (name ?? each)) requireNeeds(scenario, each, needs);
  await observe(scenario, { of: 'received', count: 1 });
  await checkConsumers(scenario);
  if (messagesOf(scenario.history, 'received').length === 0)
    failUnshrunk(scenario, [unmet('Nothing came out, so no consumer got anything.')]);
}

export const downstreamSteps: StepDefinition[] = [
  Then(
    'downstream receives:',
    {
      about: 'Exactly these. Their order counts if the contract promises "ordered".',
      example: withText('downstream receives:', POST),
    },
    expectWritten(),
  ),
  Then(
    'downstream receives, in this order:',
    {
      about: 'Exactly these, in this order.',
      example: withText('downstream receives, in this order:', POST),
    },
    expectWritten({ inOrder: true }),
  ),
  Then(
    'downstream receives, in any order:',
    { about: 'Exactly these, in any order.', example: withText('downstream receives, in any order:', POST) },
    expectWritten({ inOrder: false }),
  ),
  Then(
    'downstream receives messages with:',
    {
      about:
        'One message for each of these, with at least these fields. They are compared even if "volatile".',
      example: 'downstream receives messages with:\n  | id | /user/name |\n  | 1  | Ada        |',
    },
    expectPartials,
  ),
  Then(
    'downstream receives the messages in {string}',
    {
      about: 'Exactly the messages in a file.',
      example: 'downstream receives the messages in "expected.ndjson"',
    },
    (scenario, pattern: string) => expectMessages(scenario, messagesInFiles(scenario, pattern, 'output')),
  ),
  Then(
    'downstream receives the message(s) unchanged',
    { about: 'Exactly what was sent, by JSON value.' },
    expectUnchanged,
  ),
  Then('downstream receives nothing', { about: 'No output at all.' }, (scenario) =>
    expectMessages(scenario, []),
  ),
  Then(
    'downstream receives {int} message(s)',
    { about: 'Exactly this many.', example: 'downstream receives 2 messages' },
    async (scenario, count: number) =>
      failUnshrunk(scenario, checkHowMany(count, await received(scenario, count), WHO)),
  ),
  Given(
    'the {string} consumer needs:',
    {
      about: 'Adds a consumer, whose schema every output must fit.',
      example: withText('the "search" consumer needs:', '{"required": ["id", "text"]}'),
    },
    (scenario, name: string, argument: Argument) => {
      const { story, contract } = scenario;
      const schema = valueIn(scenario, argument);
      refuseMisspeltKeywords(scenario, schema);
      addConsumer(scenario, name, loadSchemaValue(schema, story.location, contract.schemaFolders));
    },
  ),
  Given(
    'the {string} consumer needs what is in {string}',
    {
      about: 'The same, with the schema in a file.',
      example: 'the "search" consumer needs what is in "search.schema.json"',
    },
    (scenario, name: string, address: string) => {
      const [pattern = '', ...fragment] = address.split('#');
      const [file = ''] = filesNamed(scenario, pattern);
      const options = { folders: scenario.contract.schemaFolders, namedAt: scenario.story.location };
      const needs = loadSchemaFile([file, ...fragment].join('#'), '.', options);
      refuseMisspeltKeywords(scenario, valueAt(readDataFile(file).value, parsePointer(fragment.join('#'))));
      addConsumer(scenario, name, needs);
    },
  ),
  Then(
    'the {string} consumer gets what it needs',
    {
      about: "Something came out, and all of it fits the consumer's schema.",
      example: 'the "search" consumer gets what it needs',
    },
    expectConsumersServed,
  ),
  Then('every consumer gets what it needs', { about: 'The same, for all of them.' }, (scenario) =>
    expectConsumersServed(scenario),
  ),
];
