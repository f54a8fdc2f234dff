import assert from 'node:assert/strict';
import { symlinkSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { describe, test } from 'node:test';
import { findOnPath } from '../../src/rig/platform/programs.ts';
import { needs, project, ROOT, report } from '../support/cli.ts';

/** Runs a command in the example, with the `python3` that has its requirements. */
function inExample(...args) {
  const programs = project();
  symlinkSync(findOnPath('orders-python'), join(programs, 'python3'));
  const env = { PATH: programs + delimiter + process.env.PATH };
  return report([...args, '--seed', '1'], { cwd: join(ROOT, 'examples/orders'), env });
}

describe('the orders example', needs('orders-python', 'kafka-server-start', 'pg_createcluster'), () => {
  test('passes its feature', async () => {
    const { code, scenarios } = await inExample('test');
    assert.deepEqual([code, scenarios.map(({ status }) => status)], [0, ['passed', 'passed']]);
  });

  test('has stages that fit each other', async () => {
    const { code, law } = await inExample('check', 'orders', '--law', 'fits');
    assert.deepEqual([code, law('fits').status], [0, 'held']);
  });

  for (const [stage, twin, guard, fault] of [
    ['unwrap', 'unwrap-lossy', 'no-loss', /A tombstone went in, and did not come out/],
    ['attribute', 'attribute-inner', 'joins', /With no partner from .*checkouts.*nothing came out/],
    ['store', 'store-undeleting', 'deletes', /A tombstone did not delete the rows of its key/],
  ]) {
    test(`${stage} keeps every law`, async () => {
      const { code, laws, law } = await inExample('check', stage);
      assert.deepEqual(
        laws.filter(({ status }) => status !== 'held' && status !== 'skipped'),
        [],
      );
      assert.deepEqual([code, law(guard).status], [0, 'held']);
    });

    test(`${twin} breaks ${guard}`, async () => {
      const { code, broken, law } = await inExample('check', twin, '--law', guard);
      assert.deepEqual([code, broken], [1, [guard]]);
      assert.match(JSON.stringify(law(guard)), fault);
    });
  }
});
