import { isUtf8 } from 'node:buffer';
import { gunzipSync } from 'node:zlib';
import { tryParseJson } from '../../core/json/parse.ts';
import type { Json } from '../../core/json/value.ts';
import { type Keywords, type Reference, type SchemaNode, withChildren } from './node.ts';
import { describesContent } from './search.ts';

export interface Encoding {
  encode(bytes: Buffer): string;
  decode(text: string): Buffer;
}

const builtIn = (name: BufferEncoding): Encoding => ({
  encode: (bytes) => bytes.toString(name),
  decode: (text) => Buffer.from(text, name),
});
const BASE32 = 'ABCDEFGHIJKLMNOPQRSTUVWXYZ234567';
const bitsOf = (numbers: number[], width: number): string =>
  numbers.map((number) => number.toString(2).padStart(width, '0')).join('');

export const ENCODINGS = new Map<string, Encoding>([
  ...(['base64', 'base64url', 'hex'] as const).map((name) => [name, builtIn(name)] as const),
  ...['7bit', '8bit', 'binary', 'utf-8', 'utf8'].map((name) => [name, builtIn('utf8')] as const),
  ['base16', { ...builtIn('hex'), encode: (bytes) => bytes.toString('hex').toUpperCase() }],
  [
    'base32',
    {
      encode(bytes) {
        const text = bitsOf([...bytes], 8).replace(/.{1,5}/g, (bits) =>
          BASE32.charAt(Number.parseInt(bits.padEnd(5, '0'), 2)),
        );
        return text.padEnd(Math.ceil(text.length / 8) * 8, '=');
      },
      decode(text) {
        const bits = bitsOf(
          [...text.replaceAll('=', '')].map((digit) => BASE32.indexOf(digit)),
          5,
        );
        return Buffer.from((bits.match(/.{8}/g) ?? []).map((byte) => Number.parseInt(byte, 2)));
      },
    },
  ],
]);
const MOST_UNPACKED_BYTES = 64 * 2 ** 20;

export const PLAIN_TEXT: Encoding = builtIn('utf8');

/** The bytes that a text encodes, or `undefined` if it is not in that encoding. */
export function unpack({ encode, decode }: Encoding, text: string, isGzip: boolean): Buffer | undefined {
  const bytes = decode(text);
  // Node's decoders skip invalid characters, so check by encoding the result again.
  const plain = (spelling: string): string => spelling.replace(/=+$/, '').toLowerCase();
  if (plain(encode(bytes)) !== plain(text)) return undefined;
  return isGzip ? gunzipped(bytes) : bytes;
}

export function jsonIn(bytes: Buffer | undefined): Json | undefined {
  return bytes && isUtf8(bytes) ? tryParseJson(bytes.toString()) : undefined;
}

/** The value in a string. A condition need not repeat the encoding that the input schema gives, so each is tried. */
export function contentOf({ contentEncoding }: Keywords, text: string): Json | undefined {
  const declared = ENCODINGS.get(contentEncoding?.toLowerCase() ?? '');
  for (const encoding of declared ? [declared] : [PLAIN_TEXT, ...ENCODINGS.values()]) {
    const bytes = unpack(encoding, text, false);
    const value = jsonIn(bytes) ?? (bytes && jsonIn(gunzipped(bytes)));
    if (value !== undefined) return value;
  }
  return undefined;
}

/** A copy for `when` or `keeps`, in which `contentSchema` is enforced. In plain JSON Schema it is only an annotation. */
export function asCondition(root: SchemaNode | undefined): SchemaNode | undefined {
  const references = new Map<Reference, Reference>();
  const copyOf = (node: SchemaNode): SchemaNode => {
    if (typeof node === 'boolean' || !describesContent(node)) return node;
    const copy: Keywords = withChildren(node, copyOf);
    if (node.contentSchema !== undefined) copy.assertsContent = true;
    if (node.$ref) copy.$ref = references.get(node.$ref) ?? copyOfReference(node.$ref);
    return copy;
  };
  const copyOfReference = (reference: Reference): Reference => {
    const copy = { ...reference };
    references.set(reference, copy);
    copy.target = copyOf(reference.target);
    return copy;
  };
  return root === undefined ? undefined : copyOf(root);
}

function gunzipped(bytes: Buffer): Buffer | undefined {
  try {
    return gunzipSync(bytes, { maxOutputLength: MOST_UNPACKED_BYTES });
  } catch {
    return undefined;
  }
}
