import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { ledgerProject, NEEDS_POSTGRES } from '../databases/projects.ts';
import { needs, ROOT, report } from '../support/cli.ts';

const SCHEMAS = {
  sqlite: 'create table ledger (seq integer primary key autoincrement, ref text, cents integer);',
  postgres: 'create table ledger (seq serial primary key, ref text, cents integer);',
};

/** Writes each message as a row, and that of "late" again after 300 ms. */
const SINK = `
import { appendFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { createInterface } from 'node:readline';
const require = createRequire(${JSON.stringify(join(ROOT, 'package.json'))});
appendFileSync('../../starts', '.');
const { URL, FILE } = process.env;
const sqlite = URL.startsWith('sqlite') && new (require('libsql'))(FILE);
const postgres = !sqlite && new (require('pg').Pool)({ connectionString: URL, allowExitOnIdle: true });
const run = (sql) => (sqlite ? sqlite.exec('pragma busy_timeout = 5000; ' + sql) : postgres.query(sql));
for await (const line of createInterface({ input: process.stdin })) {
  const { ref, cents } = JSON.parse(line);
  const insert = () => run("insert into ledger (ref, cents) values ('" + ref + "', " + cents + ')');
  await insert();
  if (ref === 'late') setTimeout(insert, 300);
}`;

const booked = (ref) => `Scenario: ${ref}
Given the "sink" stage
When upstream sends:
| ref    | cents |
| ${ref} | 100   |
Then the table "ledger" holds:
| seq | ref    |
| 1   | ${ref} |
`;

const FILLED = `Scenario: filled
Given the "sink" stage
And the table "ledger" holds:
| seq | ref | cents |
| 1   | old | 100   |
When upstream sends:
| ref | cents |
| a   | 100   |
Then downstream receives 1 message
And the table "ledger" holds:
| seq | ref |
| 1   | old |
| 2   | a   |
`;

async function run(engine, scenarios) {
  const sink = {
    contract: 'ledger',
    run: 'node sink.mjs',
    reuse: true,
    database: { engine, schema: '../../schema.sql' },
    output: { transport: 'query', sql: 'select ref, cents from ledger order by seq' },
    env: { URL: '${database.url}', FILE: '${database.name}' },
  };
  const cwd = ledgerProject(
    { sink },
    {
      'contracts/ledger.contract.yaml': { stage: 'ledger', input: { type: 'object' }, id: '/ref' },
      'schema.sql': SCHEMAS[engine],
      'stages/sink/sink.mjs': SINK,
      'features/a.feature': `Feature: Ledger\n${scenarios.join('\n')}`,
    },
  );
  const { scenarios: results, notes } = await report(['test'], { cwd });
  const failed = results.filter(({ status }) => status !== 'passed').map(({ name }) => name);
  return { failed, notes, starts: readFileSync(join(cwd, 'starts'), 'utf8').length };
}

for (const [engine, options] of [
  ['sqlite', needs()],
  ['postgres', NEEDS_POSTGRES],
] as const)
  test(
    `the tables of a reused ${engine} sink, and their ids, are reset between scenarios`,
    options,
    async () => {
      const result = await run(engine, [booked('a'), booked('a'), FILLED, booked('b')]);
      assert.deepEqual(result, { failed: [], notes: [], starts: 2 });
    },
  );

test('a row that comes late fails its own scenario', async () => {
  const { failed } = await run('sqlite', [booked('a'), booked('late'), booked('b')]);
  assert.deepEqual(failed, ['late']);
});
