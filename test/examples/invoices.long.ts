import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { ROOT, report } from '../support/cli.ts';

const cwd = join(ROOT, 'examples/invoices');

test("the invoices' features pass", async () => {
  const { code, scenarios } = await report(['test'], { cwd });
  assert.deepEqual(
    scenarios.filter(({ status }) => status !== 'passed'),
    [],
  );
  assert.deepEqual([code, scenarios.length], [0, 7]);
});

test('the twin with a new key for each try is caught sending two emails', async () => {
  const { code, scenarios } = await report(
    ['test', '--stage', 'mail=mail-twice', '--name', 'no second email'],
    { cwd },
  );
  assert.deepEqual([code, scenarios.length], [1, 2]);
  for (const { reason } of scenarios) assert.match(reason, /Emails to zoe@example.com: 2, not 1/);
});
