import { whyUnsendable } from '../src/contract/carriage.ts';
import type { Contract } from '../src/contract/contract.ts';
import { validInputs, whyInvalid } from '../src/contract/validity.ts';
import { readBytes } from '../src/files/read.ts';
import { badLines } from '../src/generate/bad-lines.ts';
import { corpusOf, someMessages } from '../src/generate/corpus.ts';
import { coverageOf } from '../src/generate/coverage.ts';
import { memo } from '../src/json/memo.ts';
import type { JsonMessage, Message } from '../src/json/message.ts';
import { refuseMisspeltFields } from '../src/scenario/misspelt-fields.ts';
import type { Scenario } from '../src/scenario/scenario.ts';
import {
  type Argument,
  filesNamed,
  messagesFor,
  messagesInFiles,
  textIn,
  unescapeBytes,
} from '../src/scenario/step-arguments.ts';
import { noteInvalid } from '../src/scenario/vetting.ts';
import { type StepDefinition, When, withText } from './define.ts';

/** Every law sends the same list, so it is measured once. */
const coverageFor = memo((contract: Contract) =>
  memo((messages: Message[]) => coverageOf(contract, messages)),
);

/** A law goes on with the examples alone. In a user's feature, sending nothing would make an empty pass. */
async function sendGenerated(scenario: Scenario, messages: JsonMessage[]): Promise<void> {
  const { notes } = corpusOf(scenario.contract, scenario.seed);
  if (messages.length === 0 && !scenario.story.law)
    scenario.refuse('no message was generated', notes.join(' ') || 'Ask for at least one.');
  if (notes.length > 0) scenario.record({ notes });
  scenario.record({ coverage: coverageFor(scenario.contract)(messages) });
  const { contract, seed } = scenario;
  const timed =
    contract.aggregation &&
    (await import('../src/generate/timeline.ts')).onTimeline(contract, seed, messages);
  return scenario.act({ do: 'send', messages: timed ?? messages });
}

export const upstreamSteps: StepDefinition[] = [
  When(
    'upstream sends:',
    {
      about: 'Sends each JSON value of a doc string, or each row of a table, as one line.',
      example: 'upstream sends:\n  | id | text  | /user/id |\n  | 1  | Hello | 7        |',
    },
    async (scenario, argument: Argument) => {
      const messages = messagesFor(scenario, 'input', argument);
      for (const { value } of messages) {
        const why = whyUnsendable(scenario.contract, value);
        if (why) scenario.refuse(why, 'Leave it out, or give its type in the schema: see docs/formats.md.');
      }
      // Sent first, so that the stage starts while the schema is compiled.
      await scenario.act({ do: 'send', messages });
      // A scenario that speaks of bad input is likely to mean it.
      if (scenario.story.says(/error store holds|^bad lines|^it treats bad lines|^the reason mentions/))
        return;
      refuseMisspeltFields(scenario, messages);
      noteInvalid(scenario, messages, 'a step');
    },
  ),
  When(
    'upstream sends the messages in {string}',
    {
      about: 'Sends recorded messages: NDJSON, a JSON array, or one document a file. Globs are allowed.',
      example: 'upstream sends the messages in "posts.ndjson"',
    },
    async (scenario, pattern: string) => {
      const messages = messagesInFiles(scenario, pattern, 'input');
      const sendable = messages.filter(({ value }) => !whyUnsendable(scenario.contract, value));
      if (sendable.length === 0)
        scenario.refuse(
          `no message in "${pattern}" can be sent`,
          whyInvalid(scenario.contract, messages[0] as Message),
        );
      await scenario.act({ do: 'send', messages: sendable });
      noteInvalid(scenario, messages, `"${pattern}"`);
    },
  ),
  When(
    "upstream sends the contract's examples",
    { about: 'Sends those of the "examples" that fit the input schema.' },
    (scenario) => {
      const { contract } = scenario;
      noteInvalid(scenario, contract.examples(), '"examples"');
      const messages = validInputs(contract, contract.examples());
      if (messages.length === 0 && !scenario.story.law)
        scenario.refuse(
          'the contract has no example that fits its input schema',
          'Add some under "examples".',
        );
      return scenario.act({ do: 'send', messages });
    },
  ),
  When(
    'upstream sends generated messages',
    { about: 'Sends valid messages made from the contract: every branch, boundary and hazard.' },
    (scenario) => sendGenerated(scenario, corpusOf(scenario.contract, scenario.seed).messages),
  ),
  When(
    'upstream sends {int} generated message(s)',
    {
      about: 'Sends just so many generated messages, hazards among them, but no long line.',
      example: 'upstream sends 100 generated messages',
    },
    (scenario, count: number) =>
      sendGenerated(scenario, someMessages(scenario.contract, scenario.seed, count)),
  ),
  When(
    'upstream sends bad lines',
    { about: 'Sends lines that are not JSON, and messages that break the input schema.' },
    (scenario) => scenario.act({ do: 'send', messages: badLines(scenario.contract, scenario.seed) }),
  ),
  When(
    'upstream sends the raw line(s):',
    {
      about: 'Sends the lines of a doc string as they are, JSON or not.',
      example: withText('upstream sends the raw line:', '{"id": 1, "text": "cut sh'),
    },
    (scenario, argument: Argument) =>
      scenario.act({ do: 'write', bytes: Buffer.from(`${textIn(scenario, argument)}\n`) }),
  ),
  When(
    'upstream sends the bytes {string}',
    {
      about: 'Sends just these bytes. \\n, \\r, \\t, \\\\ and \\xff are escapes.',
      example: 'upstream sends the bytes "caf\\xe9\\r\\n"',
    },
    (scenario, text: string) => scenario.act({ do: 'write', bytes: unescapeBytes(text) }),
  ),
  When(
    'upstream sends the bytes in {string}',
    {
      about: 'Sends a file as it is, bad lines and all.',
      example: 'upstream sends the bytes in "capture.bin"',
    },
    (scenario, pattern: string) =>
      scenario.act({
        do: 'write',
        bytes: Buffer.concat(filesNamed(scenario, pattern).map((file) => readBytes(file))),
      }),
  ),
  When(
    'upstream closes',
    { about: 'Ends the input. After the last When, the next Then does this by itself.' },
    (scenario) => scenario.act({ do: 'close' }),
  ),
];
