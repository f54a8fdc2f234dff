import assert from 'node:assert/strict';
import { basename, dirname } from 'node:path';
import { describe, test } from 'node:test';
import { needs } from '../support/cli.ts';
import { check, checkTogether, findings, sizeOf } from './check.ts';
import type { Specimen } from './zoo.ts';

/** The laws that each contract gives no meaning, does not promise, or waives. Every other law must hold. */
const SKIPPED = {
  orders: 'retries streaming',
  'orders-waived': 'error-store retries ordered idempotent streaming',
  'errors-on-stdout': 'retries streaming',
  daemon: 'retries streaming',
  geo: 'idempotent streaming',
  'geo-token': 'ordered idempotent streaming',
  'geo-drop': 'ordered idempotent streaming',
  'geo-pass': 'ordered idempotent streaming',
  'geo-exit': 'ordered idempotent streaming',
  'geo-dead-letter': 'ordered idempotent streaming',
  curate: 'retries ordered idempotent streaming',
  envelope: 'reads retries ordered idempotent streaming',
  numbering: 'message-order reads retries ordered idempotent streaming',
  ledger: 'reads retries ordered idempotent streaming',
  measure: 'retries idempotent streaming',
  'measure-live': 'retries ordered idempotent',
  'order-lines': 'reads retries idempotent streaming',
  parcels: 'retries ordered idempotent streaming',
  unpack: 'passthrough reads retries ordered idempotent streaming',
  tidy: 'retries ordered streaming',
  alerts: 'reads retries idempotent streaming',
  'alerts-jq': 'reads retries idempotent streaming',
  bands: 'retries streaming',
  independent: 'reads error-store retries ordered idempotent streaming',
};

export function proveSound(specimens: Specimen[]) {
  describe('a sound stage', { concurrency: 2 }, () => {
    for (const specimen of specimens) {
      test(`${specimen.name} keeps each law that applies`, needs(...specimen.needs), async () => {
        const result = await check(specimen, 1);
        const notHeld = result.laws.filter(({ status }) => status !== 'held');
        const skipped = SKIPPED[basename(specimen.target).split('.')[0]].split(' ');
        assert.deepEqual(
          [result.code, notHeld.map(({ law, status }) => `${law} ${status}`)],
          [0, skipped.map((law) => `${law} skipped`)],
          findings(result),
        );
      });
    }
  });
}

export function proveFaulty(specimens: Specimen[]) {
  // Stages with the same contract, toolchain and laws share a check.
  const families = new Map<string, Specimen[]>();
  for (const specimen of specimens) {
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
}
