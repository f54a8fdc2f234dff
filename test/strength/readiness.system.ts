import assert from 'node:assert/strict';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { inside, rows, spec } from '../specs/shop.ts';
import { project } from '../support/cli.ts';

const CONTRACT = `stage: stamp
input: { type: object, required: [id], properties: { id: { type: integer } } }
id: /id
writes: [/seen]
examples: [orders.ndjson]
generate: examples
waive: { framing: sed, error-store: sed, reads: sed, message-order: sed, deterministic: sed }
`;

const feature = (subject) => `Feature: Stamping
  Scenario: An order is stamped
    Given the ${subject}
    When upstream sends:
      | id |
      | 1  |
    Then downstream receives messages with:
      | seen |
      | true |
`;

test('check reports a gap and passes, and docs withholds "ready" until a scenario closes it', async () => {
  const root = project({
    'contracts/stamp.contract.yaml': CONTRACT,
    'contracts/orders.ndjson': '{"id":1}\n{"id":2}\n',
    'contracts/line.pipeline.yaml': 'pipeline: line\nstages: [stamp]\n',
    'stages/stamp/stage.yaml': `contract: stamp\nrun: sed 's/}$/,"seen":true}/'\n`,
  });
  const readiness = async () => {
    const { stdout } = await inside(root, 'docs');
    return [rows(spec(root, 'contracts/stamp.md'), 'Can it ship?**')[0][0], stdout];
  };
  const guard = "rules: { seen: 'output.seen == true' }";
  const { code, stdout } = await inside(root, 'check', 'stamp');
  assert.equal(code, 0, stdout);
  assert.ok(stdout.includes('Unguarded by the contract: 1 of 1 field that stamp writes.'), stdout);
  assert.ok(stdout.includes(`\n  /seen  ${guard}\n`), stdout);
  const json = await inside(root, 'check', 'stamp', '--law', 'conforms', '--json');
  assert.deepEqual(JSON.parse(json.stdout).strength, [
    { stage: 'stamp', fields: 1, unguarded: [{ pointer: '/seen', missed: ['absent', 'off by one'], guard }] },
  ]);
  const [mark, explanation] = await readiness();
  assert.equal(mark, '? unproven (most of what it writes is unguarded)');
  assert.match(explanation, /Unproven: stamp\..*\n {2}\/seen/);

  for (const subject of ['"stamp" stage', '"line" pipeline']) {
    project({ 'features/stamp.feature': feature(subject) }, root);
    await inside(root, 'test');
    assert.match((await readiness())[0], /^✓ ready/, subject);
  }

  // Results that were saved without strength still open, and keep their verdict.
  const folder = join(root, 'reports/runs/results');
  for (const file of readdirSync(folder).map((name) => join(folder, name))) {
    const saved = JSON.parse(readFileSync(file, 'utf8'));
    writeFileSync(
      file,
      JSON.stringify(saved, (key, value) => (key === 'strength' ? undefined : value)),
    );
  }
  assert.match((await readiness())[0], /^✓ ready/);
});
