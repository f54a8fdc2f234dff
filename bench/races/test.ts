import { STAGECHECK } from '../measure.ts';
import { baseline, orderProject, scenarios } from '../orders.ts';

function suite(count: number) {
  const cwd = orderProject({
    'features/totals.feature': scenarios(count),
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
