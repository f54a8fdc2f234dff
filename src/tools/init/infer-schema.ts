import type { Keywords } from '../../contract/schema/node.ts';
import { WIDEST } from '../../contract/schema/normalise.ts';
import { accepts } from '../../contract/schema/validator.ts';
import { isIntegerLiteral, toDouble } from '../../core/json/number.ts';
import { coversAll, type Places, placesWithin } from '../../core/json/places.ts';
import type { Path } from '../../core/json/pointer.ts';
import {
  isNumber,
  isObject,
  type Json,
  type JsonObject,
  member,
  members,
  typeOf,
} from '../../core/json/value.ts';
import { isIdName } from './infer-id.ts';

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
const RANGE = { headroom: 1000, atLeast: 1e6 };
/** In seconds since 1970. */
const YEAR = { 2000: 946_684_800, 2050: 2_524_608_000, 2100: 4_102_444_800 };

/**
 * A schema that all the samples fit. Objects allow other keys. `loose` gives types only, for when there are too few
 * samples to say more. Values in the `hidden` places are stand-ins for redacted data, so they never form an enum.
 */
export function inferSchema(
  samples: Json[],
  loose = false,
  hidden: Places = [],
  path: Path = [],
): JsonObject {
  const types = [...new Set(samples.map(typeOf))].sort() as string[];
  if (types.length === 0 || path.length > DEEPEST) return {};
  const numbers = samples.filter(isNumber);
  if (!loose && numbers.length > 0 && numbers.every(isIntegerLiteral))
    types[types.indexOf('number')] = 'integer';
  const schema: JsonObject = { type: types.length === 1 ? (types[0] as string) : types };
  if (!loose && numbers.length > 0)
    Object.assign(schema, rangeOf(numbers.map(toDouble), isIdName(path.at(-1))));
  if (!loose) Object.assign(schema, describeText(samples, coversAll(hidden)));
  const items = samples.flatMap((sample) => (Array.isArray(sample) ? sample : []));
  if (items.length > 0) schema.items = inferSchema(items, loose, placesWithin(hidden, '0'), [...path, '*']);
  const objects = samples.filter(isObject);
  return objects.length > 0 ? { ...schema, ...describeObjects(objects, loose, hidden, path) } : schema;
}

/** Leaves room for future traffic, without inviting 2^63 where the traffic holds small counts. */
function rangeOf(numbers: number[], isId: boolean): JsonObject {
  const isSigned = numbers.some((number) => number < 0);
  const timeUnit = [1, 1e3, 1e6].find((unit) =>
    numbers.every((number) => number >= YEAR[2000] * unit && number <= YEAR[2050] * unit),
  );
  if (timeUnit && !isId) return { minimum: 0, maximum: YEAR[2100] * timeUnit };
  const largest = numbers.reduce((most, number) => Math.max(most, Math.abs(number)), 0);
  const roomy = Math.max(RANGE.atLeast, 10 ** Math.ceil(Math.log10(largest * RANGE.headroom)));
  // Traffic that comes near 2^53 is 64 bits wide, and generation stops there by itself.
  if (roomy > Number.MAX_SAFE_INTEGER) return isSigned ? {} : { minimum: 0 };
  const maximum = isId ? Number.MAX_SAFE_INTEGER : roomy;
  return { minimum: isSigned ? -maximum : 0, maximum };
}

/**
 * Where one enum field says what kind of message it is, requires of each kind the fields that are its own. Otherwise a
 * stage would be sent a refund without an amount, and be blamed for failing on it.
 */
export function withKinds(schema: JsonObject, samples: Json[]): JsonObject {
  const choices = members(schema.properties).map(([key, property]) => {
    const kinds = members(member(property, 'enum')).map(([, value]) => ({
      value,
      messages: samples.filter((sample) => member(sample, key) === value),
    }));
    return kinds.flatMap(({ value, messages }) => {
      const required = members(messages[0])
        .map(([name]) => name)
        .filter((name) => messages.every((message) => member(message, name) !== undefined))
        .filter((name) =>
          kinds.some((other) => other.messages.every((each) => member(each, name) === undefined)),
        );
      const condition = { required: [key], properties: { [key]: { const: value } } };
      return required.length > 0 ? [{ if: condition, then: { required } }] : [];
    });
  });
  const [allOf = []] = choices.sort((a, b) => b.length - a.length);
  return allOf.length > 0 ? { ...schema, allOf } : schema;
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

function describeObjects(objects: JsonObject[], loose: boolean, hidden: Places, path: Path): JsonObject {
  const byKey = new Map<string, Json[]>();
  for (const [key, value] of objects.flatMap(members)) {
    if (!byKey.get(key)?.push(value)) byKey.set(key, [value]);
  }
  const rare = [...byKey.values()].filter((values) => values.length <= Math.max(1, objects.length / 20));
  const isMap = objects.length > 1 && rare.length > MOST_RARE_KEYS && rare.length > 0.9 * byKey.size;
  if (isMap || byKey.size > WIDEST.properties) {
    return {
      additionalProperties: inferSchema([...byKey.values()].flat(), loose, placesWithin(hidden, '*'), [
        ...path,
        '*',
      ]),
    };
  }
  const required = loose
    ? []
    : [...byKey].filter(([, values]) => values.length === objects.length).map(([key]) => key);
  const properties = Object.fromEntries(
    [...byKey].map(([key, values]) => [
      key,
      inferSchema(values, loose, placesWithin(hidden, key), [...path, key]),
    ]),
  );
  return { ...(required.length > 0 ? { required } : {}), ...(byKey.size > 0 ? { properties } : {}) };
}
