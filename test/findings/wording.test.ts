import assert from 'node:assert/strict';
import { test } from 'node:test';
import { describeDamage } from '../../src/judge/checks/damage.ts';
import { project, report } from '../support/cli.ts';
import { nodeStage, oneStage } from '../support/stages.ts';

test('a word that is read as a missing value is not called cut short', () => {
  const summaryOf = (before: string) => describeDamage({ path: [], before, after: '' }).summary;
  assert.deepEqual(['NA', 'Anna'].map(summaryOf), [
    'A word came out as a missing value.',
    'A string was cut short.',
  ]);
});

test('a message that comes out as two lines of text is not called a repeat', async () => {
  const files = oneStage({
    contract: { id: undefined, output: { type: 'string' }, writes: [''] },
    stage: { format: { output: 'text' } },
    code: nodeStage('out(m.text === "" ? `${m.id}\\nempty` : `${m.id} ok`)'),
  });
  const result = await report(['check', '--law', 'no-duplicates', '--seed', '1'], { cwd: project(files) });
  assert.equal(result.law('no-duplicates').counterexamples[0].summary, 'One message came out as 2 lines.');
});
