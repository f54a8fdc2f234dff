import assert from 'node:assert/strict';
import { basename } from 'node:path';
import { describe, test } from 'node:test';
import { needs } from '../support/cli.ts';
import { check, findings } from './check.ts';
import { SOUND } from './zoo.ts';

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

describe('a sound stage', { concurrency: 2 }, () => {
  for (const specimen of SOUND) {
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
