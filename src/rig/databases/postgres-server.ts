// Finds a Postgres server as a broker is found: at an address, as a local program, or in a container.

import { randomBytes } from 'node:crypto';
import { chownSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { globSync } from 'tinyglobby';
import { type Address, parseAddress, variableFor } from '../../io/transports/address.ts';
import type { Broker, Reached } from '../../io/transports/broker.ts';
import { keepSecret } from '../../io/transports/secrets.ts';
import type { Workspace } from '../../plugins/workspace.ts';
import { onEarlyExit } from '../platform/exit-hooks.ts';
import { postGuard } from '../platform/guard.ts';
import { system } from '../platform/system/current.ts';
import { findBroker } from '../resources/private-broker.ts';

/** Where Debian, Red Hat and Homebrew keep each version's programs, off the PATH. Braces here would search the whole disk. */
const INSTALLED = [
  '/usr/lib/postgresql/*',
  '/usr/pgsql-*',
  '/opt/homebrew/opt/postgresql@*',
  '/usr/local/opt/postgresql@*',
];
const NOBODY = 65534;
/** The data need not outlive a crash, so nothing is synced. */
const SETTINGS = {
  fsync: 'off',
  synchronous_commit: 'off',
  full_page_writes: 'off',
  autovacuum: 'off',
  jit: 'off',
  shared_buffers: '32MB',
  dynamic_shared_memory_type: 'mmap',
  max_connections: 300,
  timezone: 'UTC',
};

/** The folder of the server's data. There is one private server in a process. */
let home: string | undefined;

const postgres: Broker = {
  name: 'postgres',
  scheme: 'postgresql',
  port: 5432,
  path: 'dbname',
  recipe: {
    get programs() {
      const patterns = INSTALLED.map((folder) => `${folder}/bin/initdb`);
      const found = patterns.flatMap((each) => globSync(each.slice(1), { cwd: '/', absolute: true }));
      return ['initdb', ...found.sort((a, b) => b.localeCompare(a, 'en', { numeric: true }))];
    },
    start,
    // A server that is killed leaves its shared memory behind.
    async stop(initdb, { run }) {
      const command = [beside(initdb, 'pg_ctl'), 'stop', '--mode=immediate', '--no-wait', '--pgdata=data'];
      await run(command, { cwd: home, user: serverUser() });
    },
    image: 'postgres:17',
    async contain({ port }) {
      const { user, password } = newLogin();
      return {
        user,
        password,
        env: {
          POSTGRES_USER: user,
          POSTGRES_PASSWORD: password,
          POSTGRES_INITDB_ARGS: '--auth-host=md5',
          POSTGRES_HOST_AUTH_METHOD: 'md5',
        },
        command: ['postgres', ...argumentsFor('0.0.0.0', port)],
        // The image first runs a server that has no TCP port, and that one too says that it is ready.
        ready: /listening on IPv4.*ready to accept connections/s,
      };
    },
  },
};

export async function findPostgres(): Promise<Address & { isPrivate: boolean }> {
  const variable = variableFor(postgres, 'URL');
  // Postgres's own clients take both schemes.
  const given = process.env[variable]?.replace(/^postgres:/, 'postgresql:');
  const address = given ? parseAddress(given, postgres, variable) : await findBroker(postgres);
  const options = { ...(address.tls && { sslmode: 'require' }), ...address.options };
  return { ...address, options, isPrivate: !given };
}

async function start(initdb: string, { folder, port, run }: Workspace): Promise<Reached> {
  const [login, user] = [newLogin(), serverUser()];
  home = user === undefined ? folder : folderFor(user);
  writeFileSync(join(home, 'password'), login.password);
  if (user !== undefined) chownSync(join(home, 'password'), user, user);
  const locale = system.plainLocale;
  // SCRAM would cost each start of a stage several milliseconds.
  const access = [`--username=${login.user}`, '--pwfile=password', '--auth=md5'];
  const how = { cwd: home, user };
  await run([initdb, '--pgdata=data', '--no-sync', '--encoding=UTF8', `--locale=${locale}`, ...access], how);
  await run([beside(initdb, 'postgres'), '-D', 'data', '-k', '', ...argumentsFor('127.0.0.1', port)], {
    ...how,
    ready: /ready to accept connections/,
  });
  return login;
}

/** Postgres refuses to run as root. */
function serverUser(): number | undefined {
  return process.getuid?.() === 0 ? NOBODY : undefined;
}

/** Another user cannot enter our own temporary folder, and perhaps not TMPDIR either. */
function folderFor(user: number): string {
  const folder = mkdtempSync('/tmp/stagecheck-postgres-');
  chownSync(folder, user, user);
  const dismissGuard = postGuard(folder);
  onEarlyExit(() => {
    rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
    dismissGuard();
  });
  return folder;
}

function newLogin(): { user: string; password: string } {
  const password = randomBytes(16).toString('hex');
  keepSecret(password);
  return { user: 'postgres', password };
}

function argumentsFor(host: string, port: number): string[] {
  return Object.entries({ ...SETTINGS, listen_addresses: host, port }).flatMap(([name, value]) => [
    '-c',
    `${name}=${value}`,
  ]);
}

function beside(initdb: string, program: string): string {
  return join(dirname(realpathSync(initdb)), program);
}
