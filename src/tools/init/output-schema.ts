import { type Places, valuesIn } from '../../core/json/places.ts';
import type { Path } from '../../core/json/pointer.ts';
import { isObject, type Json, type JsonObject, member } from '../../core/json/value.ts';
import { inferSchema } from './infer-schema.ts';

/** The input schema, with the types that were seen in each written place. */
export function outputSchema(input: JsonObject, writes: Places, outputs: Json[]): JsonObject {
  return writes.reduce((schema, place) => {
    const written = outputs.flatMap((output) => valuesIn(output, [place])).map(([, value]) => value);
    return withSchemaAt(schema, place, inferSchema(written, true));
  }, input);
}

function withSchemaAt(schema: JsonObject, [key, ...rest]: Path, leaf: JsonObject): JsonObject {
  if (key === undefined) return leaf;
  const within = (child: Json | undefined): JsonObject =>
    withSchemaAt(isObject(child) ? child : {}, rest, leaf);
  if (key === '*') {
    const keyword = schema.items ? 'items' : 'additionalProperties';
    return { ...schema, [keyword]: within(schema[keyword]) };
  }
  const properties = {
    ...(isObject(schema.properties) ? schema.properties : {}),
    [key]: within(member(schema.properties, key)),
  };
  // The stage may also remove a field that it writes, so the field is no longer required.
  const { required, ...others } = schema;
  const kept = Array.isArray(required) ? required.filter((name) => name !== key || rest.length > 0) : [];
  return { ...others, ...(kept.length > 0 ? { required: kept } : {}), properties };
}
