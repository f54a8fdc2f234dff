// For each law that a stage in Node breaks, the first such stage, and sound ones that keep those laws.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { lawsFor } from '../../src/laws/catalogue.ts';
import { proveFaulty, proveSound } from './prove.ts';
import { FAULTY, firstOfEach, SOUND } from './zoo.ts';

test('at least two stages break each law and no other', () => {
  // `fits` runs no stage. It has tests of its own, as have the laws of flow, jobs and windows.
  const unproved = lawsFor({ stages: [] })
    .map(({ name }) => name)
    .filter((law) => law !== 'fits')
    .filter((law) => FAULTY.filter(({ laws }) => laws.join() === law).length < 2);
  assert.deepEqual(unproved, []);
});

proveFaulty(
  firstOfEach(
    FAULTY.filter(({ needs, laws }) => needs.length === 0 && laws.length === 1),
    ({ laws }) => laws[0],
  ),
);
proveSound(SOUND.filter(({ name }) => ['node/orders/strict', 'node/geo/backs-off+caches'].includes(name)));
