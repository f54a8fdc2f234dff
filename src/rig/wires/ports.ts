import { join } from 'node:path';
import { codecsByPort, codecsOf } from '../../contract/ports/codecs.ts';
import { isFixed } from '../../contract/ports/fixed-names.ts';
import { type KeyCodec, keyCodecOf } from '../../contract/ports/key-codec.ts';
import { FIFO, ROLES, type Role, traitsOf, type Wire } from '../../contract/ports/wiring.ts';
import { canWithhold } from '../../contract/promises/recovery.ts';
import { isToldGroup } from '../../contract/promises/sharing.ts';
import type { Stage } from '../../contract/stage.ts';
import type { Delimiter } from '../../core/json/delimiter.ts';
import { type Address, formatAddress, parseAddress, variableFor } from '../../io/transports/address.ts';
import { transportOf } from '../../io/transports/catalogue.ts';
import { connect } from '../../io/transports/connect.ts';
import { type Endpoint, formatEndpoint } from '../../io/transports/endpoint.ts';
import type { Channel, Traits } from '../../io/transports/transport.ts';
import { openFifo } from '../platform/fifo.ts';
import { freePort } from '../platform/free-port.ts';
import { openInputPipe } from '../platform/input-pipe.ts';
import { BrokerRelay } from '../resources/broker-relay.ts';
import { findBroker, restartableAt } from '../resources/private-broker.ts';
import { filledIn, type Variables } from '../resources/variables.ts';
import { clearName, leaseNames } from './name-leases.ts';
import { type Resumable, resumable } from './resumable.ts';

/** One of a stage's wires in one run, where it has a channel of its own. */
export interface Port {
  traits: Traits;
  endpoint: Endpoint;
  channel: Channel;
  /** Only where keys have a schema. */
  keyCodec?: KeyCodec;
  /** Only on a broker that we may restart. */
  suspend?: Resumable['suspend'];
  /** What stands between the stage and the broker, and where the stage is told to find it. */
  detour?: { relay: BrokerRelay; endpoint: Endpoint };
}

type PortName = Role | `${'inputs' | 'outputs'}.${string}`;
export type Ports = Partial<Record<PortName, Port>>;

export interface PortContext {
  /** Unique across all runs and machines. */
  name: string;
  isRelayed: boolean;
  folder(): string;
  atEnd(cleanup: () => unknown): void;
  broke(error: unknown): void;
}

export async function openPorts(stage: Stage, portContext: PortContext): Promise<Ports> {
  const ports: Ports = {};
  const instances = leaseNames(stage, portContext.atEnd);
  for (const [role, wire] of wiresByPort(stage)) {
    const traits = traitsOf(wire);
    if (wire.transport === FIFO.transport) ports[role] = fifoPort(stage, role, portContext);
    if (!traits) continue;
    const address = await addressFor(stage, role, traits, instances);
    const isRelayed =
      portContext.isRelayed && (role === 'output' ? canWithhold(traits) : Boolean(traits.broker));
    const endpoint = endpointFor(stage, role, address, traits, portContext);
    const port = await openPort(endpoint, traits, { ...portContext, isRelayed });
    ports[role] = { ...port, keyCodec: wire.keySchema && keyCodecOf(wire.keySchema) };
    // The stage makes its own files, since some programs refuse to write over one.
    if (traits.isStream && !isInput(role)) await port.channel.remove();
  }
  return ports;
}

/** Whether the broker will know which messages the stage has finished with. */
export function isAcknowledged({ traits, endpoint }: Port): boolean {
  return Boolean(traits.acknowledges && (!traits.groups || endpoint.group));
}

/**
 * Credentials as environment variables, since any user can list the URLs in `pipe`'s arguments. A second set for
 * the same kind of broker stays in its URL.
 */
export function credentialsOf(ports: Ports): Record<string, string> {
  const all = Object.values(ports as Record<PortName, Port>).toReversed();
  return Object.fromEntries(
    all.flatMap(({ endpoint: { user = '', password = '' }, traits: { broker } }) =>
      broker
        ? [
            [variableFor(broker, 'USER'), user],
            [variableFor(broker, 'PASSWORD'), password],
          ]
        : [],
    ),
  );
}

export function variablesOf(ports: Ports): Variables {
  const credentials = credentialsOf(ports);
  return new Map(
    Object.entries(ports as Record<PortName, Port>).flatMap(([role, wire]) => {
      const { traits } = wire;
      const { endpoint } = wire.detour ?? wire;
      const { name, group, host, port, user = '', password = '' } = endpoint;
      const url = traits.broker ? formatAddress(endpoint, traits.broker) : bareUrl(endpoint);
      const isKnown =
        traits.broker &&
        credentials[variableFor(traits.broker, 'USER')] === user &&
        credentials[variableFor(traits.broker, 'PASSWORD')] === password;
      const values = {
        ...endpoint.options,
        endpoint: formatEndpoint(isKnown ? { ...endpoint, user: undefined, password: undefined } : endpoint),
        url,
        name,
        host,
        port,
        user,
        password,
        ...(group && { group }),
      };
      return Object.entries(values).map(([key, value]) => [`${role}.${key}`, () => String(value)] as const);
    }),
  );
}

function wiresByPort({ wiring, inputs, outputs }: Stage): Map<PortName, Wire> {
  return new Map([
    ...ROLES.map((role): [PortName, Wire] => [role, wiring[role]]),
    ...[...inputs].map(([name, wire]): [PortName, Wire] => [`inputs.${name}`, wire]),
    ...[...outputs].map(([name, wire]): [PortName, Wire] => [`outputs.${name}`, wire]),
  ]);
}

function isInput(role: PortName): boolean {
  return role.startsWith('input');
}

/** Has no dot, which is special to some brokers. */
function channelName(role: PortName, portContext: PortContext): string {
  return `${portContext.name}-${role.replace('outputs.', 'to-').replace('inputs.', 'from-')}`;
}

/** To the stage it is a file, which it only reads or only writes. */
function fifoPort(stage: Stage, role: PortName, portContext: PortContext): Port {
  const name = join(portContext.folder(), channelName(role, portContext));
  const endpoint = {
    transport: 'file',
    name,
    host: '127.0.0.1',
    port: 0,
    tls: false,
    options: {},
    delimiter: delimiterAt(stage, role),
  };
  const channel = isInput(role) ? openInputPipe(endpoint) : openFifo(endpoint, portContext.broke);
  portContext.atEnd(() => channel.close());
  return { traits: { title: 'a named pipe' }, endpoint, channel };
}

async function openPort(endpoint: Endpoint, traits: Traits, portContext: PortContext): Promise<Port> {
  const open = (): Promise<Channel> => connect(endpoint, portContext.broke);
  if (endpoint.isFixed) await clearName(endpoint);
  const lasting = traits.broker && restartableAt(endpoint) ? await resumable(open) : undefined;
  const channel = lasting ?? (await open());
  portContext.atEnd(() => channel.close());
  await channel.create();
  portContext.atEnd(() => channel.remove());
  const port = { traits, endpoint, channel, suspend: lasting?.suspend };
  // A certificate would not be for the relay's address.
  if (!portContext.isRelayed || endpoint.tls) return port;
  if (traits.redirects && !traits.wiretap) return port;
  const relay = new BrokerRelay(endpoint, traits.wiretap);
  portContext.atEnd(() => relay.close());
  return { ...port, detour: { relay, endpoint: { ...endpoint, ...(await relay.open()) } } };
}

function endpointFor(
  stage: Stage,
  role: PortName,
  address: Address,
  traits: Traits,
  portContext: PortContext,
): Endpoint {
  const wires = wiresByPort(stage);
  const wire = wires.get(role) as Wire;
  const { transport, options } = wire;
  const name = channelName(role, portContext);
  // One channel may lead to another, as a queue does to its dead letters.
  const names = new Map(
    [...wires].map(([each, { name: fixed }]) => [
      `${each}.name`,
      () => fixed ?? channelName(each, portContext),
    ]),
  );
  const filled = Object.entries(options).map(([option, text]) => [option, filledIn(text, names, stage)]);
  const defaults = transportOf(transport).defaults?.({
    isInput: isInput(role),
    contentType: contentTypeOf(stage),
  });
  return {
    ...address,
    transport,
    delimiter: delimiterAt(stage, role),
    name: traits.isPath ? join(portContext.folder(), name) : traits.broker ? (wire.name ?? name) : '',
    group: traits.groups ? groupFor(stage, role, portContext) : undefined,
    isFixed: isFixed(wire),
    options: { ...defaults, ...address.options, ...Object.fromEntries(filled) },
  };
}

/** All inputs have one group unless they fix their own, since most frameworks take one for the whole application. */
function groupFor(stage: Stage, role: PortName, portContext: PortContext): string | undefined {
  const own = (wiresByPort(stage).get(role) as Wire).group;
  if (!isInput(role)) return `${channelName(role, portContext)}-group`;
  if (!isToldGroup(stage)) return undefined;
  return own ?? stage.wiring.input.group ?? `${channelName('input', portContext)}-group`;
}

function delimiterAt(stage: Stage, role: PortName): Delimiter | undefined {
  return codecsByPort(stage).get(role)?.delimiter;
}

/** Undefined for JSON, which is the default. */
function contentTypeOf(stage: Stage): string | undefined {
  const format = codecsOf(stage).input?.format;
  return (
    format &&
    (format.contentType ?? (format.binary ? 'application/octet-stream' : 'text/plain; charset=utf-8'))
  );
}

async function addressFor(
  stage: Stage,
  role: PortName,
  { broker, isPath }: Traits,
  instances: ReadonlyMap<string, number>,
): Promise<Address> {
  const { address } = wiresByPort(stage).get(role) as Wire;
  if (!broker) return { host: '127.0.0.1', port: isPath ? 0 : await freePort(), tls: false, options: {} };
  if (address === undefined) return findBroker(broker, instances.get(broker.name));
  return parseAddress(filledIn(address, new Map(), stage), broker, `the ${role} address of "${stage.name}"`);
}

/** What a program that knows nothing of stagecheck would connect to. */
function bareUrl(endpoint: Endpoint): string {
  return transportOf(endpoint.transport).url?.(endpoint) ?? formatEndpoint({ ...endpoint, options: {} });
}
