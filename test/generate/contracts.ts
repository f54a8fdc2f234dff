import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Contract } from '../../src/contract/contract.ts';
import { loadContract } from '../../src/contract/load-contract.ts';
import { loadSchemaValue } from '../../src/contract/schema/load.ts';
import type { SchemaNode } from '../../src/contract/schema/node.ts';
import { fromNative } from '../../src/core/json/native.ts';
import { stringifyJson } from '../../src/core/json/stringify.ts';

export function schemaOf(written: unknown): SchemaNode {
  return loadSchemaValue(fromNative(written), { file: join(tmpdir(), 'schema.json') });
}

export function contractOf(keys: object, examples: unknown[] = []): Contract {
  const folder = mkdtempSync(join(tmpdir(), 'stagecheck-generate-'));
  const text = (value: unknown): string => stringifyJson(fromNative(value));
  try {
    writeFileSync(join(folder, 'examples.ndjson'), examples.map(text).join('\n'));
    const named = examples.length > 0 ? { examples: ['examples.ndjson'] } : {};
    writeFileSync(join(folder, 'it.contract.json'), text({ stage: 'it', ...named, ...keys }));
    const contract = loadContract(join(folder, 'it.contract.json'));
    contract.examples();
    return contract;
  } finally {
    rmSync(folder, { recursive: true });
  }
}

export const ORDER = {
  type: 'object',
  required: ['id', 'status'],
  properties: {
    id: { type: 'integer', minimum: 1 },
    status: { enum: ['new', 'paid', 'sent'] },
    note: { type: ['string', 'null'] },
    total: { type: 'number', minimum: 0, maximum: 5000 },
    placed: { type: 'string', format: 'date-time' },
    lines: {
      type: 'array',
      maxItems: 5,
      items: {
        type: 'object',
        required: ['sku'],
        properties: { sku: { type: 'string', pattern: '^[A-Z]{2,6}$' } },
      },
    },
  },
};
