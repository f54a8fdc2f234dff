// Preloaded into a Node stage. It redirects sockets, so it holds for every HTTP client and leaves their bytes alone.
import { Socket, type TcpSocketConnectOpts } from 'node:net';
import tls from 'node:tls';
import { addressOf, isLocalhost } from '../services/address.ts';
import type { Redirect } from '../services/redirect.ts';

const HTTP_REQUEST = /^[A-Z]+ \S+ HTTP\/1\./;
const { port, addresses, certificate } = JSON.parse(process.env.STAGECHECK_REDIRECT as string) as Redirect;

const { connect } = Socket.prototype;
Socket.prototype.connect = function (this: Socket, ...args: unknown[]): Socket {
  // net.connect() passes its arguments on in one array.
  const given = args.flat();
  const options = tcpOptions(given);
  if (!options) return Reflect.apply(connect, this, args);
  const host = options.host || 'localhost';
  if (addresses?.includes(addressOf(host, options.port)) ?? true) {
    const listener = given.find((each) => typeof each === 'function');
    return Reflect.apply(connect, this, [{ ...options, host: '127.0.0.1', port }, listener]);
  }
  // This resets `write`, so it comes first.
  Reflect.apply(connect, this, args);
  if (!isLocalhost(host)) refuseHttp(this, host);
  return this;
};

// A client with a `ca` of its own does not look at NODE_EXTRA_CA_CERTS.
const { createSecureContext } = tls;
if (certificate)
  tls.createSecureContext = (options) =>
    createSecureContext(options?.ca ? { ...options, ca: [options.ca, certificate].flat() } : options);

/** Undefined for a Unix socket. */
function tcpOptions([first, second]: unknown[]): TcpSocketConnectOpts | undefined {
  if (typeof first === 'object') return (first as { path?: string }).path ? undefined : (first as never);
  const host = typeof second === 'string' ? second : undefined;
  return Number(first) ? { port: Number(first), host } : undefined;
}

/** A mistyped address must not send test traffic to a real service. Brokers and databases stay within reach. */
function refuseHttp(socket: Socket, host: string): void {
  const { write } = socket;
  socket.write = (...args: unknown[]): boolean => {
    socket.write = write;
    if (!HTTP_REQUEST.test(String(args[0]))) return Reflect.apply(write, socket, args);
    socket.destroy(new Error(`stagecheck: the contract names no service at ${host}`));
    return false;
  };
}
