import { type Location, SetupError } from '../../contract/files/setup-error.ts';
import { suggest } from '../../contract/files/suggest.ts';
import { registered } from '../../core/plugin-registry.ts';
import type { Broker } from './broker.ts';
import { file } from './file/index.ts';
import { gearman } from './gearman/index.ts';
import { http } from './http/index.ts';
import { kafka } from './kafka/index.ts';
import { nats } from './nats/index.ts';
import { nsq } from './nsq/index.ts';
import { rabbitmq } from './rabbitmq/index.ts';
import { redisList, redisPubsub, redisStream } from './redis/index.ts';
import type { Transport } from './transport.ts';
import { zeromqPubsub, zeromqPush } from './zeromq/index.ts';

export const BUILT_IN_TRANSPORTS: readonly Transport[] = [
  kafka,
  file,
  http,
  zeromqPush,
  zeromqPubsub,
  redisList,
  redisStream,
  redisPubsub,
  rabbitmq,
  nats,
  nsq,
  gearman,
];

/** Names that already mean something else in a stage file. */
const OTHER_WIRES = ['stdin', 'stdout', 'stderr', 'reply', 'output', 'fifo', 'query'];

function allTransports(): Transport[] {
  return [...BUILT_IN_TRANSPORTS, ...registered<Transport>('transport')];
}

export function transportNamed(name: string): Transport | undefined {
  const [transport, second] = allTransports().filter((each) => each.name === name);
  if (!transport) return undefined;
  if (second || OTHER_WIRES.includes(name))
    throw new SetupError(
      `the name of the transport "${name}" is taken`,
      'Give defineTransport another name.',
    );
  const { title, open, broker } = transport;
  if (
    typeof title === 'string' &&
    typeof open === 'function' &&
    (!broker || (broker.name && broker.scheme && broker.port))
  )
    return transport;
  throw new SetupError(
    `the transport "${name}" is incomplete`,
    'Give defineTransport "title" and "open", and give any "broker" its "name", "scheme" and "port".',
  );
}

/** A plugin's transport on a broker that we know, such as a job queue on Redis, gets the same private server. */
export function withKnownRecipe(broker: Broker): Broker {
  const known = BUILT_IN_TRANSPORTS.find((each) => each.broker?.name === broker.name)?.broker;
  return broker.recipe ? broker : { ...broker, recipe: known?.recipe };
}

/** The transport whose URLs have this scheme, and whether the scheme turns TLS on. */
export function transportOfScheme(scheme: string): [Transport, tls: boolean] {
  const own = allTransports().find(({ tlsScheme }) => tlsScheme === scheme);
  return own ? [own, true] : [transportOf(scheme.replace(/\+tls$/, '')), scheme.endsWith('+tls')];
}

export function transportOf(name: string, at?: Location, others: readonly string[] = []): Transport {
  const transport = transportNamed(name);
  if (transport) return transport;
  const names = [...others, ...allTransports().map((each) => each.name)];
  throw new SetupError(`there is no transport "${name}"`, suggest(name, names), at);
}
