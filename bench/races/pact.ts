import { execSync } from 'node:child_process';
import { project } from '../../test/support/cli.ts';
import { STAGECHECK } from '../measure.ts';
import { baseline, order, orderProject, scenarios, WITH_REUSE, withTotal } from '../orders.ts';

const FROM_FILES = `Feature: Totals
  Scenario: Orders
    Given the "total" stage
    When upstream sends the messages in "orders.ndjson"
    Then downstream receives the messages in "totals.ndjson"
`;

export function* races() {
  // pact-js is large, and only this race needs it.
  const theirs = project({
    'package.json': { type: 'module' },
    'pact.js': baseline('pact.js'),
    'total.js': baseline('total.js'),
  });
  execSync('npm install --silent @pact-foundation/pact@16', { cwd: theirs });
  const racing = (count: number, feature: string) => {
    const orders = Array.from({ length: count }, (_, index) => order(index));
    const ndjson = (values) => values.map((value) => JSON.stringify(value)).join('\n');
    const messages = orders.map((each) => ({
      description: each.id,
      contents: withTotal(each),
      metadata: { contentType: 'application/json' },
    }));
    const pact = {
      consumer: { name: 'billing' },
      provider: { name: 'total' },
      messages,
      metadata: { pactSpecification: { version: '3.0.0' } },
    };
    project({ 'pact.json': pact, 'orders.ndjson': ndjson(orders) }, theirs);
    const cwd = orderProject({
      ...WITH_REUSE,
      'features/a.feature': feature,
      'orders.ndjson': ndjson(orders),
      'totals.ndjson': ndjson(orders.map(withTotal)),
    });
    return {
      baseline: { name: 'pact-js 16', command: 'PACT_DO_NOT_TRACK=true node pact.js', cwd: theirs },
      ours: { command: `${STAGECHECK} test`, cwd },
    };
  };
  yield {
    work: '`test`, 200 messages, a scenario each, with `reuse`',
    ...racing(200, scenarios(200)),
    target: 2,
  };
  yield { work: '`test`, 2,000 messages from a file', ...racing(2000, FROM_FILES), target: 40, rounds: 1 };
}
