import assert from 'node:assert/strict';
import { dirname } from 'node:path';
import { describe, test } from 'node:test';
import { lawsFor } from '../../src/laws/catalogue.ts';
import { needs } from '../support/cli.ts';
import { check, checkTogether, findings, sizeOf } from './check.ts';
import { FAULTY, type Specimen } from './zoo.ts';

test('at least two stages break each law and no other', () => {
  // `fits` runs no stage. It has tests of its own, as have the laws of flow, jobs and windows.
  const unproved = lawsFor({ stages: [] })
    .map(({ name }) => name)
    .filter((law) => law !== 'fits')
    .filter((law) => FAULTY.filter(({ laws }) => laws.join() === law).length < 2);
  assert.deepEqual(unproved, []);
});

// With all laws, since what these write would upset those that compare runs.
for (const name of ['node/orders/banner', 'node/orders/flushes-twice']) {
  test(`${name} is blamed under its own law alone`, async () => {
    const specimen = FAULTY.find((each) => each.name === name);
    const result = await check(specimen, 1);
    const told = result.broken.filter((law) => result.law(law).counterexamples.some(({ sameAs }) => !sameAs));
    assert.deepEqual([told, result.errors], [specimen.laws, []], findings(result));
  });
}

/** Stages with the same contract, toolchain and laws share a check. */
const families = new Map<string, Specimen[]>();
for (const specimen of FAULTY) {
  const name = `${dirname(specimen.name)}, under ${specimen.laws.join(' and ')}`;
  families.set(name, [...(families.get(name) ?? []), specimen]);
}

// Three at a time, so that the wait for a stage that hangs or holds back is put to use.
describe('a faulty stage', { concurrency: 3 }, () => {
  for (const [name, family] of families) {
    const [{ laws, command }] = family;
    test(name, needs(...family.flatMap((each) => each.needs)), async (t) => {
      const results = command
        ? await checkTogether(family, 1, laws)
        : await Promise.all(family.map((pipeline) => check(pipeline, 1, laws)));
      for (const [index, result] of results.entries()) {
        const { name, most } = family[index];
        await t.test(`${name} breaks ${laws.join(' and ')}`, () => {
          assert.deepEqual(result.broken.toSorted(), laws.toSorted(), findings(result));
          assert.deepEqual([result.code, result.errors], [1, []]);
          for (const law of laws) assert.ok(sizeOf(result.law(law)) <= most, findings(result));
        });
      }
    });
  }
});
