import { lawNamed } from '../src/laws/catalogue.ts';
import { CONDITIONS } from '../src/laws/conditions.ts';
import type { StepDefinition } from './define.ts';
import { Given, skip } from './define.ts';

/** How a law says which stages it applies to. */
export const conditionSteps: StepDefinition[] = [
  Given(
    'its contract promises {string}',
    { about: 'Skips the scenario where it does not.', example: 'its contract promises "ordered"' },
    (scenario, law: string) => {
      const { promises, moot } = scenario.contract;
      const { name } = lawNamed(law, scenario.story.location);
      return skip(scenario, promises.includes(name) ? undefined : (moot?.[name] ?? 'not promised'));
    },
  ),
  ...CONDITIONS.map((condition) =>
    Given(condition.sentence as string, { about: 'Skips the scenario where that is not so.' }, (scenario) => {
      const answer = condition(scenario.subject, undefined);
      return skip(scenario, answer === true ? undefined : answer.no);
    }),
  ),
];
