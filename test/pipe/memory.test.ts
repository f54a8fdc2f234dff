import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Program } from '../../src/tools/pipe/program.ts';

test('to tell records from logs, it remembers the last 8 MB of messages, and forgets older ones', async (t) => {
  const logged = t.mock.method(process.stderr, 'write', () => true);
  const records = [];
  const program = new Program(
    {
      command: ['sh', '-c', 'grep -v ^x >&2'],
      accepted: [0],
      contract: { errors: { original: [] } },
    },
    { output: () => {}, record: (bytes) => records.push(String(bytes)), tookInput: () => {} },
  );
  const megabytes = (count) => Array(count).fill(Buffer.alloc(2 ** 20, 'x'));
  // Nothing comes back before all is given, since nothing here awaits.
  for (const bodies of [['old'], megabytes(9), ['recent'], megabytes(8), ['new']])
    program.give(bodies.map((each) => Buffer.from(each)));
  program.end();
  assert.equal(await program.failure, undefined);
  assert.deepEqual(records, ['recent', 'new']);
  assert.equal(logged.mock.calls.map((call) => call.arguments[0]).join(''), 'old\n');
});
