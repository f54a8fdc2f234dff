import assert from 'node:assert/strict';
import { test } from 'node:test';
import { messageFromValue } from '../../src/core/message.ts';
import { Session } from '../../src/engine/session.ts';

/** A session whose runs hang in a hurry, and say what they were asked to do. */
function recording() {
  const asked = [];
  const run = async (script, patience) => {
    asked.push(`${script[0].do} ${patience}`);
    return { events: patience === 'short' ? [{ type: 'halted' }] : [] };
  };
  return {
    asked,
    session: new Session({ subject: { contract: { inputs: new Map(), joins: new Map() } }, run }),
  };
}

const messages = [messageFromValue({ id: 1 })];

test('a run that was given up on in a hurry is made again in full', async () => {
  const { asked, session } = recording();
  for (const isHurried of [true, true, false, false, true])
    await session.hurriedIf(isHurried, () => session.run(messages));
  assert.deepEqual(asked, ['send short', 'send full']);
});

test('scripts that do different things with the same messages are different runs', async () => {
  const { asked, session } = recording();
  for (const action of ['send', 'lose', 'send']) await session.recall([{ do: action, messages }]);
  assert.deepEqual(asked, ['send full', 'lose full']);
});
