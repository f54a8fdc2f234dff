import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { describeSpan, parseSpan } from '../../src/contract/aggregates/aggregation.ts';
import { spellingsOf } from '../../src/generate/events/time-spellings.ts';
import { readTime } from '../../src/judge/windows/event-time.ts';
import { seeded } from '../support/fuzz.ts';

const SECOND = 10n ** 9n;

test('times are read exactly', () => {
  for (const [value, unit, nanos] of [
    [1.5, 's', 1_500_000_000n],
    [-1, 'ms', -1_000_000n],
    ['1709161259999999999', 'ns', 1709161259999999999n],
    ['1970-01-01T02:00:01+02:00', 'date-time', SECOND],
    ['1969-12-31t23:59:59.000000001z', 'date-time', 1n - SECOND],
    ['1970-01-01 00:01', 'date-time', 60n * SECOND],
    ['1970-01-02', 'date-time', 86_400n * SECOND],
  ])
    assert.equal(readTime(value, unit), nanos, String(value));
});

test('what is no time is not read as one', () => {
  for (const value of [5, null, true, '', 'May 1, 2024', '2024-13-01T00:00:00Z'])
    assert.equal(readTime(value, 'date-time'), undefined, String(value));
});

test('every spelling of a time is read back as that time', () => {
  const steps = fc.constantFrom(1n, 10n ** 6n, SECOND, 86_400n * SECOND);
  const times = fc
    .tuple(fc.bigInt(-(4n * 10n ** 18n), 4n * 10n ** 18n), steps)
    .map(([time, step]) => time - (time % step));
  const units = fc.constantFrom('s', 'ms', 'us', 'ns', 'date-time');
  const property = fc.property(times, units, fc.constantFrom(0, -8, 2), (time, unit, zone) => {
    for (const spelling of spellingsOf(time, unit, zone))
      assert.equal(readTime(spelling, unit), time, String(spelling));
  });
  fc.assert(property, seeded(200));
});

test('lengths are told in their largest whole unit', () => {
  assert.deepEqual(
    ['1.5h', '120 s', '0', '24h'].map((text) => describeSpan(parseSpan(text))),
    ['90m', '2m', '0s', '1d'],
  );
  for (const text of ['5', '-1s', '1w', '0.5ns', '1constructor'])
    assert.equal(parseSpan(text), undefined, text);
});
