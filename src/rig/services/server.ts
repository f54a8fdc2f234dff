import { once } from 'node:events';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { rawBody } from '../../io/transports/http/message.ts';

export type RequestHandler = (request: IncomingMessage, body: Buffer, response: ServerResponse) => void;

export interface ServiceServer {
  url: string;
  release(): void;
}

interface Listening {
  server: Server;
  handler?: RequestHandler;
}

/** A stage may put a whole long field in a URL. */
export const HTTP_OPTIONS = { maxHeaderSize: 16 * 1024 * 1024, keepAliveTimeout: 0, noDelay: true };

const inUse = new Map<string, Server>();
/** Runs that follow each other get the same address, so a stage that writes it down still looks deterministic. */
const idle = new Map<string, Listening>();

export async function serve(name: string, handler: RequestHandler): Promise<ServiceServer> {
  const waiting = idle.get(name);
  idle.delete(name);
  const listening = waiting ?? (await listen());
  listening.handler = handler;
  const url = `http://127.0.0.1:${(listening.server.address() as AddressInfo).port}`;
  inUse.set(url, listening.server);
  return {
    url,
    release() {
      inUse.delete(url);
      listening.handler = undefined;
      listening.server.closeAllConnections();
      if (idle.has(name)) listening.server.close();
      else idle.set(name, listening);
    },
  };
}

export function serverAt(url: string): Server | undefined {
  return inUse.get(url);
}

async function listen(): Promise<Listening> {
  const server = createServer(HTTP_OPTIONS);
  const listening: Listening = { server };
  server.on('request', (request, response) => {
    const { handler } = listening;
    if (!handler) request.destroy();
    rawBody(request).then(
      (bytes) => handler?.(request, bytes, response),
      () => response.destroy(),
    );
  });
  // A stage may open a connection for every message at once.
  await once(server.listen({ host: '127.0.0.1', port: 0, backlog: 4096 }).unref(), 'listening');
  return listening;
}
