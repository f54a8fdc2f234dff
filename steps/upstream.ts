import { readBytes } from '../src/contract/files/read.ts';
import { whyUnsendable } from '../src/contract/ports/encodings.ts';
import { takesWholeMessages } from '../src/contract/ports/wiring.ts';
import type { Stage } from '../src/contract/stage.ts';
import { LINES, splitAll } from '../src/core/json/delimiter.ts';
import { sendInTurns } from '../src/core/script/script.ts';
import type { Source } from '../src/engine/traffic.ts';
import { BAD_LINES, EXAMPLES, GENERATED, recordedSource, supplyGenerated } from '../src/engine/traffic.ts';
import { someMessages } from '../src/generate/corpus/corpus.ts';
import { withTombstones } from '../src/generate/corpus/tombstones.ts';
import { noteInvalid } from '../src/gherkin/implicit-checks.ts';
import { refuseMisspeltFields } from '../src/gherkin/misspelt-fields.ts';
import type { Scenario } from '../src/gherkin/scenario.ts';
import type { Phrase } from '../src/gherkin/sentences.ts';
import {
  type Argument,
  filesNamed,
  messagesFor,
  textIn,
  unescapeBytes,
} from '../src/gherkin/step-arguments.ts';
import { delimiterFor } from '../src/io/formats/codec.ts';
import { docString, type StepDefinition, When } from './define.ts';
import { missingPartners } from './inputs.ts';

export function sourceStep(...sources: Source[]): StepDefinition {
  const source: Phrase<Source> = sources.map((each) => [each.sentence, () => each, each.about]);
  return When('{source}', { phrases: { source } }, sendFrom);
}

/**
 * An empty source is refused, since the scenario would pass vacuously, unless another step may send something.
 * Messages that we choose (`isOurs`) come with their partners.
 */
async function sendFrom(
  scenario: Scenario,
  { supply }: Pick<Source, 'supply'>,
  isOurs = true,
): Promise<void> {
  const { messages, notes = [], coverage, lack } = await supply(scenario.session);
  if (lack || (messages.length === 0 && !scenario.text.hasLaterAction && scenario.sent.length === 0))
    scenario.refuse(
      lack ?? 'there is no such message to send',
      notes.join(' ') || 'The contract has no example of one.',
    );
  scenario.record({ notes, ...(coverage && { coverage }) });
  if (isOurs)
    for (const action of sendInTurns(missingPartners(scenario, messages))) await scenario.act(action);
  await scenario.act({ do: 'send', messages });
}

async function writeEach(scenario: Scenario, pieces: Buffer[]): Promise<void> {
  for (const bytes of pieces) await scenario.act({ do: 'write', bytes });
}

/** Where only whole messages travel, each write is one, so each line takes a write of its own. */
function sendRawLines(scenario: Scenario, lines: Buffer): Promise<void> {
  const isWhole = takesWholeMessages((scenario.subject.stages[0] as Stage).wiring);
  return writeEach(scenario, isWhole ? splitAll(LINES, lines) : [lines]);
}

export const upstreamSteps: StepDefinition[] = [
  When(
    'upstream sends:',
    {
      about: 'Sends each JSON value of a doc string, or each row of a table, as one line.',
      under: ['| id | text  | /user/id |', '| 1  | Hello | 7        |'],
    },
    async (scenario, argument: Argument) => {
      const messages = messagesFor(scenario, 'input', argument);
      for (const { value } of messages) {
        const why = whyUnsendable(scenario.contract, value);
        if (why)
          scenario.refuse(
            why,
            'Leave it out, or give its type in the schema: see docs/reference/formats.md.',
          );
      }
      // Sent first, so that the stage starts while the schema is compiled.
      await scenario.act({ do: 'send', messages });
      if (scenario.text.says('expectsBadInput')) return;
      refuseMisspeltFields(scenario, messages);
      noteInvalid(scenario, messages, 'a step');
    },
  ),
  When(
    'upstream sends the messages in {string=posts.ndjson}',
    { about: 'Sends recorded messages: NDJSON, a JSON array, or one document a file. Globs are allowed.' },
    (scenario, pattern: string) =>
      sendFrom(
        scenario,
        recordedSource(pattern, filesNamed(scenario, pattern), scenario.text.location),
        false,
      ),
  ),
  sourceStep(EXAMPLES, GENERATED, BAD_LINES),
  When(
    'upstream sends {int=100} generated message(s)',
    { about: 'Sends just so many generated messages, hazards among them, but no long line.' },
    (scenario, count: number) =>
      sendFrom(scenario, {
        supply: (session) =>
          supplyGenerated(
            session,
            withTombstones(session.contract, someMessages(session.contract, scenario.seed, count)).slice(
              0,
              count,
            ),
          ),
      }),
  ),
  When(
    'upstream sends the raw line(s):',
    {
      about: 'Sends the lines of a doc string as they are, JSON or not.',
      example: 'upstream sends the raw line:',
      under: docString('{"id": 1, "text": "cut sh'),
    },
    (scenario, argument: Argument) =>
      delimiterFor(scenario.contract.codecs?.input).isText
        ? sendRawLines(scenario, Buffer.from(`${textIn(scenario, argument)}\n`))
        : scenario.refuse("this stage's messages are not lines", 'Use: upstream sends the bytes "…"'),
  ),
  When(
    'upstream sends the bytes {string=caf\\xe9\\r\\n}',
    {
      about:
        'Sends just these bytes. \\n, \\r, \\t, \\\\ and \\xff are escapes. On a broker they are one message.',
    },
    (scenario, text: string) => scenario.act({ do: 'write', bytes: unescapeBytes(text) }),
  ),
  When(
    'upstream sends the bytes in {string=capture.bin}',
    { about: 'Sends a file as it is, bad lines and all. On a broker it is one message.' },
    (scenario, pattern: string) =>
      writeEach(
        scenario,
        filesNamed(scenario, pattern).map((file) => readBytes(file)),
      ),
  ),
  When(
    'upstream closes',
    {
      traits: { closesInput: true },
      about: 'Ends the input. After the last When, the next Then does this by itself.',
    },
    (scenario) => scenario.act({ do: 'close' }),
  ),
];
