import assert from 'node:assert/strict';
import { test } from 'node:test';
import { messageFromValue } from '../../src/core/message.ts';
import { eventsOf } from '../../src/core/script/history.ts';
import { sessionFor } from '../../src/tools/init/session-for.ts';

test("a draft's runs are reused, until a clause changes how they are read", async () => {
  const examples = [messageFromValue({ id: 1 })];
  const draft = {
    name: 's',
    implementation: { command: `sed 's/.*/{"message":&}/' >&2` },
    examples,
    preamble: [],
    input: { type: 'object' },
    clauses: { kind: 'filter' },
    doubts: [],
  };
  const first = await sessionFor(draft).run(examples);
  draft.clauses.writes = ['/total'];
  assert.equal(await sessionFor(draft).run(examples), first);
  draft.clauses.errors = { original: '/message' };
  const stored = [first, await sessionFor(draft).run(examples)].map((run) => eventsOf(run, 'stored').length);
  assert.deepEqual(stored, [0, 1]);
});
