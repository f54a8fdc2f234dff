import { isIP } from 'node:net';
import type { Redis } from 'ioredis';
import { loadClient } from '../client.ts';
import type { Endpoint } from '../endpoint.ts';

/** Connections that fail at once, and that do not come back by themselves, since that could hide a loss. */
export class RedisConnections {
  private readonly all: Redis[] = [];
  private isClosed = false;

  constructor(
    private readonly endpoint: Endpoint,
    private readonly broke: (error: Error) => void,
  ) {}

  async add(): Promise<Redis> {
    const { Redis } = await loadClient(['ioredis'], () => import('ioredis'));
    const { host, port, user, password, tls, options } = this.endpoint;
    const redis = new Redis({
      host,
      port,
      username: user,
      password,
      db: Number(options.db ?? 0),
      tls: tls ? { servername: isIP(host) ? undefined : host } : undefined,
      lazyConnect: true,
      retryStrategy: null,
      disconnectTimeout: 0,
    });
    let cause: Error | undefined;
    redis.on('error', (error: Error) => (cause ??= error));
    await redis.connect().catch((error: Error) => (cause ??= error));
    if (cause) {
      redis.disconnect();
      throw cause;
    }
    redis.once('end', () => this.fail(cause ?? new Error('The server closed the connection.')));
    this.all.push(redis);
    return redis;
  }

  readonly fail = (error: Error): void => {
    if (!this.isClosed) this.broke(error);
  };

  close(): void {
    this.isClosed = true;
    for (const redis of this.all) redis.disconnect();
  }
}

/** The results of a pipeline or a transaction, whose errors ioredis hands over as values. */
export function resultsOf(replies: [Error | null, unknown][] | null): unknown[] {
  return (replies ?? []).map(([error, result]) => {
    if (error) throw error;
    return result;
  });
}
