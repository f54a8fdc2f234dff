import assert from 'node:assert/strict';
import { test } from 'node:test';
import { PostgresClient, postgresUrl } from '../../src/rig/databases/postgres-client.ts';
import { findPostgres } from '../../src/rig/databases/postgres-server.ts';
import { stopResources } from '../../src/rig/resources/live-resource.ts';
import { report, stagecheck } from '../support/cli.ts';
import { faulty, ledgerProject, NEEDS_POSTGRES, SINK } from './projects.ts';

const POPS = {
  ...SINK,
  input: 'redis-list',
  env: { ...SINK.env, REDIS: '${input.url}', QUEUE: '${input.name}' },
};

test(
  "sinks are judged on a server of the user's, which is left as it was",
  NEEDS_POSTGRES,
  async (context) => {
    const server = await findPostgres();
    const admin = await PostgresClient.to(server);
    context.after(() => admin.close().then(stopResources));
    await admin.query('create database stagecheck_not_ours');
    const databases = async () => (await admin.query('select datname from pg_database order by 1')).rows;
    const before = await databases();
    const env = { STAGECHECK_POSTGRES_URL: postgresUrl(server).replace('postgresql:', 'postgres:') };
    const check = (stage, law, files) =>
      report(['check', '--law', law], { cwd: ledgerProject({ sink: stage }, files), env });

    for (const law of ['at-least-once', 'deduplicates'])
      await context.test(`an upsert keeps ${law}`, async () => {
        assert.equal((await check(SINK, law)).law(law).status, 'held');
      });

    const NO_KEY = { 'schema.sql': 'create table ledger (seq serial, ref text, cents bigint)' };
    for (const [name, stage, law, summary, files] of [
      ['an insert with no key', faulty('remembers in memory'), 'at-least-once', /left 2 rows, not 1/, NO_KEY],
      [
        'an insert that meets its key',
        faulty('remembers in memory'),
        'deduplicates',
        /written, the stage exited/,
      ],
      ['an update that adds up', faulty('adds up'), 'deduplicates', /changed a row/],
      [
        'a failure that is ignored',
        faulty('ignores failures'),
        'at-least-once',
        /Cut off from its database.* lost/,
      ],
      ['a pop before the write', POPS, 'at-least-once', /waited for its database.* lost/],
    ])
      await context.test(`${name} breaks ${law}`, async () => {
        const { broken, law: entryOf } = await check(stage, law, files);
        assert.deepEqual(broken, [law]);
        assert.match(JSON.stringify(entryOf(law)), summary);
      });

    await context.test('a schema or a query that fails gets its file and line', async () => {
      const run = (stage, files) =>
        stagecheck(['check', '--law', 'no-loss'], { cwd: ledgerProject({ sink: stage }, files), env });
      const schema = await run(SINK, {
        'schema.sql': 'create table a (x int);\ncreate table b (\n  y intt);',
      });
      assert.match(schema.output, /schema\.sql:3: the schema fails: type "intt" does not exist/);
      const query = await run({ ...SINK, output: { transport: 'query', sql: 'select ref from ledgr' } });
      assert.match(query.output, /stage\.yaml:\d+: the query fails: relation "ledgr" does not exist/);
      assert.deepEqual([schema.code, query.code], [2, 2]);
    });

    assert.deepEqual(await databases(), before);
  },
);

test("a job's rows are compared after a second run", async () => {
  const job = (verb, key) => [
    {
      ...SINK,
      run: 'python3 ../../job.py',
      input: 'file',
      database: { engine: 'sqlite' },
      output: { transport: 'query', sql: 'select ref, cents from ledger' },
      env: { DB: '${database.name}', IN: '${input.name}' },
    },
    `import json, os, sqlite3
with sqlite3.connect(os.environ["DB"]) as db:
    db.execute("create table if not exists ledger (ref text ${key}, cents integer)")
    db.executemany("${verb} into ledger values (:ref, :cents)", map(json.loads, open(os.environ["IN"], "rb")))`,
  ];
  const statusOf = async ([stage, code]) => {
    const cwd = ledgerProject({ job: stage }, { 'job.py': code });
    return (await report(['check', '--law', 'rerunnable'], { cwd })).law('rerunnable').status;
  };
  assert.equal(await statusOf(job('replace', 'primary key')), 'held');
  assert.equal(await statusOf(job('insert', '')), 'broken');
});
