// Contracts and histories that are written out, with no process.
import { join } from 'node:path';
import { loadContract } from '../../src/contract/load-contract.ts';
import { messageFromValue } from '../../src/core/message.ts';
import { project } from '../support/cli.ts';

export const INPUT = {
  type: 'object',
  required: ['key', 'at', 'value'],
  properties: { key: { type: 'string' }, at: { type: 'integer' }, value: { type: 'number' } },
};

/** Sums in windows of 10 ms, but for what is given. `fields` replace those of the input schema. */
export function contractWith(aggregate = {}, fields = {}, more = {}) {
  const properties = { ...INPUT.properties, ...fields };
  const contract = {
    stage: 's',
    kind: 'aggregate',
    input: { ...INPUT, properties, required: Object.keys(properties) },
    output: { type: 'object' },
    aggregate: {
      key: '/key',
      time: '/at',
      unit: 'ms',
      window: { tumbling: '10ms' },
      watermark: { message: { watermark: 0 }, time: '/watermark' },
      combine: { sum: '/value' },
      pane: { start: '/start', result: '/result' },
      ...aggregate,
    },
    ...more,
  };
  return loadContract(join(project({ 's.contract.json': contract }), 's.contract.json'));
}

export const sent = (value) => ({ type: 'sent', stage: 0, message: messageFromValue(value) });
export const received = (value) => ({ ...sent(value), type: 'received' });
export const event = (at, value = 1, key = 'a') => sent({ key, at, value });
export const mark = (watermark) => sent({ watermark });
export const pane = (start, result, more = {}) => received({ key: 'a', start, result, ...more });
export const historyOf = (events) => ({ events, log: [], caveats: [] });
