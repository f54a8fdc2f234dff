import { randomBytes } from 'node:crypto';
import type { DatabaseSettings } from '../../contract/databases/settings.ts';
import { SetupError } from '../../contract/files/setup-error.ts';
import type { Address } from '../../io/transports/address.ts';
import { isSqlError } from './database.ts';
import { PostgresClient } from './postgres-client.ts';
import { findPostgres } from './postgres-server.ts';
import { applySchema } from './statements.ts';

const templates = new Map<string, Promise<PostgresTemplate>>();

/** A database that holds what a schema makes. Each run gets a copy, so the schema is run only once. */
export class PostgresTemplate {
  private readonly name = `stagecheck_${randomBytes(6).toString('hex')}`;
  /** The databases that we have made and not yet dropped. No other is ever touched. */
  private readonly made = new Set<string>();
  private copies = 0;
  /** The copy for the next run, made while this one goes on. */
  private spare?: Promise<string>;
  private strategy = '';
  private closed?: Promise<void>;

  private constructor(
    readonly server: Address & { isPrivate: boolean },
    private readonly admin: PostgresClient,
  ) {}

  static of(schema: DatabaseSettings['schema']): Promise<PostgresTemplate> {
    const key = schema?.file ?? '';
    const template = templates.get(key) ?? PostgresTemplate.make(schema);
    templates.set(key, template);
    return template;
  }

  private static async make(schema: DatabaseSettings['schema']): Promise<PostgresTemplate> {
    const server = await findPostgres();
    const template = new PostgresTemplate(server, await PostgresClient.to(server));
    try {
      const { rows } = await template.admin.query('show server_version_num');
      // Twice as quick as the default since version 15, but it forces checkpoints, which only our own server can afford.
      if (server.isPrivate && Number(rows[0]) >= 150_000) template.strategy = 'strategy file_copy';
      await template.create(template.name, "template0 encoding 'UTF8'");
      const client = await PostgresClient.to(template.addressOf(template.name));
      await applySchema(schema, (sql) => client.query(sql)).finally(() => client.close());
      return template;
    } catch (error) {
      await template.close().catch(() => {});
      throw error;
    }
  }

  addressOf(dbname: string): Address {
    return { ...this.server, options: { ...this.server.options, dbname } };
  }

  /** Gives the name of the new database. */
  copy(): Promise<string> {
    const copy = this.spare ?? this.makeCopy();
    this.spare = this.makeCopy();
    // A failure is for the run that takes it to report.
    this.spare.catch(() => {});
    return copy;
  }

  async drop(name: string): Promise<void> {
    if (!this.made.has(name)) return;
    await this.admin.query(`drop database if exists ${name} with (force)`);
    this.made.delete(name);
  }

  /** For the end of a command. The databases of a private server go with the server. */
  close(): Promise<void> {
    this.closed ??= (async () => {
      if (!this.server.isPrivate) for (const name of this.made) await this.drop(name);
    })().finally(() => this.admin.close());
    return this.closed;
  }

  private async makeCopy(): Promise<string> {
    const name = `${this.name}_${++this.copies}`;
    await this.create(name, `${this.name} ${this.strategy}`);
    return name;
  }

  private async create(name: string, template: string): Promise<void> {
    // Noted first, so that a signal in the meantime does not leave the database behind.
    this.made.add(name);
    await this.admin.query(`create database ${name} template ${template}`).catch((error) => {
      this.made.delete(name);
      if (!isSqlError(error)) throw error;
      const remedy = 'The user in STAGECHECK_POSTGRES_URL needs the right CREATEDB.';
      throw new SetupError(`Postgres would not make a database: ${error.message}`, remedy);
    });
  }
}
