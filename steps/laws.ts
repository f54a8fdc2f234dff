import { BUILT_IN_LAWS, lawNamed } from '../src/laws/catalogue.ts';
import { equivalence } from '../src/laws/equivalence.ts';
import { judge, judgeWholeLaw } from '../src/scenario/judging.ts';
import type { StepDefinition } from './define.ts';
import { Then } from './define.ts';

const PARTS = [...BUILT_IN_LAWS, equivalence].flatMap((law) => law.parts.map((part) => ({ law, part })));

/** Each takes the messages that the scenario has sent, and may run them again in other ways. */
export const lawSteps: StepDefinition[] = [
  Then(
    'it keeps the {string} law',
    {
      about: 'Any law, yours too. If nothing has been sent, it sends what "stagecheck check" would.',
      example: 'it keeps the "passthrough" law',
    },
    (scenario, name: string) => judgeWholeLaw(scenario, lawNamed(name, scenario.story.location)),
  ),
  ...PARTS.filter(
    ({ part }, at) => PARTS.findIndex((each) => each.part.sentence === part.sentence) === at,
  ).map(({ law, part }) =>
    Then(part.sentence, { about: `The law ${law.name}${part.name ? ` (${part.name})` : ''}.` }, (scenario) =>
      judge(scenario, law, part),
    ),
  ),
];
