import { stageFedBy } from '../src/contract/inputs/input-contracts.ts';
import { traitsOf } from '../src/contract/ports/wiring.ts';
import { readTraffic } from '../src/contract/traffic.ts';
import { LINES, splitAll } from '../src/core/json/delimiter.ts';
import { type Message, messageFrom } from '../src/core/message.ts';
import { tombstoneFor } from '../src/core/tombstone.ts';
import { partnersFor } from '../src/engine/running/with-partners.ts';
import { inputNamed, sendTo, sendValues } from '../src/gherkin/named-inputs.ts';
import type { Scenario } from '../src/gherkin/scenario.ts';
import {
  type Argument,
  filesNamed,
  messagesIn,
  textIn,
  unescapeBytes,
} from '../src/gherkin/step-arguments.ts';
import { delimiterFor } from '../src/io/formats/codec.ts';
import { decoded } from '../src/io/formats/wire-form.ts';
import { docString, type StepDefinition, skip, When } from './define.ts';

/** Generated partners for these messages, on each named input that the scenario does not send to itself. */
export function missingPartners({ runner, supplied }: Scenario, messages: readonly Message[]): Message[] {
  const ownInputs = new Set(supplied.flatMap(({ input, generated }) => (generated ? [] : [input])));
  return partnersFor(runner.subject, runner.seed, messages).filter(
    (partner) => !ownInputs.has(partner.input) && !supplied.includes(partner),
  );
}

function sendRaw(scenario: Scenario, name: string, bodies: Buffer[]): Promise<void> {
  const codec = inputNamed(scenario, name).codecs?.input;
  return sendTo(
    scenario,
    name,
    bodies.map((bytes) => messageFrom(decoded(codec, bytes))),
  );
}

export const inputSteps: StepDefinition[] = [
  When(
    'the {string=customers} input sends:',
    {
      about: 'As "upstream sends", to a named input. The stage first takes what went to any other input.',
      under: ['| id | name |', '| 7  | Ada  |'],
    },
    (scenario, name: string, argument: Argument) => {
      const { input, codecs } = inputNamed(scenario, name);
      return sendValues(scenario, name, messagesIn(scenario, argument, input, codecs?.input));
    },
  ),
  When(
    'the {string=customers} input sends the messages in {string=customers.ndjson}',
    { about: 'Sends recorded messages to a named input.' },
    (scenario, name: string, pattern: string) => {
      const { input, codecs } = inputNamed(scenario, name);
      const messages = filesNamed(scenario, pattern).flatMap((file) =>
        readTraffic(file, input, codecs?.input),
      );
      if (messages.length === 0)
        scenario.refuse(`"${pattern}" holds no message`, 'Record some, one on each line.');
      return sendValues(scenario, name, messages);
    },
  ),
  When(
    'the {string=customers} input sends the raw line(s):',
    {
      about: 'Sends each line of a doc string as one message, JSON or not.',
      example: 'the "customers" input sends the raw line:',
      under: docString('{"id": 7, "name": "cut sh'),
    },
    (scenario, name: string, argument: Argument) =>
      delimiterFor(inputNamed(scenario, name).codecs?.input).isText
        ? sendRaw(scenario, name, splitAll(LINES, Buffer.from(textIn(scenario, argument))))
        : scenario.refuse(
            "this stage's messages are not lines",
            `Use: the "${name}" input sends the bytes "…"`,
          ),
  ),
  When(
    'the {string=customers} input sends the bytes {string=caf\\xe9}',
    { about: 'Sends these bytes as one message.' },
    (scenario, name: string, text: string) => sendRaw(scenario, name, [unescapeBytes(text)]),
  ),
  When(
    'the {string=customers} input sends a tombstone for the key {string=7}',
    { about: 'Skips the scenario on a transport that has no tombstones.' },
    async (scenario, name: string, key: string) => {
      inputNamed(scenario, name);
      const traits = traitsOf(stageFedBy(scenario.subject, name).wiring.input);
      if (!traits?.tombstones) return skip(scenario, `${traits?.title ?? 'a named pipe'} has no tombstones`);
      await sendTo(scenario, name, [tombstoneFor(key)]);
      return undefined;
    },
  ),
];
