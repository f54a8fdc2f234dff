import type { Keywords, SchemaNode } from '../../contract/schema/node.ts';
import { patternTest } from '../../contract/schema/patterns/pattern.ts';
import { typeOf } from '../../core/json/value.ts';

type Type = ReturnType<typeof typeOf>;

/** What the schemas say about one position in a message. XML and CSV need this, as they have no types of their own. */
export interface Hint {
  /** Every schema that may apply here. */
  nodes: Keywords[];
  types: ReadonlySet<Type>;
  /** The schemas name a type of number, and not just "integer". */
  allowsFraction: boolean;
  /** The members that must be there, whichever branch is taken. */
  required: string[];
  /** The members that the schemas name, in their order. */
  names: string[];
  /** Whether the first schema to name this member requires it. */
  requires(key: string): boolean;
  declares(key: string): boolean;
  member(key: string): Hint;
  item(index: number): Hint;
}

const KEYWORDS_BY_TYPE: [Type, (keyof Keywords)[]][] = [
  ['object', ['properties', 'required', 'patternProperties']],
  ['array', ['items', 'prefixItems', 'contains', 'minItems', 'maxItems']],
  ['number', ['minimum', 'maximum', 'exclusiveMinimum', 'exclusiveMaximum', 'multipleOf']],
];

/** The first schema that says anything of a place decides its type. */
export function hintOf(schemas: readonly SchemaNode[]): Hint {
  return hintFrom(
    schemas.map((schema) => [schema]),
    schemas.slice(0, 1),
  );
}

function hintFrom(ranks: SchemaNode[][], certain: SchemaNode[]): Hint {
  const possible = ranks.map((nodes) => unfolded(nodes, true));
  const sure = unfolded(certain, false);
  const [named, others] = [new Map<string | number, Hint>(), new Map<string | number, Hint>()];
  const inner = (known: typeof named, key: string | number, pick: (node: Keywords) => SchemaNode[]): Hint => {
    const hint =
      known.get(key) ??
      hintFrom(
        possible.map((nodes) => nodes.flatMap(pick)),
        sure.flatMap(pick),
      );
    known.set(key, hint);
    return hint;
  };
  const all = possible.flat();
  const declared = new Set(all.flatMap(({ properties = {} }) => Object.keys(properties)));
  const patterns = all
    .flatMap(({ patternProperties = {} }) => Object.keys(patternProperties))
    .map(patternTest);
  const prefixLength = Math.max(0, ...all.map(({ prefixItems = [] }) => prefixItems.length));
  const namesByRank = possible.map((nodes) => nodes.flatMap(namesIn));
  const requiredByRank = ranks.map((nodes) =>
    unfolded(nodes, false).flatMap(({ required = [] }) => required),
  );
  return {
    nodes: all,
    types: new Set(possible.map(typesIn).find((types) => types.length > 0)),
    allowsFraction: all.some(({ type }) => type?.includes('number')),
    required: sure.flatMap(({ required = [] }) => required),
    names: [...new Set(namesByRank.flat())],
    requires: (key) =>
      requiredByRank[namesByRank.findIndex((names) => names.includes(key))]?.includes(key) ?? false,
    declares: (key) => declared.has(key),
    // Keys that match the same patterns share a hint, so that endless new keys take no memory.
    member: (key) =>
      declared.has(key)
        ? inner(named, key, (node) => schemasOfMember(node, key))
        : inner(others, String(patterns.map((matches) => matches(key))), (node) =>
            schemasOfMember(node, key),
          ),
    item: (index) =>
      inner(others, Math.min(index, prefixLength), (node) => [
        node.prefixItems?.[index] ?? node.items ?? true,
      ]),
  };
}

function namesIn({ properties = {}, required = [] }: Keywords): string[] {
  return [...Object.keys(properties), ...required];
}

/** The schemas with all that they refer to or are made of, and with `withBranches`, all that may apply. */
export function unfolded(nodes: SchemaNode[], withBranches: boolean): Keywords[] {
  const found = new Set(nodes);
  for (const node of found) {
    if (typeof node !== 'object') continue;
    const { $ref, allOf = [], anyOf = [], oneOf = [], dependentSchemas = {} } = node;
    const branches = [...anyOf, ...oneOf, node.then, node.else, ...Object.values(dependentSchemas)];
    for (const next of [$ref?.target, ...allOf, ...(withBranches ? branches : [])]) if (next) found.add(next);
  }
  return [...found].filter((node) => typeof node === 'object');
}

function typesIn(nodes: Keywords[]): Type[] {
  const stated = nodes.flatMap(({ type = [], enum: values = [], const: only }): Type[] => [
    ...type.map((name) => (name === 'integer' ? 'number' : name)),
    ...(only === undefined ? values : [only]).map(typeOf),
  ]);
  if (stated.length > 0) return stated;
  return KEYWORDS_BY_TYPE.filter(([, signs]) => nodes.some((node) => signs.some((sign) => sign in node))).map(
    ([type]) => type,
  );
}

export function schemasOfMember(node: Keywords, key: string): SchemaNode[] {
  const { properties = {}, patternProperties = {}, additionalProperties = true } = node;
  const own = [
    ...(Object.hasOwn(properties, key) ? [properties[key] as SchemaNode] : []),
    ...Object.entries(patternProperties).flatMap(([pattern, schema]) =>
      patternTest(pattern)(key) ? [schema] : [],
    ),
  ];
  return own.length > 0 ? own : [additionalProperties];
}
