import type { Keywords, SchemaNode } from '../../contract/schema/node.ts';
import { ANNOTATIONS } from '../../contract/schema/node.ts';
import { acceptsDoubles } from '../../contract/schema/validator.ts';
import { isObject, type Json, typeOf } from '../../core/json/value.ts';
import { literal, NOTHING, numberOutline, oneOf, repeats, stringOutline } from './scalar-outlines.ts';

const UNDERSTOOD = [
  ...['type', 'properties', 'additionalProperties', 'required', 'items', 'minItems', 'maxItems'],
  ...['minimum', 'maximum', 'exclusiveMinimum', 'exclusiveMaximum'],
  ...['minLength', 'maxLength', 'pattern', 'format'],
];
const MOST = { depth: 16, keys: 200, literals: 300 };

/**
 * The source of a regular expression for JSON, read as Latin-1, that is laid out like `samples`. They must fit the
 * schema, and then so does all valid UTF-8 that it matches. No text matches in two ways, so failing takes linear time.
 */
export function outline(schema: SchemaNode, samples: Json[], depth = 0): string {
  if (schema === false || samples.length === 0 || depth > MOST.depth) return NOTHING;
  const node = schema === true ? {} : schema;
  const keywords = Object.keys(node).filter((keyword) => !ANNOTATIONS.includes(keyword));
  if (node.$ref && keywords.length === 1) return outline(node.$ref.target, samples, depth + 1);
  const ofEachType = (outlineOf: (alike: Json[]) => string): string =>
    oneOf(
      [...new Set(samples.map(typeOf))].map((type) =>
        outlineOf(samples.filter((each) => typeOf(each) === type)),
      ),
    );
  if (node.anyOf && keywords.length === 1) {
    return ofEachType((alike) => {
      const branch = node.anyOf?.find((each) => acceptsDoubles(each, alike[0] as Json)) ?? false;
      return outline(
        branch,
        alike.filter((each) => acceptsDoubles(branch, each)),
        depth + 1,
      );
    });
  }
  if (keywords.some((keyword) => !UNDERSTOOD.includes(keyword))) {
    const types = new Set(samples.map(typeOf));
    const listed = node.enum?.filter((each) => types.has(typeOf(each)) && acceptsDoubles(node, each));
    return literals(listed ?? samples);
  }
  return ofEachType((alike) => {
    const [first] = alike;
    if (typeof first === 'string') return stringOutline(node, JSON.stringify(alike).includes('\\'));
    if (typeof first === 'number')
      return numberOutline(
        node,
        alike.some((each) => Number(each) % 1),
      );
    if (Array.isArray(first)) return arrayOutline(node, alike as Json[][], depth);
    if (isObject(first)) return objectOutline(node, alike as Record<string, Json>[], depth);
    return literals(first === null ? [null] : [true, false]);
  });
}

function literals(values: Json[]): string {
  const scalars = values.filter((value) => value === null || typeof value !== 'object');
  return oneOf([...new Set(scalars)].slice(0, MOST.literals).map(literal));
}

function arrayOutline(
  { items = true, minItems, maxItems }: Keywords,
  samples: Json[][],
  depth: number,
): string {
  const item = outline(items, samples.flat(), depth + 1);
  return `\\[(?:${item}(?:, ?(?!\\])|(?=\\])))${repeats(minItems, maxItems)}\\]`;
}

function objectOutline(node: Keywords, samples: Record<string, Json>[], depth: number): string {
  const { properties = {}, additionalProperties = true } = node;
  const keys: string[] = [];
  // The fullest samples say most about the order.
  for (const own of samples.map(Object.keys).sort((a, b) => b.length - a.length)) {
    let at = -1;
    for (const key of own) {
      if (keys.includes(key)) at = keys.indexOf(key);
      else if (keys.length < MOST.keys) keys.splice(++at, 0, key);
      else return NOTHING;
    }
  }
  // The keys in every sample are mandatory in the pattern. They include all that the schema requires.
  const isConstant = keys.map((key) => samples.every((sample) => Object.hasOwn(sample, key)));
  const members = keys.map((key, at) => {
    const values = samples
      .filter((sample) => Object.hasOwn(sample, key))
      .map((sample) => sample[key] as Json);
    const schema = Object.hasOwn(properties, key) ? (properties[key] as SchemaNode) : additionalProperties;
    const after = isConstant.includes(true, at + 1)
      ? ', ?'
      : at === keys.length - 1
        ? ''
        : '(?:, ?(?=")|(?=\\}))';
    const member = `${literal(key)}: ?${outline(schema, values, depth + 1)}${after}`;
    return isConstant[at] ? member : `(?:${member})?`;
  });
  return `\\{${members.join('')}\\}`;
}
