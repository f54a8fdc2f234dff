import type { Law, Part } from '../src/engine/law.ts';
import { BAD_LINES } from '../src/engine/traffic.ts';
import { judge, judgeWholeLaw } from '../src/gherkin/judging.ts';
import type { StepTraits } from '../src/gherkin/scenario-text.ts';
import type { Phrase } from '../src/gherkin/sentences.ts';
import { allLaws, BUILT_IN_LAWS, lawNamed } from '../src/laws/catalogue.ts';
import { equivalence } from '../src/laws/messages/equivalence.ts';
import { type StepDefinition, Then } from './define.ts';

type LawPart = { law: Law; part: Part };

const LAW_PART: Phrase<LawPart> = [...BUILT_IN_LAWS, equivalence]
  .flatMap((law) => law.parts.map((part) => ({ law, part })))
  .filter(({ part }, at, all) => all.findIndex((each) => each.part.sentence === part.sentence) === at)
  .map(({ law, part }) => [
    part.sentence,
    () => ({ law, part }),
    `The law ${law.name}${part.name ? ` (${part.name})` : ''}.`,
  ]);

function traitsOf(law: string, parts = allLaws().find(({ name }) => name === law)?.parts): StepTraits {
  return { law, expectsBadInput: parts?.some(({ sends }) => sends.includes(BAD_LINES)) };
}

/** Each takes the messages that the scenario has sent, and may run them again in other ways. */
export const lawSteps: StepDefinition[] = [
  Then(
    'it keeps the {string=passthrough} law',
    {
      about: 'Any law, yours too. If nothing has been sent, it sends what "stagecheck check" would.',
      traits: traitsOf,
    },
    (scenario, name: string) => judgeWholeLaw(scenario, lawNamed(name, scenario.text.location)),
  ),
  Then(
    '{law}',
    { phrases: { law: LAW_PART }, traits: ({ law, part }: LawPart) => traitsOf(law.name, [part]) },
    (scenario, { law, part }: LawPart) => judge(scenario, law, part),
  ),
];
