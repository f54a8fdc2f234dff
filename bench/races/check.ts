import { STAGECHECK } from '../measure.ts';
import { baseline, CONTRACT, order, orderProject } from '../orders.ts';

// No other tool checks these laws, so the yardstick is the least that a Cucumber suite costs.
const ONE_SCENARIO = `Feature: One\n  Scenario: One\n    Given the "total" stage\n    When upstream sends:\n"""\n${JSON.stringify(order(1))}\n"""\n`;

function checking(files, exits = 0) {
  const cwd = orderProject({
    'features/one.feature': ONE_SCENARIO,
    'by-hand/steps.ts': baseline('cucumber-steps.ts'),
    ...files,
  });
  const command =
    'node --import tsx node_modules/@cucumber/cucumber/bin/cucumber.js --import by-hand/steps.ts';
  return {
    baseline: { name: 'one hand-written scenario', command, cwd },
    ours: { command: `${STAGECHECK} check total`, cwd, exits },
    rounds: 3,
  };
}

const ROUNDING = { 'contracts/total.contract.json': { ...CONTRACT, waive: {} } };
const SLOW = 'sleep 3; node total.js';

function checkingSlowStage(files, exits = 0) {
  const { ours } = checking({ ...files, 'stages/total/stage.json': { contract: 'total', run: SLOW } }, exits);
  const start = { name: 'one start', command: `cd stages/total; ${SLOW} </dev/null`, cwd: ours.cwd };
  return { baseline: start, ours, rounds: 1 };
}

export function* races() {
  yield { work: '`check`, a sound stage', ...checking({}) };
  yield {
    work: '`check`, a stage that rounds integers, with shrinking',
    ...checking(ROUNDING, 1),
  };
  yield { work: '`check`, a sound stage that takes 3 s to start', ...checkingSlowStage({}) };
  yield { work: '`check`, the same stage when it rounds integers', ...checkingSlowStage(ROUNDING, 1) };
  const examples = Array.from({ length: 10_000 }, (_, index) => JSON.stringify(order(index, 6))).join('\n');
  const files = {
    'contracts/total.contract.json': { ...CONTRACT, examples: ['orders.ndjson'] },
    'contracts/orders.ndjson': examples,
  };
  yield { work: '`check`, a sound stage, 10,000 examples of 1 KB', ...checking(files) };
}
