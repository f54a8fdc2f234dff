// What a schema says of a place in a message. In a place, `*` is any one key or index.
import type { Path } from '../../core/json/pointer.ts';
import type { Keywords, SchemaNode } from './node.ts';

const INDEX = /^(\d+|\*)$/;

export function declares(schema: SchemaNode, place: Path): boolean {
  return place.length === 0 || schemasAt(schema, place).length > 0;
}

/** The names that any branch gives to the members of the value at `place`. */
export function namesAt(schema: SchemaNode, place: Path): string[] {
  return branchesOf(schemasAt(schema, place)).flatMap(namesIn);
}

/** The types that any branch names for the value at `place`. */
export function typesAt(schema: SchemaNode, place: Path): string[] {
  return branchesOf(schemasAt(schema, place)).flatMap(({ type = [] }) => type);
}

/** Each definition is listed once, under the shortest way to it. */
export function declaredPlaces(schema: SchemaNode): Path[] {
  const seen = new Set<Keywords>();
  const found: [Path, SchemaNode[]][] = [[[], [schema]]];
  for (const [path, schemas] of found) {
    const nodes = branchesOf(schemas).filter((node) => !seen.has(node));
    for (const node of nodes) seen.add(node);
    for (const key of new Set(nodes.flatMap((node) => (node.items ? ['*'] : namesIn(node)))))
      found.push([[...path, key], nodes.flatMap((node) => membersOf(node, key))]);
  }
  return found.map(([path]) => path);
}

/** True only where it is certain that no valid message has a value there. */
export function forbids(schema: SchemaNode, place: Path): boolean {
  if (typeof schema === 'boolean') return !schema;
  const [key, ...rest] = place;
  if (key === undefined) return false;
  const { $ref, allOf = [], anyOf, oneOf, type, properties = {}, patternProperties, items } = schema;
  const here = (each: SchemaNode): boolean => forbids(each, place);
  if (($ref && here($ref.target)) || allOf.some(here) || anyOf?.every(here) || oneOf?.every(here))
    return true;
  const other = patternProperties ? true : (schema.additionalProperties ?? true);
  const named = Object.entries(properties).flatMap(([name, each]) =>
    key === '*' || key === name ? [each] : [],
  );
  const inObject = key === '*' || named.length === 0 ? [...named, other] : named;
  const inArray = INDEX.test(key) ? [...(schema.prefixItems ?? []), items ?? true] : [];
  return [
    ...(type?.includes('object') === false ? [] : inObject),
    // A closed object is often written with no type.
    ...((type ? type.includes('array') : !schema.properties) ? inArray : []),
  ].every((each) => forbids(each, rest));
}

function schemasAt(schema: SchemaNode, place: Path): SchemaNode[] {
  return place.reduce(
    (schemas, key) => branchesOf(schemas).flatMap((node) => membersOf(node, key)),
    [schema],
  );
}

function namesIn({ properties = {}, required = [] }: Keywords): string[] {
  return [...Object.keys(properties), ...required];
}

function membersOf(node: Keywords, key: string): SchemaNode[] {
  const {
    properties = {},
    additionalProperties,
    patternProperties = {},
    prefixItems = [],
    items,
    type,
  } = node;
  const named = namesIn(node).filter((name) => key === '*' || key === name);
  // Next to `properties`, `additionalProperties` does not count as declaring a particular name.
  const isMap = key === '*' || !node.properties;
  return [
    ...named.map((name) => (Object.hasOwn(properties, name) ? properties[name] : true)),
    ...(isMap ? [additionalProperties, ...Object.values(patternProperties)] : []),
    ...(INDEX.test(key) ? [...prefixItems, items ?? type?.includes('array')] : []),
  ].filter((each): each is SchemaNode => Boolean(each));
}

function branchesOf(schemas: SchemaNode[]): Keywords[] {
  const found = new Set<SchemaNode | undefined>(schemas);
  for (const node of found) {
    if (typeof node !== 'object') continue;
    const { $ref, allOf = [], anyOf = [], oneOf = [], dependentSchemas = {} } = node;
    const more = [...allOf, ...anyOf, ...oneOf, ...Object.values(dependentSchemas)];
    for (const each of [$ref?.target, node.then, node.else, ...more]) found.add(each);
  }
  return [...found].filter((node) => typeof node === 'object');
}
