import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { SetupError } from '../../src/contract/files/setup-error.ts';
import { contractWith } from './written.ts';

const ROWS = { combine: { top: 3, of: '/value' }, pane: { start: '/start', item: '/item' } };

const BAD = [
  [{}, /is for aggregates/, { kind: 'map' }],
  [{ unit: undefined }, /needs its unit/],
  [{ time: undefined }, /need the time of each event/],
  [{ window: { tumbling: 60 } }, /"60" is not a length of time/],
  [{ window: { tumbling: '0s' } }, /cannot be 0/],
  [{ window: { tumbling: '500us' } }, /finer than the unit.*multiple of 1ms/s],
  [{ window: { hopping: '5m' } }, /this is no window/],
  [{ window: { session: '5m', offset: '1m' } }, /this is no window/],
  [{ window: { hopping: '1d', every: '1s' } }, /more than 10,000 windows/],
  [{ window: 'global' }, /ends only with the input/],
  [{ window: { session: '5m' } }, /add "start", and "end" or "last"/],
  [{ watermark: { delay: '1s', time: '/at' } }, /either "delay"/],
  [{ watermark: { message: { mark: 0 }, time: '/at' } }, /holds its "time"/],
  [{ watermark: {} }, /either "delay"/],
  [{ watermark: undefined, lateness: '1m' }, /no event is late/],
  [{ tooLate: 'store' }, /no error store/],
  [{ combine: { sum: '/value', max: '/value' } }, /this is no combine/],
  [{ combine: { top: 3 } }, /this is no combine/],
  [{ pane: { result: '/result' } }, /which window it is of/],
  [{ pane: { start: '/start' } }, /where the result is/],
  [{ pane: { start: '/start', result: '/result', score: '/n' } }, /"score" is for a top/],
  [{ pane: { key: ['/a', '/b'], start: '/start', result: '/result' } }, /differ in length/],
  [{ ...ROWS, triggers: { early: 1 } }, /cannot be told apart/],
];

describe('a bad "aggregate" is refused, with its line', () => {
  for (const [aggregate, telling, more] of BAD) {
    test(`${JSON.stringify(aggregate)} ${telling}`, () => {
      assert.throws(
        () => contractWith(aggregate, {}, more),
        (error) =>
          error instanceof SetupError && telling.test(error.message) && /\.json:\d+/.test(error.message),
      );
    });
  }
});
