import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { test } from 'node:test';
import { allowedOutputs } from '../../src/contract/allowed-outputs.ts';
import { asRow, isStorable } from '../../src/contract/databases/as-stored.ts';
import { inUtc } from '../../src/contract/databases/columns.ts';
import { loadContract } from '../../src/contract/load-contract.ts';
import { loadStage } from '../../src/contract/stage.ts';
import { subjectOf } from '../../src/contract/subject.ts';
import { parseJson } from '../../src/core/json/parse.ts';
import { stringifyJson } from '../../src/core/json/stringify.ts';
import { messageFromValue } from '../../src/core/message.ts';
import { withTombstones } from '../../src/generate/corpus/tombstones.ts';
import { hintOf } from '../../src/io/formats/hint.ts';
import { compareRows } from '../../src/rig/databases/cells.ts';
import { QueryOutlet } from '../../src/rig/databases/query-outlet.ts';
import { reorderRows, withdrawRows } from '../../src/rig/databases/revise-history.ts';
import { messageOfRow } from '../../src/rig/databases/row-messages.ts';
import { openSqlite } from '../../src/rig/databases/sqlite.ts';
import { soleStatement } from '../../src/rig/databases/statements.ts';
import { project, ROOT } from '../support/cli.ts';

async function sqliteWith(text) {
  const database = await openSqlite({ engine: 'sqlite', schema: { file: 'schema.sql', text } }, project());
  await database.renew();
  return database;
}

/** Runs SQL in another process, as a stage would. */
function execute(database, sql) {
  const code = 'new (require("libsql"))(process.argv[1]).exec(process.argv[2])';
  execFileSync(process.execPath, ['-e', code, database.variables().name, sql], { cwd: ROOT });
}

function stageWith(settings) {
  const folder = project({
    'a.contract.yaml': { stage: 'a', input: { properties: { ref: { type: 'string' } } } },
    'stage.yaml': `contract: a\nrun: cat\n${settings}\n`,
  });
  return loadStage(join(folder, 'stage.yaml'), () => loadContract(join(folder, 'a.contract.yaml')));
}

test('a schema that fails gets the line of its statement, past triggers, strings and comments', async () => {
  const schema = `\\restrict abc\n-- one; two\ncreate table a (x text default ';');
    create trigger t after insert on a begin select 1; select 2; end;\n/* ; */\ncreate table a (y);`;
  await assert.rejects(sqliteWith(schema), /schema\.sql:6: the schema fails: table a already exists/);
  assert.equal(soleStatement("select ';' -- all\n;\n"), "select ';'");
  assert.equal(soleStatement('select $a$;$a$; select 2'), undefined);
});

test('each run starts from what the schema made', async () => {
  const database = await sqliteWith("create table a (x); insert into a values ('seed')");
  await database.fill({ name: 'a', columns: ['x'], rows: [['7'], ['"7"']] });
  assert.deepEqual((await database.select('select x from a')).cells, [['7'], ['"7"']]);
  await database.renew();
  assert.deepEqual((await database.select('select x from a')).cells, [['"seed"']]);
});

test("a scenario's cells match what SQLite holds, to the last digit and byte", async () => {
  const database = await sqliteWith(`
    create table a (n bigint, d decimal(9,2), t text, j json, at datetime, ok boolean, raw blob);
    insert into a values (9223372036854775807, 12.5, 'a' || char(0) || 'b', '{"b":1,"a":2}', '2024-01-02 03:04:05.000', 1, x'00ff'),
      (null, null, '', null, null, 0, null)`);
  const columns = ['n', 'd', 't', 'j', 'at', 'ok', 'raw'];
  const full = [
    '9223372036854775807',
    '12.50',
    '"a\\u0000b"',
    '{"a": 2, "b": 1}',
    '2024-01-02T04:04:05+01:00',
    'true',
    '\\x00ff',
  ];
  const empty = ['', 'NULL', '""', 'null', '', 'false', ''];
  const missing = async (...rows) =>
    compareRows(await database.parse({ name: 'a', columns, rows }), await database.select('select * from a'))
      .missing.length;
  assert.equal(await missing(empty, full), 0);
  assert.equal(await missing(empty, empty), 1);
  const wrong = [
    '9223372036854775806',
    '12.51',
    'a',
    '{"a": 2}',
    '2024-01-02T03:04:05.000001Z',
    'false',
    '\\x00',
  ];
  for (const [at, cell] of wrong.entries()) assert.equal(await missing(full.with(at, cell)), 1, cell);
  assert.equal(await missing(empty.with(2, '')), 1);
});

for (const mode of ['wal', 'delete'])
  test(`a query follows the inserts, updates and deletes of another process, in the journal mode ${mode}`, async () => {
    const database = await sqliteWith("create table a (ref text); insert into a values ('seed')");
    const stage = stageWith(
      'database: { engine: sqlite }\noutput: { transport: query, sql: select ref from a order by ref }',
    );
    const history = { events: [] };
    const outlet = new QueryOutlet(database, stage.wiring.output.query, stage, 'output', {
      came: (bytes) => history.events.push({ type: 'received', stage: 0, message: { bytes } }),
      went: (rows) => withdrawRows(history, rows),
      settled: (rows) => reorderRows(history, rows),
      hasDoneWork: () => true,
      broke: assert.ifError,
    });
    const refs = () =>
      history.events.flatMap(({ message }) => (message ? JSON.parse(message.bytes).ref : []));
    await outlet.open();
    execute(database, `pragma journal_mode = ${mode}; insert into a values ('d'), ('c'), ('c'), ('e')`);
    await outlet.catchUp();
    assert.deepEqual(refs(), ['c', 'c', 'd', 'e']);
    execute(database, "update a set ref = 'a' where ref = 'd'; delete from a where ref = 'e'");
    await outlet.drain();
    assert.deepEqual(refs(), ['a', 'c', 'c']);
  });

test('the contract chooses what a column stands for', () => {
  const type = (...names) => ({ type: names });
  const hint = hintOf([
    {
      properties: {
        a: type('string'),
        b: type('boolean'),
        c: type('object'),
        d: type('string'),
        e: type('null'),
      },
    },
  ]);
  const kinds = {
    a: 'number',
    b: 'number',
    c: 'other',
    d: 'other',
    e: 'other',
    f: 'bytes',
    g: 'timestamp',
    h: 'number',
  };
  const columns = Object.entries(kinds).map(([name, kind]) => ({ name, kind }));
  const cells = [
    '12.50',
    '1',
    '"{\\"x\\":1}"',
    'null',
    'null',
    '"\\\\x00ff"',
    '"2024-01-02T03:04:05+00:00"',
    '9007199254740993',
  ];
  assert.equal(
    stringifyJson(messageOfRow(columns, cells, hint)),
    '{"a":"12.50","b":true,"c":{"x":1},"e":null,"f":"AP8=","g":"2024-01-02T03:04:05Z","h":9007199254740993}',
  );
  assert.deepEqual(messageOfRow([{ name: 'document', kind: 'json' }], ['{"a":"1"}'], hint), { a: '1' });
});

test('an input and a row are compared without what no table keeps', () => {
  const columns = [
    { name: 'at', kind: 'timestamp' },
    { name: 'note', kind: 'other' },
  ];
  const contract = { input: { properties: { kept: true } }, carries: [], query: { columns } };
  const sent = { at: '2024-01-02T04:04:05.250+01:00', note: null, kept: 1, unknown: 2 };
  assert.deepEqual(asRow(contract, 'input', sent), { at: '2024-01-02T03:04:05.25Z', kept: 1 });
  assert.equal(inUtc('2024-01-02 03:04:10'), '2024-01-02T03:04:10Z');
  assert.equal(inUtc('yesterday'), undefined);
});

test('no message is generated that the engine cannot store', () => {
  const storable = (json) =>
    ['postgres', 'sqlite'].filter((each) => isStorable({ databases: [each] }, parseJson(json)));
  assert.deepEqual(storable('{"a":9223372036854775807,"b":"2024-01-02T03:04:05.250000000Z"}'), [
    'postgres',
    'sqlite',
  ]);
  assert.deepEqual(storable('{"a":[9223372036854775808]}'), []);
  for (const json of ['"\\u0000"', '{"\\u0000":1}', '"2024-01-02T03:04:05.123456789Z"'])
    assert.deepEqual(storable(json), ['sqlite']);
});

test('a sink is sent tombstones only for keys that have no row, and owes nothing for them', () => {
  const query = { sql: 'select ref from a' };
  const contract = {
    ...subjectOf(stageWith('input: kafka')).contract,
    input: { type: ['object', 'null'] },
    query,
  };
  const sent = withTombstones(
    contract,
    ['a', 'b', 'c', 'd'].map((ref) => messageFromValue({ ref })),
  );
  assert.deepEqual(
    sent.map(({ value }) => value?.ref ?? null),
    ['a', 'b', null, 'd'],
  );
  assert.deepEqual(allowedOutputs(contract, sent[2]), [0, 0]);
});

test('a mistake in the stage file gets its line', () => {
  assert.throws(() => stageWith('output: { transport: query, sql: select 1 }'), /:3: there is no database/);
  assert.throws(() => stageWith('database: { engine: sqlite }\noutput: query'), /:4: a query needs "sql"/);
  assert.throws(
    () => stageWith('database: { engine: sqlite, schema: gone.sql }'),
    /:3: cannot read .*gone\.sql/,
  );
});
