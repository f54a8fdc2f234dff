import { setTimeout as sleep } from 'node:timers/promises';
import type { Pool, PoolClient, QueryArrayResult } from 'pg';
import { SetupError } from '../../contract/files/setup-error.ts';
import { type Address, authority, hostAndPort } from '../../io/transports/address.ts';
import { loadClient } from '../../io/transports/client.ts';
import { causesOf } from '../../io/transports/error-causes.ts';
import { withoutSecrets } from '../../io/transports/secrets.ts';
import { SqlError } from './database.ts';

const CONNECT_MS = 30_000;
const STARTING_UP = '57P03';
const KINDS: Record<string, SqlError['kind']> = { '42P01': 'no-table', '55P03': 'locked' };

/** Gives every value as the server's own text, which has all its digits. */
const AS_TEXT = { getTypeParser: () => (text: string) => text };

export function postgresUrl({ options: { dbname = 'postgres', ...options }, ...address }: Address): string {
  const query = Object.entries(options).map((option) => option.map(encodeURIComponent).join('='));
  const url = `postgresql://${authority({ ...address, options })}/${encodeURIComponent(dbname)}`;
  return query.length > 0 ? `${url}?${query.join('&')}` : url;
}

/** Our own connection to one database. It runs one statement at a time, and does not keep this process alive. */
export class PostgresClient {
  private constructor(
    private readonly pool: Pool,
    private readonly address: Address,
  ) {}

  /** `settings` are for the session, as in `-c TimeZone=UTC`. */
  static async to(address: Address, settings?: string): Promise<PostgresClient> {
    const { default: pg } = await loadClient(['pg'], () => import('pg'));
    const pool = new pg.Pool({
      // So that "sslmode" means to us what it means to other clients.
      connectionString: postgresUrl({ ...address, options: { ...address.options, uselibpqcompat: 'true' } }),
      options: settings,
      types: AS_TEXT,
      max: 1,
      connectionTimeoutMillis: CONNECT_MS,
      idleTimeoutMillis: 0,
      allowExitOnIdle: true,
    });
    // The pool replaces a connection that breaks, and a statement that was under way fails by itself.
    pool.on('error', () => {}).on('connect', (connection) => connection.on('error', () => {}));
    return new PostgresClient(pool, address);
  }

  async query(text: string, values?: unknown[]): Promise<QueryArrayResult<string[]>> {
    const connection = await this.connect();
    try {
      return await connection.query({ text, values, rowMode: 'array' });
    } catch (error) {
      const { severity, code = '', message, hint, position } = error as Record<string, string | undefined>;
      if (severity !== 'ERROR') throw this.unreachable(error);
      const offset = position === undefined ? undefined : Number(position) - 1;
      const isAtEnd = offset !== undefined && offset >= [...text].length;
      throw new SqlError(
        `${message}${hint ? `. ${hint}` : ''}`,
        isAtEnd ? 'unfinished' : KINDS[code],
        offset,
      );
    } finally {
      connection.release();
    }
  }

  close(): Promise<void> {
    return this.pool.end();
  }

  private async connect(deadline = performance.now() + CONNECT_MS): Promise<PoolClient> {
    try {
      return await this.pool.connect();
    } catch (error) {
      const isStarting = (error as { code?: string }).code === STARTING_UP && performance.now() < deadline;
      if (!isStarting) throw this.unreachable(error);
      await sleep(50);
      return this.connect(deadline);
    }
  }

  private unreachable(error: unknown): SetupError {
    return new SetupError(
      `cannot use Postgres at ${hostAndPort(this.address)}: ${withoutSecrets(causesOf(error))}`,
      'Check that it is up. In STAGECHECK_POSTGRES_URL, check the user, the password and the database.',
    );
  }
}
