import { isTelling, withoutCredentials } from '../../io/transports/credentials.ts';
import type { Traits } from '../../io/transports/transport.ts';
import { type Header, headerText, type WireMessage } from '../../io/transports/wire-message.ts';

/** What travels beside a message's body. */
export type Metadata = Omit<WireMessage, 'bytes'>;

/** Broader than what reports redact, since a credential that is forwarded reaches every reader of the destination. */
const CREDENTIAL_WORD =
  /(^|[-_])(auth|authentication|authorization|credentials?|hmac|jwt|oidc|passw(or)?d|secret|sig|signature|token)($|[-_\d])/i;
const JWT = /\beyJ[\w-]+\.[\w-]+\./;

/** The metadata that may be forwarded from the source: everything except credentials. */
export function metadataFrom({ key, headers, properties }: WireMessage, source: Traits): Metadata {
  return {
    key,
    headers: source.hasCredentialsInHeaders ? headers?.filter((header) => !isCredential(header)) : headers,
    properties,
  };
}

/** The metadata that the destination supports, without the reserved headers that it would act on. */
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
