import { existsSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { SetupError } from '../../contract/files/setup-error.ts';

/**
 * The oldest version of each client that the tests pass with. package.json takes any version as a peer, since npm would
 * otherwise refuse to install stagecheck beside a client that the project's stages may never need it to load.
 */
export const OLDEST_CLIENTS = {
  '@nats-io/jetstream': '3.0.0',
  '@nats-io/transport-node': '3.0.0',
  '@platformatic/kafka': '1.35.0',
  amqplib: '0.10.0',
  ioredis: '5.3.0',
  pg: '8.16.0',
  testcontainers: '10.28.0',
  zeromq: '6.1.2',
};

type ClientName = keyof typeof OLDEST_CLIENTS;

/** The last major versions that run on Node 20. Later ones fail in ways that name no cause, some only once in use. */
const LAST_FOR_NODE_20: Partial<Record<ClientName, number>> = {
  '@platformatic/kafka': 1,
  testcontainers: 11,
};

interface Manifest {
  version: string;
  engines?: { node?: string };
}

/** Clients are optional peers, so that those who test stdio stages install none. `load` imports these packages. */
export async function loadClient<T>(packages: readonly ClientName[], load: () => Promise<T>): Promise<T> {
  const install = `Run: npm install --save-dev ${packages.map((name) => `"${name}@>=${OLDEST_CLIENTS[name]}"`).join(' ')}`;
  const installed = packages.map((name) => {
    const manifest = manifestOf(name);
    if (!manifest) throw new SetupError(`${packages.join(' and ')} must be installed for this`, install);
    const { version, engines } = manifest;
    if (version.localeCompare(OLDEST_CLIENTS[name], 'en', { numeric: true }) < 0)
      throw new SetupError(
        `this needs ${name} ${OLDEST_CLIENTS[name]} or later, and ${version} is installed`,
        install,
      );
    const last = LAST_FOR_NODE_20[name];
    if (last && Number.parseInt(version, 10) > last && Number.parseInt(process.versions.node, 10) < 22)
      throw new SetupError(
        `${name} ${version} needs Node 22 or later, and this is ${process.versions.node}`,
        `Use a newer Node, or run: npm install --save-dev ${name}@${last}`,
      );
    return `${name} ${version}${engines?.node ? ` (for Node ${engines.node})` : ''}`;
  });
  return load().catch((error: Error) => {
    throw new SetupError(
      `Node ${process.versions.node} cannot load ${installed.join(' and ')}: ${error.message}`,
      'Install a version that runs on this Node, or use a newer Node.',
    );
  });
}

/** Not by `require`, since some clients do not export their package.json. */
function manifestOf(name: string): Manifest | undefined {
  const folders = createRequire(import.meta.url).resolve.paths(name) ?? [];
  const file = folders.map((folder) => join(folder, name, 'package.json')).find(existsSync);
  return file === undefined ? undefined : (JSON.parse(readFileSync(file, 'utf8')) as Manifest);
}
