import { createRequire } from 'node:module';
import { hostname } from 'node:os';
import type * as Testcontainers from 'testcontainers';
import { SetupError } from '../../contract/files/setup-error.ts';
import { loadClient } from '../../io/transports/client.ts';

export type Docker = Testcontainers.ContainerRuntimeClient['container']['dockerode'];
export type Container = ReturnType<Docker['getContainer']>;

export interface Engine {
  library: typeof Testcontainers;
  client: Testcontainers.ContainerRuntimeClient;
  docker: Docker;
}

/** What an engine says of itself. */
export interface EngineInfo {
  Name?: string;
  OperatingSystem?: string;
  SecurityOptions?: string[] | null;
}

const PING_MS = 5000;
const ANSWER_MS = 60_000;
let found: Promise<Engine> | undefined;
let described: Promise<EngineInfo> | undefined;

export function findEngine(): Promise<Engine> {
  found ??= connect();
  return found;
}

/** The client has no deadline of its own. */
export function inTime<T>(request: Promise<T>, ms = ANSWER_MS): Promise<T> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(new Error(`the engine did not answer in ${ms / 1000} s`)), ms);
    request.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}

/** What went wrong, without the client's wrapping. */
export function causeOf(error: unknown): string {
  const { message, code } = error as NodeJS.ErrnoException;
  return (message || String(code)).replace(/^\(HTTP code \d+\) .*? - /, '').trim();
}

/**
 * The labels by which Ryuk removes what a killed process has left. It publishes a port on every interface, and
 * whoever reaches that can remove containers, so it runs only when asked for.
 */
export async function reaperLabels({ library, client }: Engine): Promise<Record<string, string>> {
  if (process.env.TESTCONTAINERS_RYUK_DISABLED !== 'false') return {};
  const { sessionId } = await inTime(library.getReaper(client)).catch((error) => {
    const remedy = 'Unset TESTCONTAINERS_RYUK_DISABLED: stagecheck removes its containers itself.';
    throw new SetupError(`testcontainers cannot start Ryuk: ${causeOf(error)}`, remedy);
  });
  return { [library.LABEL_TESTCONTAINERS_SESSION_ID]: sessionId };
}

/** Throws unless containers share our network and files, or the stage would be blamed. `what` needs them. */
export async function requireOurHost({ docker }: Engine, what: string): Promise<void> {
  if (process.env.STAGECHECK_SHARED_HOST === 'true') return;
  described ??= inTime(docker.info());
  const reason = whyApart(await described, hostname());
  if (reason === undefined) return;
  throw new SetupError(
    `${what} needs this machine's network and files, but the container engine ${reason}`,
    'Use an engine on this machine. If its containers do share both, set STAGECHECK_SHARED_HOST=true.',
  );
}

export function whyApart(info: EngineInfo, ourName: string): string | undefined {
  if (info.OperatingSystem === 'Docker Desktop') return 'is Docker Desktop, in a virtual machine';
  if (info.Name !== ourName) return `runs on "${info.Name}"`;
  const isRootless = info.SecurityOptions?.some((option) => option.includes('rootless'));
  return isRootless ? 'is rootless, and may have a network of its own' : undefined;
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
    return { library, client, docker: client.container.dockerode };
  } catch (error) {
    throw new SetupError(
      `no container engine answers${process.env.DOCKER_HOST ? ' at DOCKER_HOST' : ''}: ${causeOf(error)}`,
      'Start Docker, or set DOCKER_HOST to the address of an engine.',
    );
  }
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
