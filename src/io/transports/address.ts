import { unescape as unescaped } from 'node:querystring';
import { SetupError } from '../../contract/files/setup-error.ts';
import type { Broker } from './broker.ts';
import { keepSecret } from './secrets.ts';

/** A server's location and credentials. */
export interface Address {
  host: string;
  port: number;
  tls: boolean;
  user?: string;
  password?: string;
  options: Record<string, string>;
}

function tlsOf({ tls, scheme, port }: Broker): [scheme: string, port: number] {
  return tls ?? [`${scheme}+tls`, port];
}

export function variableFor(broker: Broker, what: 'URL' | 'USER' | 'PASSWORD' | 'IMAGE'): string {
  return `STAGECHECK_${broker.name.toUpperCase().replaceAll('-', '_')}_${what}`;
}

/** `what` names the text in an error, since the text itself may hold a password. */
export function parseAddress(text: string, broker: Broker, what: string): Address {
  const { scheme, path } = broker;
  const tls = tlsOf(broker);
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url?.hostname || ![`${scheme}:`, `${tls[0]}:`].includes(url.protocol)) {
    const remedy = `Write ${scheme}://HOST:PORT, or ${tls[0]}://HOST:PORT for TLS, with USER:PASSWORD@ percent-encoded.`;
    throw new SetupError(`${what} is not an address of ${broker.name}`, remedy);
  }
  const address = addressIn(url, url.protocol === `${tls[0]}:`, broker);
  if (path && url.pathname.length > 1) address.options[path] = unescaped(url.pathname.slice(1));
  return address;
}

/** Credentials that the URL leaves out come from the environment, which other users cannot list as they can arguments. */
export function addressIn(url: URL, tls: boolean, broker: Broker | undefined): Address {
  const user = unescaped(url.username) || (broker && process.env[variableFor(broker, 'USER')]);
  const password = unescaped(url.password) || (broker && process.env[variableFor(broker, 'PASSWORD')]);
  // A user with no password is a token.
  keepSecret(password || user);
  const port = Number(url.port) || (broker ? (tls ? tlsOf(broker)[1] : broker.port) : tls ? 443 : 80);
  return {
    host: url.hostname.replace(/^\[|\]$/g, ''),
    port,
    tls,
    user: user || undefined,
    password: password || undefined,
    options: { ...broker?.implied?.(port, tls), ...Object.fromEntries(url.searchParams) },
  };
}

/** As the broker's own clients take it, credentials and all. */
export function formatAddress(address: Address, broker: Broker): string {
  const { scheme, path } = broker;
  const tls = tlsOf(broker);
  const space = path && address.options[path];
  return `${address.tls ? tls[0] : scheme}://${authority(address)}${space ? `/${encodeURIComponent(space)}` : ''}`;
}

export function authority({ user = '', password, ...address }: Address): string {
  const credentials = encodeURIComponent(user) + (password ? `:${encodeURIComponent(password)}` : '');
  return `${credentials && `${credentials}@`}${hostAndPort(address)}`;
}

export function hostAndPort({ host, port }: Pick<Address, 'host' | 'port'>): string {
  return `${host.includes(':') ? `[${host}]` : host}:${port}`;
}
