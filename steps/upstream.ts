import { whyUnsendable } from '../src/contract/carriage.ts';
import type { Source } from '../src/engine/traffic.ts';
import { BAD_LINES, EXAMPLES, GENERATED, recordedSource, supplyGenerated } from '../src/engine/traffic.ts';
import { readBytes } from '../src/files/read.ts';
import { someMessages } from '../src/generate/corpus.ts';
import { refuseMisspeltFields } from '../src/scenario/misspelt-fields.ts';
import type { Scenario } from '../src/scenario/scenario.ts';
import {
  type Argument,
  filesNamed,
  messagesFor,
  textIn,
  unescapeBytes,
} from '../src/scenario/step-arguments.ts';
import { noteInvalid } from '../src/scenario/vetting.ts';
import { type StepDefinition, When, withText } from './define.ts';

export function sourceStep({ sentence, about, supply }: Source): StepDefinition {
  return When(sentence, { about }, (scenario) => sendFrom(scenario, { supply }));
}

/** Sending nothing would make an empty pass, unless a later step sends something. */
async function sendFrom(scenario: Scenario, { supply }: Pick<Source, 'supply'>): Promise<void> {
  const { messages, notes = [], coverage, lack } = await supply(scenario.lab);
  if (lack || (messages.length === 0 && !scenario.story.goesOn && scenario.sent.length === 0))
    scenario.refuse(lack ?? 'there is no such message to send', notes.join(' ') || 'Check the contract.');
  scenario.record({ notes, ...(coverage && { coverage }) });
  await scenario.act({ do: 'send', messages });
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
    (scenario, pattern: string) =>
      sendFrom(scenario, recordedSource(pattern, filesNamed(scenario, pattern), scenario.story.location)),
  ),
  ...[EXAMPLES, GENERATED, BAD_LINES].map(sourceStep),
  When(
    'upstream sends {int} generated message(s)',
    {
      about: 'Sends just so many generated messages, hazards among them, but no long line.',
      example: 'upstream sends 100 generated messages',
    },
    (scenario, count: number) =>
      sendFrom(scenario, {
        supply: (lab) => supplyGenerated(lab, someMessages(lab.contract, scenario.seed, count)),
      }),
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
