// The work that the races share: a stage that adds a total to each order.
import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { project, ROOT } from '../test/support/cli.ts';

export const SCHEMA = {
  type: 'object',
  required: ['id', 'placed_at', 'customer', 'items'],
  properties: {
    id: { type: 'string' },
    placed_at: { type: 'string', format: 'date-time' },
    status: { enum: ['new', 'paid', 'shipped'] },
    customer: {
      type: 'object',
      required: ['email'],
      properties: { email: { type: 'string', format: 'email' }, name: { type: 'string' } },
    },
    items: {
      type: 'array',
      items: {
        type: 'object',
        required: ['sku', 'quantity', 'cents'],
        properties: {
          sku: { type: 'string', pattern: '^[A-Z]{2}-\\d+$' },
          quantity: { type: 'integer', minimum: 1, maximum: 1000 },
          cents: { type: 'integer', minimum: 0, maximum: 1000000 },
          url: { type: 'string', format: 'uri' },
          note: { type: 'string' },
        },
      },
    },
    total: { type: 'integer' },
  },
};

export const CONTRACT = {
  stage: 'total',
  input: 'order.schema.json',
  id: '/id',
  reads: ['/items'],
  writes: ['/total'],
  promises: ['ordered', 'streaming'],
  waive: { int64: 'ids are strings' },
};

/** Six items make about 1 KB. */
export function order(index: number, items = 2) {
  return {
    id: `order-${index}`,
    placed_at: new Date(1.7e12 + index * 61_001).toISOString(),
    status: ['new', 'paid', 'shipped'][index % 3],
    customer: {
      email: `customer${index % 977}@example.com`,
      name: `Zoë ${index % 977}`,
      since: 2001 + (index % 20),
    },
    items: Array.from({ length: items }, (_, at) => ({
      sku: `AB-${(index * 31 + at) % 100_000}`,
      quantity: 1 + ((index + at) % 5),
      cents: 99 + ((index * 7 + at * 131) % 9000),
      url: `https://shop.example/products/${(index * 31 + at) % 100_000}`,
      note: 'Leave with the neighbour if nobody is in',
    })),
  };
}

export function withTotal(value) {
  return { ...value, total: value.items.reduce((sum, item) => sum + item.quantity * item.cents, 0) };
}

export function scenarios(count: number) {
  const scenario = (index: number) => `
  Scenario: Order ${index}
    Given the "total" stage
    When upstream sends:
      """
      ${JSON.stringify(order(index))}
      """
    Then downstream receives:
      """
      ${JSON.stringify(withTotal(order(index)))}
      """
`;
  return `Feature: Totals\n${Array.from({ length: count }, (_, index) => scenario(index)).join('')}`;
}

export function baseline(name: string) {
  return readFileSync(join(import.meta.dirname, 'baselines', name));
}

export const WITH_REUSE = {
  'stages/total/stage.json': { contract: 'total', run: 'node total.js', reuse: true },
};

export function orderProject(files = {}) {
  const folder = project({
    'package.json': { type: 'module' },
    'contracts/order.schema.json': SCHEMA,
    'contracts/total.contract.json': CONTRACT,
    'stages/total/stage.json': { contract: 'total', run: 'node total.js' },
    'stages/total/total.js': baseline('total.js'),
    ...files,
  });
  symlinkSync(join(ROOT, 'node_modules'), join(folder, 'node_modules'));
  return folder;
}
