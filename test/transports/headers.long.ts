// A stage whose messages are more than a body, with no shim, and its faulty twins.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { parse } from 'yaml';
import { exampleFiles } from '../docs/pages.ts';
import { needs, project, report } from '../support/cli.ts';
import { addressesOf, assertHeld } from './wired.ts';

/** `stage` is the stage file, which runs `program` and passes it `FAULT`. */
function checker(contract, program, stage, ...brokers) {
  return async (fault, ...laws) => {
    const cwd = project({
      'contracts/it.contract.json': { ...contract, stage: 'it' },
      'stages/it/stage.json': {
        contract: 'it',
        timeout: '30s',
        ...stage,
        env: { ...stage.env, FAULT: fault },
      },
      [`stages/it/${program}`]: readFileSync(join(import.meta.dirname, 'stages', program)),
    });
    const args = ['check', 'it', '--seed', '1', ...laws.flatMap((law) => ['--law', law])];
    return report(args, { cwd, env: await addressesOf(...brokers) });
  };
}

const SHIPPING = parse(exampleFiles('frameworks')['contracts/ship.contract.yaml'].replaceAll('ce-', 'ce_'));

describe('CloudEvents in binary mode on Kafka', needs('frameworks-python', 'kafka-server-start'), () => {
  const check = checker(
    { ...SHIPPING, key: '/id', outputKey: '/id', errors: { reason: { header: 'error' } } },
    'kafka_cloud_events.py',
    {
      run: 'frameworks-python kafka_cloud_events.py',
      input: 'kafka',
      output: 'kafka',
      errors: 'kafka',
      env: {
        BROKERS: '${input.host}:${input.port}',
        GROUP: '${input.group}',
        IN: '${input.name}',
        OUT: '${output.name}',
        DEAD: '${errors.name}',
      },
    },
    'kafka',
  );

  test('keeps its contract, and gives the reason of a dead letter in a header', async () => {
    const laws = ['conforms', 'no-loss', 'passthrough', 'error-store'];
    assertHeld(await check('', ...laws), ...laws);
  });

  test('is caught when an attribute is wrong', async () => {
    const { law } = await check('wrong-type', 'conforms');
    assert.match(law('conforms').reason, /headers do not fit their schema: "ce_type"/);
  });

  test('is caught when a dead letter loses its key', async () => {
    const { law } = await check('drops-key', 'error-store');
    assert.match(law('error-store').reason, /was stored without its key/);
  });
});
