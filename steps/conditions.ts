import type { Condition } from '../src/engine/law.ts';
import type { Phrase } from '../src/gherkin/sentences.ts';
import { lawNamed } from '../src/laws/catalogue.ts';
import { CONDITIONS } from '../src/laws/conditions.ts';
import type { StepDefinition } from './define.ts';
import { Given, skip } from './define.ts';

const CONDITION: Phrase<Condition> = CONDITIONS.map((each) => [each.sentence as string, () => each]);

/** How a law says which stages it applies to. */
export const conditionSteps: StepDefinition[] = [
  Given(
    'its contract promises {string=ordered}',
    { about: 'Skips the scenario where it does not.' },
    (scenario, law: string) => {
      const { promises, inapplicable } = scenario.contract;
      const { name } = lawNamed(law, scenario.text.location);
      return skip(scenario, promises.includes(name) ? undefined : (inapplicable?.[name] ?? 'not promised'));
    },
  ),
  Given(
    '{condition}',
    { about: 'Skips the scenario where that is not so.', phrases: { condition: CONDITION } },
    (scenario, condition: Condition) => {
      const answer = condition(scenario.subject, undefined);
      return skip(scenario, answer === true ? undefined : answer.no);
    },
  ),
];
