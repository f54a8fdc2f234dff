// In a container 127.0.0.1 is the container itself, so a stage there is told other addresses than its `setup` is.
import { SetupError } from '../../contract/files/setup-error.ts';
import type { Stage } from '../../contract/stage.ts';
import { BrokerRelay } from '../resources/broker-relay.ts';
import type { Variables } from '../resources/variables.ts';
import type { Port, Ports } from '../wires/ports.ts';
import { HOST_NAME } from './network.ts';

/** The ports by which a container and this machine reach each other. */
export interface Routes {
  /** On this machine's loopback, for the stage to connect to. */
  toHost: number[];
  /** For the stage to listen on. */
  toStage: number[];
}

export interface ContainerView {
  variables: Variables;
  /** Respells our loopback addresses in an environment. Gives no routes to a stage that needs none. */
  route(env: NodeJS.ProcessEnv, shell?: string): { env: NodeJS.ProcessEnv; routes?: Routes };
}

const LOOPBACK = /^(127\.0\.0\.1|localhost)$/;
const LOOPBACK_ADDRESS = /(?<![\w.-])(?:127\.0\.0\.1|localhost):(\d+)/g;
const HOST_ADDRESS = /host\.docker\.internal:(\d+)/g;
const ANY_HOST = '0.0.0.0';

export async function viewFromContainer(
  stage: Stage,
  variables: Variables,
  ports: Ports,
  atEnd: (cleanup: () => void) => void,
): Promise<ContainerView> {
  const wires = Object.entries(ports) as [string, Port][];
  const toStage = wires.filter(isListenedOn).map(([, { endpoint }]) => endpoint.port);
  const relays = await relayRedirectingBrokers(wires, atEnd);
  const ours = loopbackPortsIn(variables);
  const hostFor = (port: number): string => (toStage.includes(port) ? ANY_HOST : HOST_NAME);
  const portFor = (port: number): number => relays.get(port) ?? port;

  const seen = new Map(variables);
  const reachedPortVariables: string[] = [];
  for (const [name, host] of variables) {
    if (!name.endsWith('.host') || !LOOPBACK.test(host())) continue;
    const portName = name.replace(/host$/, 'port');
    const port = Number(variables.get(portName)?.());
    seen.set(name, () => hostFor(port));
    if (port) seen.set(portName, () => String(portFor(port)));
    if (port && !toStage.includes(port)) reachedPortVariables.push(portName);
  }
  const respelled = (text = ''): string =>
    text.replace(LOOPBACK_ADDRESS, (address, port) =>
      ours.has(Number(port)) ? `${hostFor(Number(port))}:${portFor(Number(port))}` : address,
    );
  for (const port of relays.values()) ours.add(port);

  return {
    variables: seen,
    route(given, shell = '') {
      const env = Object.fromEntries(Object.entries(given).map(([name, text]) => [name, respelled(text)]));
      const text = [shell, ...Object.values(env)].join('\n');
      if (!text.includes(HOST_NAME)) {
        refusePortWithoutHost(stage, reachedPortVariables);
        return { env, routes: toStage.length > 0 ? { toHost: [], toStage } : undefined };
      }
      const reached = [...ours].filter((port) => !toStage.includes(port)).map(portFor);
      const toHost = [...new Set([...reached, ...portsIn(text, HOST_ADDRESS)])];
      return { env, routes: { toHost, toStage } };
    },
  };
}

/** With no broker between them, the consumer listens unless the wire says otherwise. */
function isListenedOn([role, { traits, endpoint }]: [string, Port]): boolean {
  const stageIs = role.startsWith('input') ? 'consumer' : 'producer';
  return !traits.broker && endpoint.port !== 0 && (endpoint.options.bind ?? 'consumer') === stageIs;
}

/**
 * Kafka tells its clients to connect to the address that it advertises, which is on loopback. So the stage gets a
 * relay that advertises `HOST_NAME` instead. Gives the port of each relay, by that of its broker.
 */
async function relayRedirectingBrokers(
  wires: [string, Port][],
  atEnd: (cleanup: () => void) => void,
): Promise<Map<number, number>> {
  const relays = new Map<number, number>();
  for (const [, wire] of wires) {
    const { redirects, wiretap } = wire.traits;
    const { endpoint } = wire.detour ?? wire;
    if (!redirects || !wiretap || endpoint.tls || !LOOPBACK.test(endpoint.host)) continue;
    if (relays.has(endpoint.port)) continue;
    const relay = new BrokerRelay(endpoint, (broker, { port }) => wiretap(broker, { host: HOST_NAME, port }));
    atEnd(() => relay.close());
    relays.set(endpoint.port, (await relay.open()).port);
  }
  return relays;
}

/** A port may be part of an address, or a variable by itself under any name, as `${input.http}` is for NSQ. */
function loopbackPortsIn(variables: Variables): Set<number> {
  const ports = [...variables].flatMap(([name, read]) => {
    // Reading `run.dir` would make the folder.
    if (name.startsWith('run.')) return [];
    const host = variables.get(name.replace(/[^.]*$/, 'host'))?.() ?? '127.0.0.1';
    const number = Number(read());
    const isPort = Number.isInteger(number) && number >= 1024 && number <= 65_535 && LOOPBACK.test(host);
    return isPort ? [number] : portsIn(read(), LOOPBACK_ADDRESS);
  });
  return new Set(ports);
}

function portsIn(text: string, address: RegExp): number[] {
  return [...text.matchAll(address)].map(([, port]) => Number(port));
}

/** Such a stage would connect to its own container, and be blamed for what followed. */
function refusePortWithoutHost({ name, env, file, folder }: Stage, portVariables: string[]): void {
  const used = portVariables.find((each) => Object.values(env).some((text) => text.includes(`\${${each}}`)));
  if (!used) return;
  throw new SetupError(
    `"${name}" is given \${${used}} and no host, but in its container 127.0.0.1 is not this machine`,
    `Give it \${${used.replace(/port$/, 'host')}} in its "env" too, and have it connect there.`,
    { file: file ?? folder },
  );
}
