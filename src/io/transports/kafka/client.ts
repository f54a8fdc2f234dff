import { isIP } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import type * as Kafka from '@platformatic/kafka';
import { SetupError } from '../../../contract/files/setup-error.ts';
import { loadClient } from '../client.ts';
import type { Endpoint } from '../endpoint.ts';
import { adaptCodecs } from './compression.ts';

/** The library, and what all its clients of one endpoint share. */
export interface KafkaClient {
  kafka: typeof Kafka;
  settings: Kafka.BaseOptions;
  admin: Kafka.Admin;
}

const MECHANISMS = ['PLAIN', 'SCRAM-SHA-256', 'SCRAM-SHA-512'] as const;
const SETTLING = { everyMs: 5, atMostMs: 20_000 };

export async function clientFor({
  host,
  port,
  tls,
  user,
  password,
  options,
}: Endpoint): Promise<KafkaClient> {
  const mechanism = MECHANISMS.find((each) => each === (options.mechanism ?? 'PLAIN').toUpperCase());
  if (!mechanism)
    throw new SetupError(
      `Kafka's "mechanism" cannot be "${options.mechanism}"`,
      `Write one of ${MECHANISMS.join(', ')}.`,
    );
  const kafka = await loadClient(['@platformatic/kafka'], () => import('@platformatic/kafka'));
  adaptCodecs(kafka);
  const settings = {
    clientId: 'stagecheck',
    bootstrapBrokers: [{ host, port }],
    // A send that is repeated after a lost connection may arrive twice.
    retries: 0,
    timeout: SETTLING.atMostMs,
    connectTimeout: SETTLING.atMostMs,
    ...(tls && { tls: {}, tlsServerName: !isIP(host) }),
    ...(user && { sasl: { mechanism, username: user, password: password ?? '' } }),
  };
  return { kafka, settings, admin: new kafka.Admin(settings) };
}

/** Whether the broker answered with one of these error codes. */
export function isRefusal(error: unknown, ...codes: string[]): boolean {
  return codes.some((code) => (error as Partial<Kafka.GenericError>).findBy?.('apiId', code));
}

/** For `catch`: ignores a refusal with one of these codes. */
export function tolerate(...codes: string[]): (error: unknown) => void {
  return (error) => {
    if (!isRefusal(error, ...codes)) throw error;
  };
}

/** Asks again for as long as the cluster says that a leader or a coordinator is not in place yet. */
export async function onceSettled<T>(
  client: Pick<Kafka.Base, 'clearMetadata'>,
  ask: () => Promise<T>,
  isEarly: (error: Error) => boolean = () => false,
): Promise<T> {
  for (const deadline = performance.now() + SETTLING.atMostMs; ; await sleep(SETTLING.everyMs)) {
    try {
      return await ask();
    } catch (error) {
      const refusal = (error as Partial<Kafka.GenericError>).findBy?.('code', 'PLT_KFK_PROTOCOL');
      if (!(refusal?.canRetry || isEarly(error as Error)) || performance.now() > deadline) throw error;
      client.clearMetadata();
    }
  }
}
