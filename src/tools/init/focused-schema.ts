import type { Contract } from '../../contract/contract.ts';
import { coversAll, type Places, placesWithin } from '../../core/json/places.ts';
import { walk } from '../../core/json/pointer.ts';
import { isObject, type JsonObject, members } from '../../core/json/value.ts';

/** About 300 fields. */
const WIDE_SCHEMA_BYTES = 12_000;

/** A wide inferred schema without the optional fields that the stage has no use for. Nothing, for any other schema. */
export function focusedSchema(
  schema: JsonObject,
  { reads, writes, carries }: Pick<Contract, 'reads' | 'writes' | 'carries'>,
): JsonObject | undefined {
  if (!reads || JSON.stringify(schema).length < WIDE_SCHEMA_BYTES) return undefined;
  const written = writes.filter(({ length }) => length > 0);
  return withOnly(schema, [...reads, ...written, ...carries.map(({ from }) => from)]);
}

function withOnly(schema: JsonObject, places: Places): JsonObject {
  if (coversAll(places) || !isObject(schema.properties)) return schema;
  // `allOf` names what each kind of message requires.
  const required = new Set([...walk([schema.required ?? [], schema.allOf ?? []])].map(([, name]) => name));
  const properties = members(schema.properties).flatMap(([key, property]) => {
    const within = placesWithin(places, key);
    if (within.length === 0 && !required.has(key)) return [];
    return [[key, isObject(property) ? withOnly(property, within) : property]];
  });
  return { ...schema, properties: Object.fromEntries(properties) };
}
