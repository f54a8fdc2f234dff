import { isTelling, withoutCredentials } from '../../io/transports/credentials.ts';
import type { Traits } from '../../io/transports/transport.ts';
import { type Header, headerText, type WireMessage } from '../../io/transports/wire-message.ts';

/** What travels beside a message's body. */
export type Metadata = Omit<WireMessage, 'bytes'>;

/** Wider than what a report hides: a header that is wrongly kept is stored for all the destination's readers. */
const CREDENTIAL_WORD =
  /(^|[-_])(auth|authentication|authorization|credentials?|hmac|jwt|oidc|passw(or)?d|secret|sig|signature|token)($|[-_\d])/i;
const JWT = /\beyJ[\w-]+\.[\w-]+\./;

/** What may leave the source. */
export function metadataFrom({ key, headers, properties }: WireMessage, source: Traits): Metadata {
  return {
    key,
    headers: source.hasCredentialsInHeaders ? headers?.filter((header) => !isCredential(header)) : headers,
    properties,
  };
}

/** What the destination has a place for, and would not take as an order. */
export function metadataFor({ key, headers = [], properties = {} }: Metadata, sink: Traits): Metadata {
  const kept = sink.headers ? headers.filter(([name]) => !sink.reservedHeaders?.test(name)) : [];
  return {
    ...(sink.keys && key && { key }),
    ...(kept.length > 0 && { headers: kept }),
    ...(sink.properties && Object.keys(properties).length > 0 && { properties }),
  };
}

function isCredential([name, value]: Header): boolean {
  const text = headerText(value);
  return (
    CREDENTIAL_WORD.test(name) ||
    isTelling(name.replaceAll('-', '_')) ||
    JWT.test(text) ||
    withoutCredentials(text) !== text
  );
}
