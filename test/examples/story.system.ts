import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { ROOT, stagecheck } from '../support/cli.ts';

const cwd = join(ROOT, 'examples/story');

test("the story page's features pass", async () => {
  const { code, output } = await stagecheck(['test'], { cwd });
  assert.equal(code, 0, output);
  assert.doesNotMatch(output, /skipped/);
});
