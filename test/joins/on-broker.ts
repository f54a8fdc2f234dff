import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { PYTHON, project } from '../support/cli.ts';

/** A project whose one stage, "s", is a lookup on a broker. */
export function lookupOn(transport, contract, fault = '', files = {}) {
  const env = {
    URL: '${input.url}',
    BROKERS: '${input.host}:${input.port}',
    GROUP: '${input.group}',
    ORDERS: '${input.name}',
    CUSTOMERS: '${inputs.customers.name}',
    OUT: '${output.name}',
  };
  const wires = { input: transport, inputs: { customers: transport }, output: transport };
  return project({
    'contracts/s.contract.json': { stage: 's', ...contract },
    'stages/s/stage.json': {
      contract: 's',
      run: `exec ${PYTHON} join.py ${transport} ${fault}`,
      timeout: '20s',
      env,
      ...wires,
    },
    'stages/s/join.py': readFileSync(join(import.meta.dirname, 'broker_join.py')),
    ...files,
  });
}
