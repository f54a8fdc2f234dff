import { createRequire } from 'node:module';
import { hostname, release } from 'node:os';
import type * as Testcontainers from 'testcontainers';
import { SetupError } from '../../contract/files/setup-error.ts';
import { loadClient } from '../../io/transports/client.ts';
import { isLocalhost } from '../services/address.ts';

export type Docker = Testcontainers.ContainerRuntimeClient['container']['dockerode'];
export type Container = ReturnType<Docker['getContainer']>;

export interface Engine {
  library: typeof Testcontainers;
  client: Testcontainers.ContainerRuntimeClient;
  docker: Docker;
  /** As Docker Desktop is. It shares this machine's files and forwards ports, but has a kernel of its own. */
  isInVirtualMachine: boolean;
  /** Its machine is not ours: it is remote, or it runs the container that this process is in. */
  isElsewhere: boolean;
}

const PING_MS = 5000;
const ANSWER_MS = 60_000;
let found: Promise<Engine> | undefined;

export function findEngine(): Promise<Engine> {
  found ??= connect();
  return found;
}

/** The client has no deadline of its own. */
export function inTime<T>(
  request: Promise<T>,
  ms = ANSWER_MS,
  problem = 'the engine did not answer',
): Promise<T> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(new Error(`${problem} in ${ms / 1000} s`)), ms);
    request.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}

/** What went wrong, without the client's wrapping. */
export function causeOf(error: unknown): string {
  const { message, code } = error as NodeJS.ErrnoException;
  return (message || String(code)).replace(/^\(HTTP code \d+\) .*? - /, '').trim();
}

async function connect(): Promise<Engine> {
  const library = await loadClient(['testcontainers'], () => import('testcontainers'));
  try {
    // Where DOCKER_HOST fails, testcontainers goes on to other engines, which the user did not ask for.
    if (process.env.DOCKER_HOST) await ping();
    const search = library.getContainerRuntimeClient().catch(async (error) => {
      // The error from testcontainers drops the cause, so connect directly to find it.
      await ping();
      throw error;
    });
    const client = await inTime(search, 2 * PING_MS);
    const docker = client.container.dockerode;
    const { OperatingSystem, KernelVersion } = await inTime(docker.info());
    const { host } = docker.modem as { host?: string };
    const isElsewhere = (Boolean(host) && !isLocalhost(host as string)) || (await containsUs(docker));
    // Under WSL, Docker Desktop has our kernel but not our network.
    const isInVirtualMachine = OperatingSystem === 'Docker Desktop' || KernelVersion !== release();
    return { library, client, docker, isInVirtualMachine, isElsewhere };
  } catch (error) {
    throw new SetupError(
      `no container engine answers${process.env.DOCKER_HOST ? ' at DOCKER_HOST' : ''}: ${causeOf(error)}`,
      'Start Docker, or set DOCKER_HOST to the address of an engine, which "docker context ls" shows.',
    );
  }
}

/** By default, a container with a network of its own has the start of its id as its host name. */
async function containsUs(docker: Docker): Promise<boolean> {
  const named = await inTime(docker.getContainer(hostname()).inspect()).catch(() => undefined);
  return named?.Config.Hostname === hostname() && named.HostConfig.NetworkMode !== 'host';
}

async function ping(): Promise<void> {
  const library = createRequire(import.meta.url).resolve('testcontainers');
  const Dockerode = createRequire(library)('dockerode') as new () => {
    info(options: { abortSignal: AbortSignal }): Promise<unknown>;
  };
  const abortSignal = AbortSignal.timeout(PING_MS);
  await new Dockerode().info({ abortSignal }).catch((error) => {
    throw abortSignal.aborted ? new Error(`it was silent for ${PING_MS / 1000} s`) : error;
  });
}
