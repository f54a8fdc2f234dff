import { dirname, resolve } from 'node:path';
import { formatPointer } from '../../core/json/pointer.ts';
import { isObject, type JsonObject, member, members } from '../../core/json/value.ts';
import { booleanRemedy } from '../files/data-file.ts';
import { SetupError } from '../files/setup-error.ts';
import { refuseOtherFormats } from './asyncapi.ts';
import { ignoresRefSiblings } from './draft.ts';
import type { Library, LocatedSchema } from './library.ts';
import { avroPayload, isNativeFile, loadNative } from './native/load.ts';
import {
  HOLDS_SCHEMA,
  HOLDS_SCHEMA_LIST,
  HOLDS_SCHEMA_MAP,
  type Keywords,
  type Reference,
  type SchemaNode,
} from './node.ts';
import { plainKeywords, type Refuse } from './plain-keywords.ts';
import { refuseEndlessReferences } from './references.ts';

const MOST = { depth: 200, dynamicCopies: 10_000 };
/** Of the subschemas under one keyword. The work on branches and patterns grows with the square of their number. */
export const WIDEST = { allOf: 5000, anyOf: 5000, oneOf: 5000, patternProperties: 1000, properties: 20_000 };

/** For each dynamic anchor, the outermost schema that has claimed it on the way here. */
type Scope = ReadonlyMap<string, LocatedSchema>;

/** Rewrites a schema of any draft as a graph of `SchemaNode`. */
export function normalise(root: LocatedSchema, library: Library): SchemaNode {
  const references = new Map<string, Reference>();
  const unfinished: [Reference, LocatedSchema, Scope][] = [];
  let [count, dynamicCopies] = [0, 0];

  // A dynamic reference depends on the way in, so each way in gets its own copy of the target.
  function refer(name: string, site: LocatedSchema, scope: Scope): Reference {
    const key = [site, ...scope.values()]
      .map((each) => `${each.source.file}#${formatPointer(each.path)}`)
      .join();
    let reference = references.get(key);
    if (!reference) {
      reference = { name, target: true, locate: () => site.source.locate(site.path) };
      references.set(key, reference);
      if (scope.size > 0 && ++dynamicCopies > MOST.dynamicCopies)
        refuser(site)(
          '$dynamicAnchor',
          `dynamic anchors can be reached in more than ${MOST.dynamicCopies} ways`,
          'Use plain references.',
        );
      unfinished.push([reference, site, scope]);
    }
    return reference;
  }

  function referencesOf(site: LocatedSchema, scope: Scope): Reference[] {
    return ['$ref', '$dynamicRef', '$recursiveRef'].flatMap((keyword) => {
      const ref = member(site.value, keyword);
      if (ref === undefined) return [];
      if (typeof ref !== 'string') {
        return refuser(site)(
          keyword,
          `"${keyword}" must be text`,
          'In YAML, quote it: "#" starts a comment.',
        );
      }
      const [address = '', name = ''] = ref.split('#');
      if (isNativeFile(address)) {
        const [file, at] = [
          resolve(dirname(site.source.file), address),
          site.source.locate([...site.path, keyword]),
        ];
        return [{ name: ref, target: loadNative(file, name, library.folders, at) }];
      }
      const target = library.resolve(ref, site);
      const anchor = ref.split('#')[1] ?? '';
      const isDynamic = keyword !== '$ref' && target.resource.dynamicAnchors.has(anchor);
      return [refer(ref, (isDynamic && scope.get(anchor)) || target, scope)];
    });
  }

  function convert(site: LocatedSchema, outer: Scope): SchemaNode {
    const schema = site.value;
    if (typeof schema === 'boolean') return schema;
    if (!isObject(schema)) {
      const remedy = booleanRemedy(schema) ?? 'Write a schema here, such as { "type": "string" }.';
      throw new SetupError(
        'a schema must be an object, true or false',
        remedy,
        site.source.locate(site.path),
      );
    }
    count++;
    if (site.path.length > MOST.depth)
      refuser(site)(
        '',
        `this schema is nested deeper than the limit of ${MOST.depth}`,
        'Let it refer to itself with "$ref".',
      );
    // AsyncAPI 3 may wrap a schema together with the name of its format.
    if (typeof schema.schemaFormat === 'string' && schema.schema !== undefined) {
      refuseOtherFormats(site);
      const inner = library.child(site, 'schema') as LocatedSchema;
      return avroPayload(site, inner, library) ?? convert(inner, outer);
    }
    const scope = site.resource.dynamicAnchors.size
      ? new Map([...site.resource.dynamicAnchors, ...outer])
      : outer;
    const [$ref, ...otherRefs] = referencesOf(site, scope);
    if ($ref && ignoresRefSiblings(site.draft)) {
      return typeof schema.description === 'string' ? { $ref, description: schema.description } : { $ref };
    }
    for (const [keyword, most] of Object.entries(WIDEST))
      if (members(schema[keyword]).length > most)
        refuser(site)(
          keyword,
          `"${keyword}" has more schemas than the limit of ${most}`,
          'Join those that are alike: values in an "enum", or keys under one pattern.',
        );
    const child = (...keys: string[]): SchemaNode =>
      convert(library.child(site, ...keys) as LocatedSchema, scope);
    const node = { ...plainKeywords(schema, refuser(site)), ...subschemas(schema, child, refuser(site)) };
    if ($ref) node.$ref = $ref;
    if (otherRefs.length > 0)
      node.allOf = [...(node.allOf ?? []), ...otherRefs.map((each) => ({ $ref: each }))];
    // OpenAPI writes a nullable reference as `nullable` beside `allOf` or `oneOf`, with no type.
    const isNullable =
      schema.nullable === true && !node.type && ($ref || node.allOf || node.oneOf || node.anyOf);
    return isNullable ? { anyOf: [node, { type: ['null'] }] } : node;
  }

  const top = refer('#', root, new Map());
  for (const [reference, site, scope] of unfinished) reference.target = convert(site, scope);
  refuseEndlessReferences([...references.values()], count);
  return top.target;
}

function refuser(site: LocatedSchema): Refuse {
  return (keyword, problem, remedy) => {
    throw new SetupError(problem, remedy, site.source.locate([...site.path, keyword]));
  };
}

function subschemas(schema: JsonObject, child: (...keys: string[]) => SchemaNode, refuse: Refuse): Keywords {
  const node: Keywords = {};
  const list = (keyword: string): SchemaNode[] => {
    const value = schema[keyword];
    if (!Array.isArray(value))
      return refuse(keyword, `"${keyword}" must be a list of schemas`, 'Make it a list.');
    return value.map((_, index) => child(keyword, String(index)));
  };
  const isTuple = Array.isArray(schema.items);
  for (const keyword of HOLDS_SCHEMA) {
    if (schema[keyword] !== undefined && !(isTuple && keyword === 'items')) node[keyword] = child(keyword);
  }
  for (const keyword of HOLDS_SCHEMA_LIST) {
    if (schema[keyword] !== undefined) node[keyword] = list(keyword);
  }
  for (const keyword of HOLDS_SCHEMA_MAP) {
    const value = schema[keyword];
    if (value === undefined) continue;
    if (!isObject(value)) refuse(keyword, `"${keyword}" must be an object`, 'Give each name its schema.');
    node[keyword] = Object.fromEntries(members(value).map(([name]) => [name, child(keyword, name)]));
  }
  if (isTuple) node.prefixItems = list('items');
  if (isTuple && schema.additionalItems !== undefined) node.items = child('additionalItems');
  for (const [name, value] of members(schema.dependencies)) {
    if (!Array.isArray(value))
      node.dependentSchemas = { ...node.dependentSchemas, [name]: child('dependencies', name) };
  }
  return node;
}
