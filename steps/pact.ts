import { readDataFile } from '../src/contract/files/data-file.ts';
import { suggest } from '../src/contract/files/suggest.ts';
import { pactMessages } from '../src/contract/schema/pact.ts';
import { PACT_EXPECTS, PACT_MESSAGES } from '../src/gherkin/consumer-phrases.ts';
import { failUnshrunk } from '../src/gherkin/failure.ts';
import type { Scenario } from '../src/gherkin/scenario.ts';
import { filesNamed } from '../src/gherkin/step-arguments.ts';
import { atLeast } from '../src/gherkin/turn.ts';
import { checkNeeds } from '../src/judge/checks/conforms.ts';
import { unmet } from '../src/judge/checks/expectations/expectation.ts';
import { type StepDefinition, Then } from './define.ts';

/** As in Pact's own verification, the stage must be able to produce each message that the consumer expects. */
async function expectPact(
  scenario: Scenario,
  description: string | undefined,
  pattern: string,
): Promise<void> {
  const all = filesNamed(scenario, pattern).flatMap((file) => pactMessages(readDataFile(file)));
  const expected = all.filter((message) => description === undefined || message.description === description);
  if (expected.length === 0)
    scenario.refuse(
      `the pact has no message "${description}"`,
      suggest(
        description ?? '',
        all.map((each) => each.description),
      ),
    );
  const outputs = (await atLeast(scenario, 'received', 1)).filter(({ value }) => value !== undefined);
  for (const { description: name, schema } of expected) {
    const misfits = outputs.map((output) => checkNeeds(output, `"${name}" in the pact`, schema)[0]);
    if (misfits.includes(undefined)) continue;
    const nearest = misfits.toSorted((a, b) => (b?.place?.length ?? 0) - (a?.place?.length ?? 0))[0];
    failUnshrunk(scenario, [nearest ?? unmet(`Nothing came out, and the pact expects "${name}".`)]);
  }
}

export const pactSteps: StepDefinition[] = [
  Then(PACT_EXPECTS, { phrases: { messages: PACT_MESSAGES } }, expectPact),
];
