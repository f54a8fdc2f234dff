import { SetupError } from '../../contract/files/setup-error.ts';
import { transportOf } from './catalogue.ts';
import { describeEndpoint, type Endpoint } from './endpoint.ts';
import { causesOf, chainOf } from './error-causes.ts';
import { SendRefused, Unsendable } from './refusal.ts';
import { withoutSecrets } from './secrets.ts';
import type { Channel, Delivery } from './transport.ts';

/** A silent socket would otherwise be waited on for ever. */
const ANSWER_MS = 30_000;
const METHODS = ['create', 'remove', 'send', 'receive', 'drain', 'facts', 'close'] as const;

/** A channel whose every failure says where it was, and gives away no credentials. */
export async function connect(endpoint: Endpoint, broke: (error: SetupError) => void): Promise<Channel> {
  const { open } = transportOf(endpoint.transport);
  function explain(doing: string, error: unknown): SetupError {
    const explained = chainOf(error).find((each) => each instanceof SetupError);
    const Kind = error instanceof Unsendable ? SendRefused : SetupError;
    return (
      explained ?? new Kind(`cannot ${doing} ${describeEndpoint(endpoint)}`, withoutSecrets(causesOf(error)))
    );
  }
  // A user's channel may throw at once, or give no promise.
  const explained = <T>(doing: string, work: () => Promise<T>): Promise<T> =>
    (async () => work())().catch((error) => Promise.reject(explain(doing, error)));
  const timely = <T>(doing: string, work: () => Promise<T>): Promise<T> =>
    explained(doing, () => inTime(endpoint, Promise.resolve(work())));
  const fail = (error: Error): void => broke(explain('go on with', error));
  const channel = await timely('reach', () => open(endpoint, fail));
  const missing = METHODS.find((method) => typeof channel?.[method] !== 'function');
  if (missing)
    throw new SetupError(
      `a channel of the transport "${endpoint.transport}" has no "${missing}"`,
      `Its "open" must give an object with the functions ${METHODS.join(', ')}.`,
    );
  const write = channel.write?.bind(channel);
  const checked = (take: (delivery: Delivery) => void) => (delivery: Delivery) =>
    (delivery?.bytes === null || Buffer.isBuffer(delivery?.bytes)) &&
    typeof delivery.acknowledge === 'function'
      ? take(delivery)
      : fail(new Error('A delivery must have "bytes", a Buffer, and the function "acknowledge".'));
  return {
    create: () => timely('create', () => channel.create()),
    remove: () => timely('remove', () => channel.remove()),
    // These wait on the other end, which may rightly be slow.
    send: (messages, replied) => explained('send to', () => channel.send(messages, replied)),
    write: write && ((bytes) => explained('write to', () => write(bytes))),
    drain: () => explained('read the rest of', () => channel.drain()),
    receive: (take, window) => timely('consume from', () => channel.receive(checked(take), window)),
    facts: async () => (await timely('ask about', () => channel.facts())) ?? {},
    expireClients: () => timely('expire the clients of', async () => channel.expireClients?.()),
    close: () => timely('close', () => channel.close()),
  };
}

export function inTime<T>(endpoint: Endpoint, work: Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(
      () =>
        reject(
          new SetupError(
            `${describeEndpoint(endpoint)} gave no answer in ${ANSWER_MS / 1000} s`,
            'Check that it is up, and is that kind of server.',
          ),
        ),
      ANSWER_MS,
    );
    work.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}
