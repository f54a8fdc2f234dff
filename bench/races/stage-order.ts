import { STAGECHECK } from '../measure.ts';
import { baseline, CONTRACT, order, orderProject } from '../orders.ts';

const NAMES = ['a', 'b', 'c', 'd', 'e', 'f'];
const SHARE = 10;

export function* races() {
  const stages = NAMES.flatMap((name) => [
    [`contracts/${name}.contract.json`, { ...CONTRACT, stage: name, writes: [`/${name}`] }],
    [`stages/${name}/stage.json`, { contract: name, run: 'node stage.js' }],
    [`stages/${name}/stage.js`, String(baseline('total.js')).replace('order.total', `order.${name}`)],
  ]);
  const cwd = orderProject({
    ...Object.fromEntries(stages),
    'contracts/six.pipeline.json': { pipeline: 'six', stages: NAMES, order: 'any' },
    'orders.ndjson': Array.from({ length: 100 }, (_, index) => `${JSON.stringify(order(index))}\n`).join(''),
    'every-order.js': baseline('every-order.js'),
    'features/a.feature': `Feature: Six
  Scenario: Any order
    Given the "six" pipeline
    When upstream sends the messages in "orders.ndjson"
    Then every order of the stages gives the same result
`,
  });
  yield {
    work: '`stage-order`, 6 Node stages, 100 messages',
    baseline: {
      name: `720 orders piped one by one (one in ${SHARE} run, and scaled)`,
      command: `node every-order.js ${SHARE} ${NAMES.join(' ')}`,
      cwd,
      scale: SHARE,
    },
    ours: { command: `${STAGECHECK} test`, cwd },
    target: 30,
    rounds: 1,
  };
}
