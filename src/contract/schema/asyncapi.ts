import { formatPointer, parsePointer } from '../../core/json/pointer.ts';
import { type Json, member, members } from '../../core/json/value.ts';
import { SetupError } from '../files/setup-error.ts';
import type { Library, LocatedSchema } from './library.ts';

/** The objects that stand for payloads. `messages` is a list or a map of them. */
const PARTS = ['channel', 'operation', 'reply', 'messages', 'message', 'schema'] as const;
type Part = (typeof PARTS)[number];

/** What each key of each kind of object holds, in AsyncAPI 2 and 3. `*` is any key. */
const LAYOUT: Record<string, Record<string, string>> = {
  file: { channels: 'channels', operations: 'operations', components: 'components' },
  components: {
    channels: 'channels',
    operations: 'operations',
    replies: 'replies',
    messages: 'messages',
    schemas: 'schemas',
  },
  channels: { '*': 'channel' },
  operations: { '*': 'operation' },
  replies: { '*': 'reply' },
  messages: { '*': 'message' },
  schemas: { '*': 'schema' },
  channel: { messages: 'messages', publish: 'operation', subscribe: 'operation' },
  operation: { messages: 'messages', message: 'message', channel: 'channel', reply: 'reply' },
  reply: { messages: 'messages', channel: 'channel' },
  message: { oneOf: 'messages', payload: 'schema', headers: 'schema' },
  schema: { '*': 'schema' },
  // Traits, bindings and extensions.
  other: { payload: 'schema', headers: 'schema' },
};

/** A payload's schema, with the message that it was reached through, which may describe headers too. */
export type Payload = LocatedSchema & { message?: LocatedSchema };

/**
 * The schemas that a place in an AsyncAPI 2 or 3 file stands for: a channel or an operation for the payloads of its
 * messages. Read as a schema, such a place would allow anything.
 */
export function payloadsAt(site: LocatedSchema, pointer: string, library: Library): Payload[] {
  const kind = pointer.startsWith('/') && parsePointer(pointer).reduce(kindUnder, 'file');
  const part = PARTS.find((each) => each === kind);
  const location = site.source.locate(site.path);
  if (!part) {
    const [channel] = members(member(site.source.value, 'channels'));
    const remedy = `Point at a channel, an operation, a message or a schema, as in #${formatPointer(['channels', channel?.[0] ?? 'orders'])}.`;
    throw new SetupError(
      `#${pointer} of this AsyncAPI file is not the schema of a message`,
      remedy,
      location,
    );
  }
  const payloads = payloadsOf(site, part, library);
  if (payloads.length > 0) return payloads;
  throw new SetupError(`#${pointer} describes no payload`, 'Give its message a "payload".', location);
}

function kindUnder(kind: string, key: string): string {
  return String(member(LAYOUT[kind], key) ?? LAYOUT[kind]?.['*'] ?? 'other');
}

/** A message with no payload carries no JSON, and adds nothing. */
function payloadsOf(given: LocatedSchema, part: Part, library: Library, above: Json[] = []): Payload[] {
  if (part === 'schema') return [given];
  const site = library.dereferenced(given);
  if (above.includes(site.value))
    throw new SetupError(
      `this ${part} leads back to itself`,
      'Remove the "$ref" that does.',
      site.source.locate(site.path),
    );
  if (part === 'message') refuseOtherFormats(site);
  return keysToPayloads(site.value, part).flatMap((key) => {
    const child = library.child(site, key);
    if (child && part === 'message' && key === 'payload') return [{ ...child, message: site }];
    return child ? payloadsOf(child, kindUnder(part, key) as Part, library, [...above, site.value]) : [];
  });
}

function keysToPayloads(value: Json, part: Part): string[] {
  if (part === 'messages') return members(value).map(([key]) => key);
  if (part === 'message') return ['oneOf', 'payload'];
  if (part === 'channel') return ['messages', 'publish', 'subscribe'];
  // An operation or a reply that lists no messages has all those of its channel.
  return member(value, 'messages') === undefined ? ['message', 'channel'] : ['messages'];
}

export function refuseOtherFormats({ value, source, path }: LocatedSchema): void {
  const format = member(value, 'schemaFormat');
  if (typeof format !== 'string' || /asyncapi|openapi|avro|schema\+(json|yaml)/.test(format)) return;
  throw new SetupError(
    `this payload is in ${format}, not JSON Schema or Avro`,
    'Name its .proto file in the contract, or describe its JSON form with a JSON Schema.',
    source.locate([...path, 'schemaFormat']),
  );
}
