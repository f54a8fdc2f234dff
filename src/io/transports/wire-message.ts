import { isUtf8 } from 'node:buffer';
import type { KeyCodec } from '../../contract/ports/key-codec.ts';
import { tryParseJson } from '../../core/json/parse.ts';
import type { Envelope, Parcel } from '../../core/message.ts';
import type { Traits } from './transport.ts';

/** A message as a transport holds it. A transport ignores the parts that it has no place for. */
export interface WireMessage {
  /** `null` is a tombstone, which only a transport with the trait `tombstones` takes or gives. */
  bytes: Buffer | null;
  key?: Buffer;
  /** In order. A name may come more than once. */
  headers?: Header[];
  /** AMQP's `content_type`, `correlation_id` and so on. */
  properties?: Record<string, unknown>;
  /** What HTTP said of a body that came. */
  contentType?: string;
}

export type Header = [name: string, value: string | Buffer | null | TypedValue];

/** A number, a boolean, a time, a list or a table. Only AMQP has these: other transports get the text. */
export interface TypedValue {
  /** As JSON. */
  text: string;
  /** With its exact types, if it came from AMQP. */
  amqp?: unknown;
}

/** How a tombstone is spelt wherever a message must have bytes. */
export const NULL_MESSAGE = Buffer.from('null');

export function bodyOf({ bytes }: WireMessage): Buffer {
  return bytes ?? NULL_MESSAGE;
}

export function headerBytes(value: Header[1]): Buffer {
  return Buffer.isBuffer(value) ? value : Buffer.from(headerText(value));
}

/** Bytes that are not UTF-8 are given in base64, so that values that differ stay different. */
export function headerText(value: Header[1]): string {
  if (Buffer.isBuffer(value)) return value.toString(isUtf8(value) ? 'utf8' : 'base64');
  return typeof value === 'string' ? value : (value?.text ?? '');
}

export function sizeOf({ bytes, key, headers = [] }: WireMessage): number {
  return headers.reduce(
    (sum, [name, value]) => sum + name.length + headerBytes(value).length,
    (bytes?.length ?? 0) + (key?.length ?? 0),
  );
}

/** The key, headers and properties as text, which is how contracts and steps state them. */
export function envelopeOf(message: WireMessage, traits?: Traits, keyCodec?: KeyCodec): Envelope | undefined {
  const { bytes, key, headers = [], contentType } = message;
  const properties = Object.entries(message.properties ?? {}).map(([name, value]) => [name, String(value)]);
  if (bytes && !key && !contentType && headers.length + properties.length === 0) return undefined;
  const texts = new Map<string, string>();
  for (const [name, value] of headers) {
    const earlier = traits?.joinsRepeatedHeaders && texts.has(name) ? `${texts.get(name)}, ` : '';
    texts.set(name, earlier + headerText(value));
  }
  const typed = (traits?.typedHeaders ? headers : []).flatMap(([name, value]) =>
    typeof value === 'string' || Buffer.isBuffer(value) ? [] : [[name, value && tryParseJson(value.text)]],
  );
  return {
    key: key && headerText(key),
    ...(key && keyCodec?.read(key)),
    headers: Object.fromEntries(texts),
    ...(typed.length > 0 && { typedHeaders: Object.fromEntries(typed) }),
    ...(properties.length > 0 && { properties: Object.fromEntries(properties) }),
    ...(contentType && { contentType }),
    ...(!bytes && { isTombstone: true }),
  };
}

export function wireMessageOf({ bytes, envelope }: Parcel, traits: Traits, keyCodec?: KeyCodec): WireMessage {
  if (!envelope) return { bytes };
  const { key, typedHeaders = {} } = envelope;
  return {
    bytes: traits.tombstones && envelope.isTombstone ? null : bytes,
    key: key === undefined ? undefined : (keyCodec?.write(key) ?? Buffer.from(key)),
    headers: Object.entries(envelope.headers ?? {}).map(([name, text]): Header => {
      if (!traits.typedHeaders || !Object.hasOwn(typedHeaders, name)) return [name, text];
      return [name, typedHeaders[name] === null ? null : { text }];
    }),
    ...(traits.properties && { properties: envelope.properties }),
  };
}
