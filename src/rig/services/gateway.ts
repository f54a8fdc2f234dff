import { once } from 'node:events';
import { createServer, request as httpRequest, type IncomingMessage, type ServerResponse } from 'node:http';
import { type AddressInfo, connect, createServer as createTcpServer, type Socket } from 'node:net';
import { pipeline } from 'node:stream';
import { type SecureContext, TLSSocket } from 'node:tls';
import type { Service } from '../../contract/services/service.ts';
import { addressIn, bareHost, isLocalhost } from './address.ts';
import { certificateFor } from './certificate.ts';
import { HTTP_OPTIONS, serverAt } from './server.ts';

/**
 * Takes the calls that a stage makes to the `url` of a service, and hands them to our server for that service.
 * One port serves as an HTTP proxy, and as the plain or TLS end of a socket that was redirected to it.
 */
export interface Gateway {
  port: number;
  /** The real addresses that it stands in for. */
  urls: URL[];
  /** What the stage must trust, if any of them is https. */
  certificate?: string;
  close(): void;
}

const TLS_HANDSHAKE = 0x16;
const TUNNEL_OPEN = 'HTTP/1.1 200 OK\r\n\r\n';
const ABSOLUTE_TARGET = /^(https?:\/\/[^/?]*)?(.*)$/is;

/** `servers` has our base URL for each service. There is no gateway unless a service has a `url`. */
export async function openGateway(
  services: readonly Service[],
  servers: ReadonlyMap<string, string>,
): Promise<Gateway | undefined> {
  const routes = services
    .flatMap(({ name, url }) => (url ? { url: new URL(url), server: servers.get(name) as string } : []))
    .map((route) => ({ ...route, base: route.url.pathname.replace(/\/$/, '') }))
    .sort((a, b) => b.base.length - a.base.length);
  if (routes.length === 0) return undefined;
  const urls = routes.map(({ url }) => url);
  const secureHosts = urls.filter((url) => url.protocol === 'https:').map((url) => bareHost(url.hostname));
  const certificate = secureHosts.length > 0 ? await certificateFor(secureHosts) : undefined;
  const isNamed = (origin: URL): boolean => urls.some((url) => addressIn(url) === addressIn(origin));

  const http = createServer(HTTP_OPTIONS, (request, response) => {
    const scheme = request.socket instanceof TLSSocket ? 'https' : 'http';
    const [, written = `${scheme}://${request.headers.host}`, path = ''] =
      ABSOLUTE_TARGET.exec(request.url ?? '') ?? [];
    const origin = URL.parse(written);
    if (!origin) return refuse(response, written);
    const route = routes.find(({ url, base }) => addressIn(url) === addressIn(origin) && isUnder(base, path));
    request.url = path.slice(route?.base.length).replace(/^\/?/, '/');
    const server = serverAt(route?.server ?? origin.origin);
    if (server) server.emit('request', request, response);
    else if (isLocalhost(origin.hostname) && !isNamed(origin)) forward(origin, request, response);
    else refuse(response, origin.origin + path);
  });
  http.on('connect', ({ url }: IncomingMessage, socket: Socket) => {
    const origin = URL.parse(`http://${url}`);
    if (!origin || !(isNamed(origin) || isLocalhost(origin.hostname)))
      return void socket.end('HTTP/1.1 403 stagecheck: the contract names no such service\r\n\r\n');
    socket.write(TUNNEL_OPEN);
    if (isNamed(origin)) void accept(socket);
    else pipeline(socket, connect(Number(origin.port || 80), bareHost(origin.hostname)), socket, () => {});
  });

  async function accept(socket: Socket): Promise<void> {
    const first = await peek(socket);
    const isSecure = certificate && first === TLS_HANDSHAKE;
    http.emit('connection', isSecure ? secured(socket, certificate.context) : socket.resume());
  }

  const sockets = new Set<Socket>();
  const listener = createTcpServer({ noDelay: true }, (socket) => {
    sockets.add(socket.on('error', () => {}).on('close', () => sockets.delete(socket)));
    void accept(socket);
  });
  await once(listener.listen({ host: '127.0.0.1', port: 0, backlog: 4096 }).unref(), 'listening');
  return {
    port: (listener.address() as AddressInfo).port,
    urls,
    certificate: certificate?.pem,
    close() {
      listener.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}

function isUnder(base: string, path: string): boolean {
  return path.startsWith(base) && /^($|[/?])/.test(path.slice(base.length));
}

/** The first byte, which is left to be read again. */
function peek(socket: Socket): Promise<number | undefined> {
  return new Promise((resolve) => {
    socket.resume().once('data', (bytes: Buffer) => {
      socket.pause().unshift(bytes);
      resolve(bytes[0]);
    });
  });
}

function secured(socket: Socket, secureContext: SecureContext): TLSSocket {
  const secure = new TLSSocket(socket, { isServer: true, secureContext });
  // The `reset` fault needs the TCP socket: Node cannot reset a TLS one.
  return Object.assign(secure, { resetAndDestroy: () => socket.resetAndDestroy() });
}

/** While a service is on localhost, the stage's other calls to localhost come through the proxy too. */
function forward(origin: URL, request: IncomingMessage, response: ServerResponse): void {
  const { method, url: path, headers } = request;
  const to = { host: bareHost(origin.hostname), port: origin.port, method, path, headers };
  const call = httpRequest(to, (answer) =>
    pipeline(answer, response.writeHead(answer.statusCode ?? 502, answer.rawHeaders), () => {}),
  );
  request.pipe(call.on('error', () => response.destroy()));
  response.on('close', () => call.destroy());
}

function refuse(response: ServerResponse, url: string): void {
  response.writeHead(502).end(`stagecheck: the contract names no service at ${url}\n`);
}
