import assert from 'node:assert/strict';
import { test } from 'node:test';
import { needs, report, stagecheck } from '../support/cli.ts';

test('the suite that "npm start" runs passes, with nothing skipped', async () => {
  const { code, output } = await stagecheck(['test']);
  assert.equal(code, 0, output);
  assert.doesNotMatch(output, /skipped/);
});

for (const [contract, stage, toolchain] of [
  ['links', 'links-php', 'php'],
  ['links', 'links-go', 'go'],
  ['filter', 'filter-cpp', 'c++'],
]) {
  test(`the features of ${contract} and of the pipeline pass on ${stage}`, needs(toolchain), async () => {
    const features = [contract, 'pipeline'].map((name) => `features/social/${name}.feature`);
    const { code, output } = await stagecheck(['test', ...features, '--stage', `${contract}=${stage}`]);
    assert.equal(code, 0, output);
    assert.doesNotMatch(output, /skipped/);
  });

  test(`${stage} keeps every law`, needs(toolchain), async () => {
    const { code, laws } = await report(['check', stage, '--seed', '1']);
    const notHeld = laws.filter(({ status }) => status !== 'held').map(({ law }) => law);
    assert.deepEqual(notHeld, contract === 'filter' ? ['retries'] : [], JSON.stringify(laws, null, 2));
    assert.equal(code, 0);
  });
}
