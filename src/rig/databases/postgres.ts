import type { FieldDef } from 'pg';
import type { ColumnKind } from '../../contract/databases/columns.ts';
import type { DatabaseSettings } from '../../contract/databases/settings.ts';
import { SetupError } from '../../contract/files/setup-error.ts';
import { tryParseJson } from '../../core/json/parse.ts';
import type { Table } from '../../core/script/script.ts';
import type { Address } from '../../io/transports/address.ts';
import { cellText } from './cells.ts';
import { type Database, quoted, quotedTable, type Rows, selectFrom } from './database.ts';
import { PostgresClient, postgresUrl } from './postgres-client.ts';
import { PostgresTemplate } from './postgres-template.ts';
import { DatabaseRelay } from './relay.ts';

/** We give way to a stage's lock well before Postgres would look for a deadlock, and end the stage's transaction. */
const SESSION =
  '-c TimeZone=UTC -c lock_timeout=100 -c statement_timeout=20s -c bytea_output=hex -c extra_float_digits=3';

/** By the ids of the built-in types, which never change. */
const KINDS: [ColumnKind, number[]][] = [
  ['number', [20, 21, 23, 700, 701, 1700]],
  ['timestamp', [1114, 1184]],
  ['json', [114, 3802]],
  ['uuid', [2950]],
  ['padded', [1042]],
  ['bytes', [17]],
];

const RESTART_IDS = `
  select setval(seqrelid, seqstart, false) from pg_sequence join pg_depend on objid = seqrelid
  where refobjid in (select name::regclass from json_array_elements_text($1) name)`;

const tablesOfKinds = (kinds: string): string => `
  select case when pg_table_is_visible(c.oid) then relname else nspname || '.' || relname end
  from pg_class c join pg_namespace n on n.oid = relnamespace
  where relkind in (${kinds}) and relispopulated and nspname !~ '^(pg_|information_schema$)' order by 1`;

export async function openPostgres({ schema }: DatabaseSettings): Promise<Database> {
  const template = await PostgresTemplate.of(schema);
  // A certificate would not be for the relay's address.
  const needsTls = /^(require|verify)/.test(template.server.options.sslmode ?? '');
  const relay = needsTls ? undefined : new DatabaseRelay(template.server);
  return new Postgres(template, relay, await relay?.open());
}

class Postgres implements Database {
  private current?: { name: string; client: PostgresClient };
  private fills = 0;

  constructor(
    private readonly template: PostgresTemplate,
    readonly relay: DatabaseRelay | undefined,
    private readonly relayAddress: Pick<Address, 'host' | 'port'> | undefined,
  ) {}

  private get client(): PostgresClient {
    return this.current?.client as PostgresClient;
  }

  get isHeld(): boolean {
    return Boolean(this.relay?.isHeld);
  }

  hold(isHeld: boolean): void {
    if (isHeld && !this.relay)
      throw new SetupError(
        'the connection to Postgres cannot be held',
        'Use an address that does not require TLS.',
      );
    this.relay?.hold(isHeld);
  }

  variables(): Record<string, string | number> {
    const name = this.current?.name ?? '';
    const address = { ...this.template.addressOf(name), ...this.relayAddress };
    const { host, port, user = '', password = '' } = address;
    return { url: postgresUrl(address), name, host, port, user, password };
  }

  async renew(): Promise<void> {
    const { current: old, template } = this;
    this.current = undefined;
    this.relay?.clear();
    await old?.client.close();
    if (old) await template.drop(old.name);
    const name = await template.copy();
    this.current = { name, client: await PostgresClient.to(template.addressOf(name), SESSION) };
  }

  async version(): Promise<unknown> {
    return this.relay ? this.relay.answers + this.fills : performance.now();
  }

  async tables(): Promise<string[]> {
    return (await this.client.query(tablesOfKinds("'r', 'p', 'v', 'm'"))).rows.flat();
  }

  async select(sql: string): Promise<Rows> {
    const fields = await this.fieldsOf(sql);
    const aliases = fields.map((_, index) => `c${index}`);
    const asJson = aliases.map((alias) => `coalesce(to_json(${alias}), 'null')`);
    const { rows } = await this.client.query(`select ${asJson} from (${sql}\n) q (${aliases})`);
    return { columns: fields.map((field) => ({ name: field.name, kind: kindOf(field) })), cells: rows };
  }

  async parse(table: Table): Promise<Rows> {
    return this.select(await this.queryGiving(table));
  }

  async fill(table: Table): Promise<void> {
    const rows = await this.queryGiving(table);
    const name = quotedTable(table.name);
    const insert = `insert into ${name} (${table.columns.map(quoted)}) overriding system value ${rows}`;
    // Statements that are sent together are one transaction.
    await this.client.query(`delete from ${name}; ${insert}`);
    this.fills++;
    // Otherwise the stage's first row would be given an id that one of these has taken.
    for (const column of table.columns) {
      const serial = await this.client.query('select pg_get_serial_sequence($1, $2)', [name, column]);
      const advance = `select setval($1, max(${quoted(column)})) from ${name} where ${quoted(column)} > 0`;
      if (serial.rows[0]?.[0]) await this.client.query(advance, serial.rows[0]);
    }
  }

  async emptyAllBut(kept: string[]): Promise<void> {
    const stored = (await this.client.query(tablesOfKinds("'r', 'p'"))).rows.flat();
    const names = stored.filter((name) => !kept.includes(name)).map(quotedTable);
    if (names.length === 0) return;
    // One statement, so that foreign keys are checked last. "truncate" would wait for a stage that has only read.
    await this.client.query(`with ${names.map((name, at) => `d${at} as (delete from ${name})`)} select`);
    await this.client.query(RESTART_IDS, [JSON.stringify(names)]);
    this.fills++;
  }

  async close(): Promise<void> {
    this.relay?.close();
    await Promise.all([this.current?.client.close(), this.template.close()]);
  }

  private async fieldsOf(sql: string): Promise<FieldDef[]> {
    return (await this.client.query(`select * from (${sql}\n) q limit 0`)).fields;
  }

  /** Postgres itself reads each cell, as the type of its column but with no limit, so that no digit is rounded off. */
  private async queryGiving(table: Table): Promise<string> {
    const fields = await this.fieldsOf(selectFrom(table));
    const { rows: types } = await this.client.query('select format_type(id, -1) from unnest($1::oid[]) id', [
      fields.map(({ dataTypeID }) => dataTypeID),
    ]);
    const asJson = (cell: string, at: number): string => {
      const takesJson =
        kindOf(fields[at] as FieldDef) === 'json' || (types[at]?.[0]?.endsWith('[]') && cell[0] === '[');
      return takesJson && tryParseJson(cell) !== undefined ? cell : JSON.stringify(cellText(cell));
    };
    const records = table.rows.map(
      (row) => `{${row.map((cell, at) => `${JSON.stringify(table.columns[at])}:${asJson(cell, at)}`)}}`,
    );
    const definitions = table.columns.map((name, at) => `${quoted(name)} ${types[at]}`);
    const literal = `E'[${records.join().replace(/[\\']/g, '$&$&')}]'`;
    return `select * from json_to_recordset(${literal}) as r (${definitions})`;
  }
}

function kindOf({ dataTypeID }: FieldDef): ColumnKind {
  return KINDS.find(([, ids]) => ids.includes(dataTypeID))?.[0] ?? 'other';
}
