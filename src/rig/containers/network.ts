// How a container reaches servers that listen on this machine's 127.0.0.1 alone.
import { once } from 'node:events';
import { BlockList, createServer, type Server } from 'node:net';
import { SetupError } from '../../contract/files/setup-error.ts';
import { type Engine, inTime } from './engine.ts';
import { forward } from './forward.ts';
import { claimName, making } from './owned.ts';

/** A container's name for this machine. */
export const HOST_NAME = 'host.docker.internal';

interface Network {
  name: string;
  /** The address of the engine's machine on it. */
  gateway: string;
  holds(address: string): boolean;
}

let network: Promise<Network> | undefined;
/** By port. Runs that overlap share a broker, and so its forwarder. */
const forwarders = new Map<number, { server: Promise<Server | undefined>; users: number }>();

/** A bridge network for this process's containers, which the engine keeps apart from all others. */
export function ownNetwork({ docker }: Engine): Promise<Network> {
  network ??= making(async () => {
    const { name } = claimName('network');
    const made = await inTime(docker.createNetwork({ Name: name }));
    const ranges: { Subnet?: string; Gateway?: string }[] = (await inTime(made.inspect())).IPAM?.Config ?? [];
    const { Subnet = '', Gateway = '' } = ranges.find((range) => range.Subnet?.includes('.')) ?? {};
    const [first = '', bits] = Subnet.split('/');
    const subnet = new BlockList();
    subnet.addSubnet(first, Number(bits));
    return { name, gateway: Gateway, holds: (address: string) => subnet.check(address) };
  });
  return network;
}

/**
 * Makes these loopback ports answer at `HOST_NAME`, until `close`. An engine in a virtual machine does that itself. On
 * Linux we listen at the gateway of our network, and admit only its containers.
 */
export async function openToContainers(
  engine: Engine,
  ports: readonly number[],
): Promise<{ extraHosts: string[]; close(): void }> {
  if (engine.isInVirtualMachine) return { extraHosts: [], close() {} };
  const own = await ownNetwork(engine);
  if (!(await isOurAddress(own.gateway))) throw outOfReach();
  await Promise.all(ports.map((port) => useForwarder(own, port)));
  return { extraHosts: [`${HOST_NAME}:${own.gateway}`], close: () => ports.forEach(releaseForwarder) };
}

/** A rootless engine has its networks in another namespace. A bridge with no container yet is in no list of interfaces. */
async function isOurAddress(host: string): Promise<boolean> {
  const server = createServer((client) => client.destroy()).listen(0, host);
  try {
    await once(server, 'listening');
    return true;
  } catch {
    return false;
  } finally {
    server.close();
  }
}

function useForwarder(own: Network, port: number): Promise<unknown> {
  const forwarder = forwarders.get(port) ?? { server: listenAtGateway(own, port), users: 0 };
  forwarders.set(port, forwarder);
  forwarder.users++;
  return forwarder.server;
}

function releaseForwarder(port: number): void {
  const forwarder = forwarders.get(port);
  if (!forwarder || --forwarder.users > 0) return;
  forwarders.delete(port);
  void forwarder.server.then((server) => server?.close());
}

function listenAtGateway({ gateway, holds }: Network, port: number): Promise<Server | undefined> {
  return forward({ host: gateway, port }, port, holds).catch((error: NodeJS.ErrnoException) => {
    // A server of the user's own listens on every interface, and needs no help.
    if (error.code === 'EADDRINUSE') return undefined;
    throw error;
  });
}

export function outOfReach(): SetupError {
  return new SetupError(
    "the engine's containers cannot reach this machine's servers and files",
    'Use Docker Desktop, or an engine on this machine that is not rootless. If stagecheck is itself in a container, run the engine in that container.',
  );
}
