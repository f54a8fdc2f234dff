import { STAGECHECK } from '../measure.ts';
import { baseline, orderProject, scenarios, WITH_REUSE } from '../orders.ts';

function suite(count: number, files = {}) {
  const cwd = orderProject({
    ...files,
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
  yield { work: '`test`, 200 scenarios, a fresh process each', ...suite(200), target: 1.6, rounds: 1 };
  yield { work: '`test`, 200 scenarios, with `reuse`', ...suite(200, WITH_REUSE), target: 10, rounds: 1 };
}
