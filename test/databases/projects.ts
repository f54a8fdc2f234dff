import { join } from 'node:path';
import { needs, project, ROOT } from '../support/cli.ts';

export const NEEDS_POSTGRES = needs('pg_createcluster');

export const SINK = {
  contract: 'ledger',
  run: `node ${join(ROOT, 'test/databases/sink.mjs')}`,
  database: { engine: 'postgres', schema: '../../schema.sql' },
  output: { transport: 'query', sql: 'select ref, cents from ledger order by seq' },
  env: { DB: '${database.url}' },
};

export const faulty = (FAULT) => ({ ...SINK, env: { ...SINK.env, FAULT } });

/** A project with the contract `ledger`, and these stages of it. */
export function ledgerProject(stages, files = {}) {
  return project({
    'contracts/ledger.contract.yaml': {
      stage: 'ledger',
      input: {
        type: 'object',
        required: ['ref', 'cents'],
        properties: { ref: { type: 'string' }, cents: { type: 'integer', minimum: 100, maximum: 100_000 } },
      },
      id: '/ref',
      promises: ['at-least-once', 'deduplicates'],
    },
    'schema.sql': `create table ledger (seq bigserial, ref text primary key, cents bigint not null);
      create table kinds (id serial primary key, n numeric(30, 2), j jsonb, at timestamptz, ok boolean, raw bytea, t text, list int[]);`,
    ...Object.fromEntries(
      Object.entries(stages).map(([name, stage]) => [`stages/${name}/stage.yaml`, stage]),
    ),
    ...files,
  });
}
