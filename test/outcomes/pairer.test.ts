import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { identityOf } from '../../src/judge/pairing/identity.ts';
import { Pairer } from '../../src/judge/pairing/pairer.ts';
import { contractOf, messageOf } from './written.ts';

const identity = identityOf(contractOf({ id: '/id', writes: ['/w'] }));

test('however ids repeat and answers interleave, each output finds its input, and nothing is held after', () => {
  const message = fc.record({ id: fc.nat(3), text: fc.nat(2) }, { noNullPrototype: true });
  fc.assert(
    fc.property(fc.array(fc.oneof(message, fc.nat()), { size: 'medium' }), (steps) => {
      const pairer = new Pairer(identity);
      const open = [];
      const answer = (choice) => {
        const [value] = open.splice(choice % open.length, 1);
        const sources = pairer.sourcesOf(messageOf({ w: 1, ...value }));
        assert.deepEqual([sources.areTwins, JSON.parse(sources.first.bytes)], [true, value]);
        pairer.forget(sources.first);
      };
      for (const step of steps) {
        if (typeof step === 'object') {
          open.push(step);
          pairer.sent({ bytes: messageOf(step).bytes });
        } else if (open.length > 0) answer(step);
      }
      while (open.length > 0) answer(0);
      assert.ok(pairer.isEmpty);
    }),
    { seed: 1, numRuns: 500 },
  );
});

test('a damaged output is tied by its id only if no other input has that id', () => {
  const pairer = new Pairer(identity);
  const damaged = messageOf({ id: 1 });
  pairer.sent({ bytes: messageOf({ id: 1, text: 'a' }).bytes });
  assert.equal(pairer.sourcesOf(damaged).areTwins, true);
  pairer.sent({ bytes: messageOf({ id: 1, text: 'b' }).bytes });
  assert.equal(pairer.sourcesOf(damaged).areTwins, false);
});
