import { isControl } from '../src/contract/contract.ts';
import { readDataFile } from '../src/contract/files/data-file.ts';
import { keepsOneOrder } from '../src/contract/ports/keyed-wires.ts';
import { loadSchemaFile, loadSchemaValue } from '../src/contract/schema/load.ts';
import type { Finding } from '../src/core/finding.ts';
import { parsePointer, valueAt } from '../src/core/json/pointer.ts';
import { isJsonMessage, type Message } from '../src/core/message.ts';
import { eventsOf, type History, messagesOf } from '../src/core/script/history.ts';
import { CONSUMER_NEEDS, CONSUMER_NEEDS_FILE } from '../src/gherkin/consumer-phrases.ts';
import {
  addConsumer,
  checkConsumers,
  refuseMisspeltKeywords,
  requireNeeds,
} from '../src/gherkin/consumers.ts';
import { partialsIn, requireMessages } from '../src/gherkin/expected-messages.ts';
import { checkAndShrink, failUnshrunk } from '../src/gherkin/failure.ts';
import { receivedBesideTombstones, requirePromisedOrder } from '../src/gherkin/keyed-outputs.ts';
import type { Scenario } from '../src/gherkin/scenario.ts';
import type { Phrase } from '../src/gherkin/sentences.ts';
import {
  type Argument,
  filesNamed,
  messagesFor,
  messagesInFiles,
  valueIn,
} from '../src/gherkin/step-arguments.ts';
import { observe, received } from '../src/gherkin/turn.ts';
import {
  checkExpectation,
  checkHowMany,
  type Expectation,
  unmet,
} from '../src/judge/checks/expectations/expectation.ts';
import type { Expected } from '../src/judge/checks/expectations/matching.ts';
import { docString, Given, type StepDefinition, Then } from './define.ts';

const WHO = 'Downstream received';

export const COUNT: Phrase<number> = [
  ['nothing', () => 0, 'None at all.'],
  ['{int=2} message(s)', (count) => count, 'Exactly this many.'],
];

const ORDER: Phrase<Partial<Expectation>> = [
  ['', () => ({}), 'Their order counts if the contract promises "ordered".'],
  [', in this order', () => ({ inOrder: true })],
  [', in any order', () => ({ inOrder: false })],
];

const CONSUMER: Phrase<string | undefined> = [
  ['the {string=search} consumer', (name) => name],
  ['every consumer', () => undefined],
];

/** A partial expectation lists its fields on purpose, so they are compared even if `volatile`. */
export function expecting(
  { contract }: Scenario,
  messages: Expected[],
  how: Partial<Expectation> = {},
): Expectation {
  return {
    messages,
    inOrder: keepsOneOrder(contract),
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
  const actual = await receivedBesideTombstones(scenario, counting);
  const expectation = expecting(scenario, counting, how);
  requireMessages(scenario, expectation, actual, WHO, argument);
  // Partitions keep no order between keys, so that of the list cannot count.
  if (scenario.contract.orderedByKey && how?.inOrder === undefined) requirePromisedOrder(scenario);
  scenario.assertions.push({ outputs: actual, expectation });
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
  scenario.assertions.push({ outputs: actual, expectation: expecting(scenario, sent.filter(isJsonMessage)) });
  if (sentBefore > 0 || !scenario.isClosed) return failUnshrunk(scenario, check(sent, actual));
  await checkAndShrink(scenario, (history: History) =>
    check(messagesOf(history, 'sent'), messagesOf(history, 'received')),
  );
}

async function expectCount(scenario: Scenario, count: number): Promise<void> {
  if (count === 0) return expectMessages(scenario, []);
  const outputs = await received(scenario, count);
  failUnshrunk(scenario, checkHowMany(count, outputs, WHO));
  scenario.assertions.push({ outputs });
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
    'downstream receives{order}:',
    { about: 'Exactly these.', phrases: { order: ORDER }, under: docString('{"id": 1, "text": "Hello"}') },
    (scenario, order: Partial<Expectation>, argument: Argument) =>
      expectMessages(scenario, messagesFor(scenario, 'output', argument), order),
  ),
  Then(
    'downstream receives messages with:',
    {
      about:
        'One message for each of these, with at least these fields. They are compared even if "volatile".',
      under: ['| id | /user/name |', '| 1  | Ada        |'],
    },
    expectPartials,
  ),
  Then(
    'downstream receives the messages in {string=expected.ndjson}',
    { about: 'Exactly the messages in a file.' },
    (scenario, pattern: string) => expectMessages(scenario, messagesInFiles(scenario, pattern, 'output')),
  ),
  Then(
    'downstream receives the message(s) unchanged',
    { about: 'Exactly what was sent, by JSON value.' },
    expectUnchanged,
  ),
  Then('downstream receives {count}', { phrases: { count: COUNT } }, expectCount),
  Given(
    CONSUMER_NEEDS,
    {
      about: 'Adds a consumer, whose schema every output must fit.',
      under: docString('{"required": ["id", "text"]}'),
    },
    (scenario, name: string, argument: Argument) => {
      const { text, contract } = scenario;
      const schema = valueIn(scenario, argument);
      refuseMisspeltKeywords(scenario, schema);
      addConsumer(scenario, name, loadSchemaValue(schema, text.location, contract.schemaFolders));
    },
  ),
  Given(
    CONSUMER_NEEDS_FILE,
    { about: 'The same, with the schema in a file.' },
    (scenario, name: string, address: string) => {
      const [pattern = '', ...fragment] = address.split('#');
      const [file = ''] = filesNamed(scenario, pattern);
      const options = { folders: scenario.contract.schemaFolders, namedAt: scenario.text.location };
      const needs = loadSchemaFile([file, ...fragment].join('#'), '.', options);
      refuseMisspeltKeywords(scenario, valueAt(readDataFile(file).value, parsePointer(fragment.join('#'))));
      addConsumer(scenario, name, needs);
    },
  ),
  Then(
    '{consumer} gets what it needs',
    {
      about: "Something came out, and all of it fits the consumer's schema.",
      phrases: { consumer: CONSUMER },
    },
    expectConsumersServed,
  ),
];
