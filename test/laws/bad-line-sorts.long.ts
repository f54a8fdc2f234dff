import assert from 'node:assert/strict';
import { test } from 'node:test';
import { project, report } from '../support/cli.ts';
import { oneStage } from '../support/stages.ts';

test('a crash on bytes that are not UTF-8 is named, and hides no crash on an invalid message', async () => {
  const code = `
    import { buffer } from 'node:stream/consumers';
    const text = new TextDecoder('utf-8', { fatal: true }).decode(await buffer(process.stdin));
    for (const line of text.split('\\n')) {
      let m;
      try { m = JSON.parse(line) } catch { continue }
      if (m.id) console.log(line);
    }`;
  const cwd = project(oneStage({ code, contract: { errors: undefined } }));
  const result = await report(['check', '--law', 'error-store', '--seed', '1'], { cwd });
  assert.deepEqual(
    result
      .law('error-store')
      .counterexamples.map(({ summary }) => summary)
      .sort(),
    ['A line that is not UTF-8 stopped the stage.', 'A message that breaks "input" stopped the stage.'],
  );
});
