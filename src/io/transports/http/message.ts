import { type IncomingMessage, validateHeaderName, validateHeaderValue } from 'node:http';
import { promisify } from 'node:util';
import { brotliDecompress, unzip } from 'node:zlib';
import type { Endpoint } from '../endpoint.ts';
import { Unsendable } from '../refusal.ts';
import { bodyOf, type Header, headerText, type WireMessage } from '../wire-message.ts';

/** These tell of the connection, the body's encoding or the program at the other end, and not of the message. */
const TRANSPORT_HEADER =
  /^(accept(-.*)?|authorization|connection|content-(encoding|length|type)|(set-)?cookie|date|etag|expect|host|keep-alive|proxy-.*|sec-fetch-.*|server|te|trailer|transfer-encoding|upgrade|user-agent|vary|via|x-powered-by)$/;
/** A body that never ends must not take all our memory. */
const LONGEST_BODY_BYTES = 128 * 2 ** 20;
const DECODERS = new Map([
  ['gzip', promisify(unzip)],
  ['x-gzip', promisify(unzip)],
  ['deflate', promisify(unzip)],
  ['br', promisify(brotliDecompress)],
]);

/** A body that came whole, and is not what its Content-Encoding says, or is in an encoding that we lack. */
export class UndecodableBody extends Error {
  constructor(
    readonly status: 400 | 415,
    message: string,
  ) {
    super(message);
  }
}

export function pathOf({ name, options: { path = name } }: Endpoint): string {
  const { pathname, search } = new URL(`http://host/${path.replace(/^\//, '')}`);
  return pathname + search;
}

export async function messageIn(incoming: IncomingMessage): Promise<WireMessage & { bytes: Buffer }> {
  const bytes = await decodedBody(await rawBody(incoming), incoming.headers['content-encoding']);
  const headers = Object.entries(incoming.headers)
    .filter(([name]) => !TRANSPORT_HEADER.test(name))
    .map(([name, value]): Header => [name, headerText(Buffer.from(String(value), 'latin1'))]);
  return { bytes, headers, contentType: incoming.headers['content-type'] };
}

/** Node writes each character as a byte, so values are spelt in UTF-8 first. */
export function headersOf(message: WireMessage, { options }: Endpoint): Record<string, string> {
  const own = new Map<string, string>();
  for (const [spelling, each] of message.headers ?? []) {
    const [name, value] = [spelling.toLowerCase(), Buffer.from(headerText(each)).toString('latin1')];
    try {
      validateHeaderName(name);
      validateHeaderValue(name, value);
    } catch (cause) {
      throw new Unsendable('HTTP cannot carry one of its headers', { cause });
    }
    if (!/^(connection|transfer-encoding)$/.test(name))
      own.set(name, own.has(name) ? `${own.get(name)}, ${value}` : value);
  }
  return {
    'content-type': options.type ?? 'application/json',
    ...Object.fromEntries(own),
    'content-length': String(bodyOf(message).length),
  };
}

export function rawBody(incoming: IncomingMessage): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let size = 0;
    incoming.on('error', reject);
    incoming.on('data', (chunk: Buffer) => {
      chunks.push(chunk);
      size += chunk.length;
      if (size > LONGEST_BODY_BYTES) incoming.destroy(new Error('the body is longer than 128 MB'));
    });
    incoming.on('end', () => resolve(Buffer.concat(chunks)));
  });
}

/** The encodings are listed in the order in which they were applied. */
async function decodedBody(raw: Buffer, encodings = ''): Promise<Buffer> {
  let body = raw;
  for (const encoding of encodings
    .toLowerCase()
    .match(/[^\s,]+/g)
    ?.reverse() ?? []) {
    if (encoding === 'identity' || body.length === 0) continue;
    const decode = DECODERS.get(encoding);
    if (!decode)
      throw new UndecodableBody(415, `the Content-Encoding "${encoding}" is not gzip, deflate or br`);
    body = await decode(body, { maxOutputLength: LONGEST_BODY_BYTES }).catch((error: Error) => {
      throw new UndecodableBody(400, `the body cannot be read as ${encoding}: ${error.message}`);
    });
  }
  return body;
}
