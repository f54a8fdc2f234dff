import type { Json } from '../../core/json/value.ts';
import { nativesOf } from './native/native.ts';
import type { Keywords, SchemaNode } from './node.ts';
import { accepts } from './validator.ts';

/**
 * The schema of a message's headers, as one object. A channel in AsyncAPI may have several messages, and then the
 * payload tells which headers go with it.
 */
export type HeaderSchemas = readonly { payload: SchemaNode; headers: SchemaNode }[];

/** Kept beside the schemas, so that nothing that walks a schema has to know of headers. */
const described = new WeakMap<Keywords, HeaderSchemas>();

/** The schema of any of these messages' payloads, which remembers their headers. */
export function payloadSchemaOf(messages: HeaderSchemas): SchemaNode {
  const payloads = messages.map(({ payload }) => payload);
  const [only = true, ...others] = payloads;
  if (messages.every(({ headers }) => headers === true))
    return others.length > 0 ? { anyOf: payloads } : only;
  // A copy of an Avro schema's translation would not lead back to that schema.
  const canCopy = others.length === 0 && typeof only === 'object' && nativesOf(only).length === 0;
  const schema = canCopy ? { ...only } : { anyOf: payloads };
  described.set(schema, messages);
  return schema;
}

/** The headers that the file of a schema describes with it, as AsyncAPI does. */
export function headersDescribedWith(schema: SchemaNode | undefined): HeaderSchemas | undefined {
  return typeof schema === 'object' ? described.get(schema) : undefined;
}

/** The schemas of which this payload's headers must fit one. Any will do for a payload that is itself invalid. */
export function headerSchemasFor(schemas: HeaderSchemas, payload: Json | undefined): SchemaNode[] {
  const fitting =
    schemas.length > 1 && payload !== undefined
      ? schemas.filter((each) => accepts(each.payload, payload))
      : [];
  return (fitting.length > 0 ? fitting : schemas).map(({ headers }) => headers);
}

/** One schema for the headers of any of the messages. */
export function anyHeadersOf(schemas: HeaderSchemas | undefined): SchemaNode {
  const [only = true, ...others] = (schemas ?? []).map(({ headers }) => headers);
  return others.length > 0 ? { anyOf: [only, ...others] } : only;
}
