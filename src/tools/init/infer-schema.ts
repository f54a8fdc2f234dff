import type { Keywords } from '../../contract/schema/node.ts';
import { WIDEST } from '../../contract/schema/normalise.ts';
import { accepts } from '../../contract/schema/validator.ts';
import { isIntegerLiteral, toDouble } from '../../core/json/number.ts';
import { coversAll, type Places, placesWithin } from '../../core/json/places.ts';
import { isNumber, isObject, type Json, type JsonObject, members, typeOf } from '../../core/json/value.ts';

/** Strictly, "a:b" is a URI and "react@latest" an email address, so the patterns ask for stronger evidence. */
const FORMATS: Keywords[] = [
  ...['date-time', 'iso-date-time', 'date', 'uuid', 'ipv4'].map((format) => ({ format })),
  { format: 'email', pattern: '@.+\\.' },
  { format: 'uri', pattern: '^[a-z]+://' },
];
const ENUM = { mostValues: 8, fewestSamples: 20, fewestOfEach: 3, longest: 30 };
/** An object with more keys than this, most of them rare, is a map and not a record. */
const MOST_RARE_KEYS = 40;
/** Deeper values are left unconstrained, so that the schema stays within the limit on nesting. */
const DEEPEST = 32;

/**
 * A schema that all the samples fit. Objects allow other keys. `loose` gives types only, for when there are too few
 * samples to say more. Values in the `hidden` places are stand-ins for redacted data, so they never form an enum.
 */
export function inferSchema(samples: Json[], loose = false, hidden: Places = [], depth = 0): JsonObject {
  const types = [...new Set(samples.map(typeOf))].sort() as string[];
  if (types.length === 0 || depth > DEEPEST) return {};
  const numbers = samples.filter(isNumber);
  if (!loose && numbers.length > 0 && numbers.every(isIntegerLiteral))
    types[types.indexOf('number')] = 'integer';
  const schema: JsonObject = { type: types.length === 1 ? (types[0] as string) : types };
  if (!loose && numbers.length > 0 && numbers.every((number) => toDouble(number) >= 0)) schema.minimum = 0;
  if (!loose) Object.assign(schema, describeText(samples, coversAll(hidden)));
  const items = samples.flatMap((sample) => (Array.isArray(sample) ? sample : []));
  if (items.length > 0) schema.items = inferSchema(items, loose, placesWithin(hidden, '0'), depth + 1);
  const objects = samples.filter(isObject);
  return objects.length > 0 ? { ...schema, ...describeObjects(objects, loose, hidden, depth + 1) } : schema;
}

function describeText(samples: Json[], isHidden: boolean): JsonObject {
  const texts = samples.filter((sample) => typeof sample === 'string');
  if (texts.length === 0) return {};
  const format = FORMATS.find((node) => texts.every((text) => accepts(node, text)))?.format;
  if (format) return { format };
  const counts = new Map<string, number>();
  for (const text of texts) counts.set(text, (counts.get(text) ?? 0) + 1);
  const isEnum =
    !isHidden &&
    texts.length === samples.length &&
    texts.length >= ENUM.fewestSamples &&
    counts.size > 1 &&
    counts.size <= ENUM.mostValues &&
    [...counts].every(
      ([text, count]) => count >= ENUM.fewestOfEach && text.length <= ENUM.longest && !/\s/.test(text),
    );
  return isEnum ? { enum: [...counts.keys()].sort() } : {};
}

function describeObjects(objects: JsonObject[], loose: boolean, hidden: Places, depth: number): JsonObject {
  const byKey = new Map<string, Json[]>();
  for (const [key, value] of objects.flatMap(members)) {
    if (!byKey.get(key)?.push(value)) byKey.set(key, [value]);
  }
  const rare = [...byKey.values()].filter((values) => values.length <= Math.max(1, objects.length / 20));
  const isMap = objects.length > 1 && rare.length > MOST_RARE_KEYS && rare.length > 0.9 * byKey.size;
  if (isMap || byKey.size > WIDEST.properties) {
    return {
      additionalProperties: inferSchema([...byKey.values()].flat(), loose, placesWithin(hidden, '*'), depth),
    };
  }
  const required = loose
    ? []
    : [...byKey].filter(([, values]) => values.length === objects.length).map(([key]) => key);
  const properties = Object.fromEntries(
    [...byKey].map(([key, values]) => [key, inferSchema(values, loose, placesWithin(hidden, key), depth)]),
  );
  return { ...(required.length > 0 ? { required } : {}), ...(byKey.size > 0 ? { properties } : {}) };
}
