import { type Places, valuesIn } from '../../core/json/places.ts';
import type { Path } from '../../core/json/pointer.ts';
import { isObject, type Json, type JsonObject, member, members, typeOf } from '../../core/json/value.ts';
import { inferSchema } from './infer-schema.ts';

/**
 * The input schema, with what was seen in each written place. The fields are those of the `ordinary` outputs. Their
 * types, and which are required, go by the `unusual` outputs too, so that the schema blames no branch of the stage.
 */
export function outputSchema(
  input: JsonObject,
  writes: Places,
  ordinary: Json[],
  unusual: Json[],
): JsonObject {
  const all = [...ordinary, ...unusual];
  return writes.reduce((schema, place) => {
    const writtenIn = (outputs: Json[]): Json[] =>
      outputs.flatMap((output) => valuesIn(output, [place])).map(([, value]) => value);
    return withSchemaAt(schema, place, fitted(inferSchema(writtenIn(ordinary), true), writtenIn(all)), all);
  }, input);
}

/** The fields of `outline`, with the types that `values` have, and required where all of them have the field. */
function fitted(outline: Json | undefined, values: Json[]): JsonObject {
  const types = [...new Set(values.map(typeOf))].sort();
  if (member(outline, 'type') === undefined) return {};
  const schema: JsonObject = { type: types.length === 1 ? (types[0] as string) : types };
  const items = member(outline, 'items');
  if (items) schema.items = fitted(items, values.filter((value) => Array.isArray(value)).flat());
  const objects = values.filter(isObject);
  const fields = members(member(outline, 'properties'));
  const required = fields.map(([key]) => key).filter((key) => isInAll(objects, key));
  if (required.length > 0) schema.required = required;
  if (fields.length > 0)
    schema.properties = Object.fromEntries(
      fields.map(([key, field]) => [key, fitted(field, valuesOf(objects, key))]),
    );
  return schema;
}

function withSchemaAt(
  schema: JsonObject,
  [key, ...rest]: Path,
  leaf: JsonObject,
  values: Json[],
): JsonObject {
  if (key === undefined) return leaf;
  const within = (child: Json | undefined): JsonObject =>
    withSchemaAt(isObject(child) ? child : {}, rest, leaf, valuesOf(values, key));
  if (key === '*') {
    const keyword = schema.items ? 'items' : 'additionalProperties';
    return { ...schema, [keyword]: within(schema[keyword]) };
  }
  // The stage may change the field that tells the kinds of message apart, so what each kind requires is left out.
  const { required, allOf: _, properties, ...others } = schema;
  const kept = members(required).flatMap(([, name]) => (name === key ? [] : [name]));
  if (isInAll(values.filter(isObject), key)) kept.push(key);
  return {
    ...others,
    ...(kept.length > 0 ? { required: kept } : {}),
    properties: { ...(isObject(properties) ? properties : {}), [key]: within(member(properties, key)) },
  };
}

function valuesOf(containers: Json[], key: string): Json[] {
  return containers.flatMap((container) => valuesIn(container, [[key]]).map(([, value]) => value));
}

function isInAll(objects: JsonObject[], key: string): boolean {
  return objects.length > 0 && objects.every((object) => Object.hasOwn(object, key));
}
