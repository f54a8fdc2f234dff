// What a key, a header or a property can hold. A message that would need more is not sent to that stage.

import { formatPointer, valueAt } from '../../core/json/pointer.ts';
import type { Json } from '../../core/json/value.ts';
import { hintOf, unfolded } from '../../io/formats/hint.ts';
import type { Traits } from '../../io/transports/transport.ts';
import type { Contract } from '../contract.ts';
import { headerSchemasFor } from '../schema/header-schemas.ts';
import { schemasOfKey } from '../schema/members.ts';
import type { SchemaNode } from '../schema/node.ts';
import { typesAt } from '../schema/places.ts';
import { accepts } from '../schema/validator.ts';
import { labelText, pointersAmong } from './envelope.ts';
import { asDeclared, headerHint } from './header-values.ts';
import { whyNotProperty } from './properties.ts';

/** HTTP servers refuse a header of more than 8 KB, and AMQP must fit them all in one frame. */
const LONGEST_HEADER_BYTES = 4096;
const LONE_SURROGATE = /\p{Surrogate}/u;

export function canCarryHeader(carrier: Traits | undefined, text: string): boolean {
  return (
    Buffer.byteLength(text) <= LONGEST_HEADER_BYTES &&
    !LONE_SURROGATE.test(text) &&
    (carrier?.headerValues?.test(text) ?? true)
  );
}

export function takesLabelsFromMessages({ envelope: { headers, properties } }: Contract): boolean {
  return pointersAmong(headers).length + pointersAmong(properties).length > 0;
}

/** Why a header or a property that is taken from this message could not be sent. */
export function whyUnlabelled({ envelope, carriers }: Contract, value: Json): string | undefined {
  const carrier = carriers?.input;
  if (!carrier) return undefined;
  for (const [name, place] of carrier.headers ? pointersAmong(envelope.headers) : []) {
    const part = valueAt(value, place) ?? undefined;
    if (part === undefined) continue;
    const text = labelText(part);
    if (!canCarryHeader(carrier, text))
      return `${carrier.title} cannot carry ${formatPointer(place)} in the header "${name}"`;
    const schemas = envelope.inputHeaders ? headerSchemasFor(envelope.inputHeaders, value) : [true];
    if (!schemas.some((schema) => allowsHeader(schema, name, text)))
      return `${formatPointer(place)} does not fit the schema of the header "${name}"`;
  }
  for (const [name, place] of carrier.properties ? pointersAmong(envelope.properties) : []) {
    const part = valueAt(value, place) ?? undefined;
    const why = part === undefined ? undefined : whyNotProperty(name, labelText(part));
    if (why) return `${formatPointer(place)} is no ${name}, which ${why}`;
  }
  return undefined;
}

/** Whether a schema of all the headers lets this one have this text. */
export function allowsHeader(schema: SchemaNode, name: string, text: string): boolean {
  const value = asDeclared(text, headerHint(schema).member(name));
  return schemasOfKey(unfolded([schema], false), name).every((each) => accepts(each, value));
}

/** Steers generation: a field that becomes a header of its own type must fit that header's schema. */
export function pinnedByHeaders({ envelope: { headers, inputHeaders = [] }, input }: Contract): SchemaNode[] {
  const [only, ...others] = inputHeaders;
  if (!only || others.length > 0) return [];
  return pointersAmong(headers).flatMap(([name, place]) => {
    const wanted = schemasOfKey(unfolded([only.headers], false), name);
    const types: ReadonlySet<string> = hintOf([{ allOf: wanted }]).types;
    const isAlike = typesAt(input, place).every((type) => types.has(type === 'integer' ? 'number' : type));
    if (wanted.length === 0 || !(isAlike || types.size === 0)) return [];
    return [place.reduceRight<SchemaNode>(within, { allOf: wanted })];
  });
}

function within(schema: SchemaNode, key: string): SchemaNode {
  const prefixItems = /^\d$/.test(key) ? [...Array<SchemaNode>(Number(key)).fill(true), schema] : undefined;
  return { properties: { [key]: schema }, ...(prefixItems && { prefixItems }) };
}
