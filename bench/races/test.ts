import { STAGECHECK } from '../measure.ts';
import { baseline, order, orderProject, withTotal } from '../orders.ts';

function suite(count: number) {
  const scenario = (index: number) => `
  Scenario: Order ${index}
    Given the "total" stage
    When upstream sends:
      """
      ${JSON.stringify(order(index))}
      """
    Then downstream receives:
      """
      ${JSON.stringify(withTotal(order(index)))}
      """
`;
  const feature = `Feature: Totals\n${Array.from({ length: count }, (_, index) => scenario(index)).join('')}`;
  const cwd = orderProject({
    'features/totals.feature': feature,
    'by-hand/steps.ts': baseline('cucumber-steps.ts'),
  });
  const command =
    'node --import tsx node_modules/@cucumber/cucumber/bin/cucumber.js --import by-hand/steps.ts';
  return {
    baseline: { name: 'Cucumber, tsx and ajv by hand', command, cwd },
    ours: { command: `${STAGECHECK} test`, cwd },
  };
}

export function* races() {
  yield { work: '`test`, one scenario, cold', ...suite(1), target: 1, rounds: 9 };
  yield { work: '`test`, 200 scenarios', ...suite(200), target: 6, rounds: 3 };
}
