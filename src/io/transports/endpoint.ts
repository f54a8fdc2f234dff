import { normalize } from 'node:path';
import { unescape as unescaped } from 'node:querystring';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { type Location, SetupError } from '../../contract/files/setup-error.ts';
import { suggest } from '../../contract/files/suggest.ts';
import type { Delimiter } from '../../core/json/delimiter.ts';
import { type Address, addressIn, authority, hostAndPort } from './address.ts';
import { transportOf, transportOfScheme } from './catalogue.ts';

/** One channel on one transport. As a URL: `TRANSPORT[+tls]://[USER:PASSWORD@]HOST[:PORT]/NAME[?group=GROUP&OPTION=VALUE]`. */
export interface Endpoint extends Address {
  transport: string;
  /** Of the queue, topic or subject. For HTTP it is the path without its first slash, and for a file the whole path. */
  name: string;
  group?: string;
  /** Every run uses this name or group again, on a private broker. Whatever is there under the name may be removed. */
  isFixed?: boolean;
  /** How a stream's messages are told apart. Default: lines. */
  delimiter?: Delimiter;
}

export function requireOptions(name: string, options: Record<string, string>, at?: Location): void {
  const { title, broker, options: own = {} } = transportOf(name);
  const known = [...Object.keys(own), ...(broker?.path ? [broker.path] : [])];
  const unknown = Object.keys(options).find((option) => !known.includes(option));
  if (unknown === undefined) return;
  throw new SetupError(
    `${title} has no option "${unknown}"`,
    known.length > 0 ? suggest(unknown, known) : 'Remove it.',
    at,
  );
}

/** `what` names the text in an error, since the text itself may hold a password. */
export function parseEndpoint(text: string, what: string): Endpoint {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url || !(url.hostname || url.href.startsWith(`${url.protocol}///`)))
    throw new SetupError(
      `${what} is not a URL`,
      'Write TRANSPORT://HOST:PORT/NAME, as in kafka://localhost:9092/posts.',
    );
  const [{ name: transport, title, broker, isPath, options: known }, tls] = transportOfScheme(
    url.protocol.slice(0, -1),
  );
  if (!isPath && !url.hostname)
    throw new SetupError(`${what} is not a URL`, `Write ${transport}://HOST:PORT/NAME.`);
  if (isPath && (known ? /#/ : /[#?]/).test(text))
    throw new SetupError(
      `the path of ${what} would end at its "#" or "?"`,
      'In a URL, write them %23 and %3F.',
    );
  const {
    options: { group, ...options },
    ...address
  } = addressIn(url, tls, broker);
  requireOptions(transport, options);
  const path = url.pathname.slice(1);
  if (isPath && (url.hostname || !isEncodedPath(path)))
    throw new SetupError(
      `${what} is not the URL of ${title}`,
      `Write ${transport}:///PATH, with three slashes, and %25 for "%".`,
    );
  const name = isPath ? normalize(fileURLToPath(`file:///${path}`)) : broker ? unescaped(path) : path;
  if (broker && name === '')
    throw new SetupError(`${what} names no queue or topic`, `Write ${transport}://HOST:PORT/NAME.`);
  return { ...address, options, transport, name, group };
}

export function formatEndpoint({ transport, name, group, ...address }: Endpoint): string {
  const query = new URLSearchParams({ ...(group ? { group } : {}), ...address.options }).toString();
  const { broker, isPath, tlsScheme = `${transport}+tls` } = transportOf(transport);
  const scheme = address.tls ? tlsScheme : transport;
  const path = broker ? encodeURIComponent(name) : name;
  const base = isPath
    ? `${transport}://${pathToFileURL(name).pathname}`
    : `${scheme}://${authority(address)}/${path}`;
  return query ? `${base}?${query}` : base;
}

/** Safe to print. */
export function describeEndpoint(endpoint: Endpoint): string {
  const { title, isPath } = transportOf(endpoint.transport);
  return isPath ? endpoint.name : `${title} at ${hostAndPort(endpoint)}`;
}

function isEncodedPath(path: string): boolean {
  try {
    decodeURIComponent(path);
    return !/%2f|%00/i.test(path);
  } catch {
    return false;
  }
}
