import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { runScenarios } from '../support/stages.ts';

/** A scenario's name starts with the status that it must have, and may end with text that its reason must hold. */
export function expecting(title, files, scenarios) {
  describe(title, () => {
    let run: ReturnType<typeof runScenarios>;
    for (const name of Object.keys(scenarios)) {
      test(name, async () => {
        run ??= runScenarios(files, scenarios);
        const { status, reason = '' } = (await run).named[name];
        const [, wanted, mention = ''] = /^(\w+):.*?(?: => (.*))?$/.exec(name);
        assert.equal(status, wanted, reason);
        assert.ok(reason.includes(mention), reason);
      });
    }
  });
}
