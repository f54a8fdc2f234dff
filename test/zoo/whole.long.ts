import assert from 'node:assert/strict';
import { test } from 'node:test';
import { check, findings } from './check.ts';
import { proveFaulty, proveSound } from './prove.ts';
import { FAULTY, SOUND } from './zoo.ts';

// With all laws, since what these write would upset those that compare runs.
for (const name of ['node/orders/banner', 'node/orders/flushes-twice']) {
  test(`${name} is blamed under its own law alone`, async () => {
    const specimen = FAULTY.find((each) => each.name === name);
    const result = await check(specimen, 1);
    const told = result.broken.filter((law) => result.law(law).counterexamples.some(({ sameAs }) => !sameAs));
    assert.deepEqual([told, result.errors], [specimen.laws, []], findings(result));
  });
}

proveFaulty(FAULTY);
proveSound(SOUND);
