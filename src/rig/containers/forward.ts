import { once } from 'node:events';
import { connect, createServer, type Server, type Socket } from 'node:net';
import type { HostAndPort } from '../../io/transports/transport.ts';

/** Passes each connection to `from` that `admits` accepts on to a port of 127.0.0.1. It keeps no process alive. */
export async function forward(
  from: HostAndPort,
  port: number,
  admits: (peer: string) => boolean = () => true,
): Promise<Server> {
  const server = createServer({ noDelay: true, allowHalfOpen: true }, (client) =>
    admits(client.remoteAddress ?? '') ? join(client, port) : client.destroy(),
  );
  // A stage may open a connection for every message at once.
  await once(server.listen({ ...from, backlog: 4096 }).unref(), 'listening');
  return server;
}

function join(client: Socket, port: number): void {
  const target = connect({ host: '127.0.0.1', port, noDelay: true, allowHalfOpen: true });
  // A connection that was cut must not look like one that was closed.
  target.on('error', () => client.resetAndDestroy());
  client.on('error', () => {}).on('close', () => target.resume().destroySoon());
  client.unref().pipe(target.unref()).pipe(client);
}
