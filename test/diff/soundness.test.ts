// For a soak: DIFF_RUNS=50000 DIFF_SEED=2 node --import tsx --test test/diff/soundness.test.ts
import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { accepts } from '../../src/contract/schema/validator.ts';
import { parseJson } from '../../src/core/json/parse.ts';
import { valuesIn } from '../../src/core/json/places.ts';
import { parsePointer, walk } from '../../src/core/json/pointer.ts';
import { fits } from '../../src/generate/values/fits.ts';
import { inclusionOf } from '../../src/tools/diff/schemas/inclusion.ts';
import { load, neighbours, schemas, VALUES } from './arbitraries.ts';

const numRuns = Number(process.env.DIFF_RUNS ?? 250);
const seed = Number(process.env.DIFF_SEED ?? 1);

function sendsAssumedField(value, assumptions) {
  return assumptions.some(({ pointer, words }) => {
    const place = parsePointer(pointer);
    if (!words.includes('wherever')) return valuesIn(value, [place]).length > 0;
    return [...walk(value)].some(([path]) => path.at(-1) === place.at(-1));
  });
}

function holdsFor(pairs, context) {
  const tally = { compatible: 0, breaking: 0, unknown: 0 };
  const property = fc.property(pairs, fc.boolean(), judge);
  function judge(pair, strict) {
    const [old, next] = pair.map(load);
    const { verdict, breaks, assumptions } = inclusionOf(old, next, { strict });
    tally[verdict]++;
    assert.equal(breaks.length > 0, verdict === 'breaking');
    for (const { witness } of breaks)
      assert.ok(accepts(old, parseJson(witness)) && !accepts(next, parseJson(witness)));
    if (strict) assert.deepEqual(assumptions, []);
    if (verdict !== 'compatible') return;
    // ajv lets [] past `contains` beside `prefixItems`, so the generator's own reading must agree with it.
    const refuted = VALUES.filter(
      (value) =>
        accepts(old, value) &&
        !accepts(next, value) &&
        fits(old, value) &&
        !fits(next, value) &&
        !sendsAssumedField(value, assumptions),
    );
    assert.deepEqual(refuted.slice(0, 1), [], `called compatible: ${JSON.stringify(pair)}`);
  }
  fc.assert(property, { seed, numRuns, includeErrorInReport: true });
  context.diagnostic(JSON.stringify(tally));
  assert.ok(
    tally.compatible > numRuns / 10 && tally.breaking > numRuns / 10,
    'both verdicts are put to the test',
  );
  assert.ok(tally.unknown < numRuns / 20, 'giving up is not how it stays right');
}

test('no value refutes a verdict on two unrelated schemas', (context) => {
  holdsFor(fc.tuple(schemas(2), schemas(2)), context);
});

test('no value refutes a verdict on a schema and a small change to it', (context) => {
  holdsFor(neighbours(3), context);
});
