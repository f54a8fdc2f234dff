import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import fc from 'fast-check';
import { loadContract } from '../../src/contract/load-contract.ts';
import { InFlight } from '../../src/tools/load/in-flight.ts';
import { feedOf } from '../../src/tools/load/load-messages.ts';
import { project } from '../support/cli.ts';

const bytes = (value) => Buffer.from(JSON.stringify(value));
const contractOf = (keys) =>
  loadContract(
    join(project({ 'c.json': { stage: 's', input: { type: 'object' }, writes: ['/w'], ...keys } }), 'c.json'),
  );

/** `ties` holds, for each output, the position of the input that it was tied to. */
function play(contract, inputs, outputs) {
  const [ties, settled] = [[], []];
  const ledger = new InFlight(contract, true, {
    answered: (_, at) => ties.push(at),
    settled: (at) => settled.push(at),
  });
  for (const [at, input] of inputs.entries()) ledger.sent(bytes(input), at);
  for (const output of outputs) ledger.received(bytes(output));
  return { ledger, ties, settled };
}

const [a, b, c] = [1, 2, 3].map((id) => ({ id }));

test('outputs out of order are tied by id, or else by content', () => {
  for (const keys of [{ id: '/id' }, {}]) {
    const { ties, ledger } = play(contractOf(keys), [a, b, c], [{ w: 1, ...c }, a, b]);
    assert.deepEqual([ties, ledger.isCertain, ledger.owed], [[2, 0, 1], true, 0]);
  }
});

test('twins are told apart only by a promise of order that is kept', () => {
  const ordered = contractOf({ promises: ['ordered'] });
  assert.equal(play(contractOf({}), [a, a], [a, a]).ledger.isCertain, false);
  assert.equal(play(ordered, [a, a], [a, a]).ledger.isCertain, true);
  assert.equal(play(ordered, [a, a, b], [a, b, a]).ledger.isCertain, false);
});

test('a loss and a repeat do not cancel out', () => {
  const { ledger } = play(contractOf({ promises: ['ordered'] }), [a, b], [a, a]);
  assert.deepEqual([ledger.owed, String(ledger.stray)], [1, '{"id":1}']);
});

test('a filter owes what "keeps" says, and is finished with what it has passed over', () => {
  const contract = contractOf({ kind: 'filter', keeps: { properties: { id: { minimum: 2 } } } });
  const { ledger, settled } = play(contract, [a, b, c], [b]);
  assert.deepEqual([settled.toSorted(), ledger.owed], [[0, 1], 1]);
  assert.ok(play(contract, [a], [a]).ledger.stray);
});

test('where nothing in an output shows its source, nothing is guessed', () => {
  for (const keys of [{ kind: 'aggregate' }, { kind: 'expand', writes: [''] }]) {
    const { ledger, ties } = play(contractOf(keys), [a, b], [a]);
    assert.deepEqual([ties, ledger.isCertain, ledger.stray], [[undefined], false, undefined]);
  }
});

test('for any sound stage: no false alarm, and ties that are called certain are right', () => {
  const cases = ['map', 'filter', 'expand'].flatMap((kind) =>
    [{}, { id: '/id' }].flatMap((id) =>
      [[], ['ordered']].map((promises) => contractOf({ kind, promises, ...id })),
    ),
  );
  const message = fc.record({ id: fc.nat(5), text: fc.nat(1) }, { noNullPrototype: true });
  fc.assert(
    fc.property(
      fc.constantFrom(...cases),
      fc.array(message),
      fc.func(fc.nat(99)),
      (contract, inputs, random) => {
        const count = (input) =>
          ({ map: 1, filter: random(input) % 2, expand: random(input) % 3 })[contract.kind];
        const outputs = inputs.flatMap((input, at) =>
          Array.from({ length: count(input) }, () => ({ input, at })),
        );
        if (contract.promises.length === 0) outputs.sort((x, y) => random(x.at) - random(y.at));
        const { ledger, ties, settled } = play(
          contract,
          inputs,
          outputs.map(({ input }) => input),
        );
        ledger.close();
        assert.deepEqual(
          [ledger.stray, ledger.owed, ledger.open, settled.length],
          [undefined, 0, 0, inputs.length],
        );
        if (ledger.isCertain)
          assert.deepEqual(
            ties,
            outputs.map(({ at }) => at),
          );
      },
    ),
    { seed: 1, numRuns: 3000 },
  );
});

test('fresh ids fit the schema, or are not given', () => {
  const idAt = (schema, id) => {
    const contract = contractOf({ id: '/id', input: { properties: { id: schema } } });
    return JSON.parse(feedOf(contract, [bytes({ é: 1, id })], true).at(7)).id;
  };
  assert.equal(idAt({ type: 'integer' }, 5), 1_000_000_007);
  assert.equal(idAt({ type: 'string' }, 'é#'), 'é#000000007');
  assert.equal(
    idAt({ format: 'uuid' }, '123e4567-e89b-12d3-a456-426614174000'),
    '123e4567-e89b-12d3-a456-426000000007',
  );
  assert.equal(idAt({ maximum: 100 }, 5), 5);
});
