import {
  declaredKeys,
  prefixLength,
  requiredKeys,
  schemasOfItem,
  schemasOfKey,
} from '../../contract/schema/members.ts';
import type { Keywords, SchemaNode, TypeName } from '../../contract/schema/node.ts';
import { memo, memoByPair } from '../../core/json/memo.ts';
import { isNumber, type Json, typeOf } from '../../core/json/value.ts';
import { type Choice, choicesOf, nameOfOption } from './choices.ts';
import { fits, logicMisfit, plainMisfit } from './fits.ts';
import { ALL_TYPES } from './negation.ts';

/** All that several schemas ask of one value, with `$ref` and `allOf` followed. Equal shapes are one object. */
export interface Shape {
  nodes: Keywords[];
  /** The keyword through which nothing can fit, where that shows at once. */
  conflict?: string;
  /** The types that `type` allows. */
  types: TypeName[];
  /** The allowed types that the schema's keywords hint at, or all of them if there is no hint. */
  likelyTypes: TypeName[];
  /** All that can fit, where there is a `const` or an `enum`. */
  values?: Json[];
  /** The choices of which no option has been taken yet. */
  choices: Choice[];
}

const HINTS: [TypeName, (keyof Keywords)[]][] = [
  [
    'object',
    ['properties', 'required', 'patternProperties', 'additionalProperties', 'propertyNames', 'minProperties'],
  ],
  ['array', ['items', 'prefixItems', 'contains', 'minItems', 'maxItems']],
  ['string', ['pattern', 'minLength', 'maxLength', 'format', 'contentEncoding', 'contentMediaType']],
  ['number', ['minimum', 'maximum', 'exclusiveMinimum', 'exclusiveMaximum', 'multipleOf']],
];
const SILENT = ['$ref', 'allOf', 'title', 'description'];

interface Registry {
  shape?: Shape;
  next: WeakMap<Keywords, Registry>;
}

const registry: Registry = { next: new WeakMap() };
const NOTHING: Shape = { nodes: [], conflict: 'false', types: [], likelyTypes: [], choices: [] };

const saysSomething = memo(
  (node: Keywords) =>
    nameOfOption(node) !== undefined || Object.keys(node).some((key) => !SILENT.includes(key)),
);

export function shapeOf(...schemas: SchemaNode[]): Shape {
  return extend([], schemas);
}

const narrowing = memoByPair(({ nodes }: Shape, schema: Keywords) => extend(nodes, [schema]));

/** The shape of the values that also fit `schema`. */
export function narrowed(shape: Shape, schema: SchemaNode): Shape {
  if (shape.conflict || typeof schema === 'boolean') return schema ? shape : NOTHING;
  return narrowing(shape, schema);
}

function extend(start: Keywords[], schemas: SchemaNode[]): Shape {
  const nodes = new Set(start);
  const add = (node: SchemaNode): boolean => {
    if (typeof node === 'boolean') return node;
    if (nodes.has(node)) return true;
    if (saysSomething(node)) nodes.add(node);
    return add(node.$ref?.target ?? true) && (node.allOf?.every(add) ?? true);
  };
  if (!schemas.every(add)) return NOTHING;
  let entry = registry;
  for (const node of nodes) {
    if (!entry.next.has(node)) entry.next.set(node, { next: new WeakMap() });
    entry = entry.next.get(node) as Registry;
  }
  return (entry.shape ??= describe(nodes));
}

function describe(set: Set<Keywords>): Shape {
  const nodes = [...set];
  const allows = ({ type }: Keywords, name: TypeName): boolean =>
    !type || type.includes(name) || (name === 'integer' && type.includes('number'));
  const types = ALL_TYPES.filter((name) => nodes.every((node) => allows(node, name)));
  const choices = nodes
    .flatMap(choicesOf)
    .filter(({ options }) => !options.some((option) => set.has(option)));
  // With every key present, all shapes have one layout, and the search reads them faster.
  const shape: Shape = {
    nodes,
    types,
    likelyTypes: likelyAmong(types, nodes),
    choices,
    values: undefined,
    conflict: undefined,
  };
  const listing = nodes.find((node) => node.const !== undefined || node.enum);
  if (listing)
    shape.values = (listing.enum ?? [listing.const as Json]).filter((value) => !misfit(shape, value));
  if (types.length === 0) shape.conflict = 'type';
  else if (shape.values?.length === 0) shape.conflict = listing?.enum ? 'enum' : 'const';
  else if (choices.some(({ keyword, options }) => keyword === 'not' && options.length === 0))
    shape.conflict = 'not';
  return shape;
}

function likelyAmong(types: TypeName[], nodes: Keywords[]): TypeName[] {
  if (nodes.some((node) => node.type)) return types;
  const hinted = HINTS.filter(([, keywords]) => nodes.some((node) => keywords.some((key) => key in node)));
  const refused = nodes.flatMap(({ not }) => (typeof not === 'object' && not.enum) || []);
  const likely = new Set<TypeName>([
    ...hinted.map(([type]) => type),
    ...refused
      .map((value) => (isNumber(value) ? 'integer' : typeOf(value)))
      .filter((type) => type !== 'null'),
  ]);
  return likely.size > 0 ? [...likely] : types;
}

/** The keyword that refuses the value, if any does. */
export function misfit(shape: Shape, value: Json): string | undefined {
  if (shape.conflict) return shape.conflict;
  for (const node of shape.nodes) {
    const keyword = plainMisfit(node, value) ?? logicMisfit(node, value);
    if (keyword) return keyword;
  }
  return undefined;
}

/** The shape with every choice settled as this value settles it. */
export function settledBy(shape: Shape, value: Json): Shape {
  for (const { keyword, options } of shape.choices) {
    const option = keyword === 'not' ? undefined : options.find((each) => fits(each, value));
    if (option) return settledBy(narrowed(shape, option), value);
  }
  return shape;
}

const knownMembers = memo((_: Shape) => new Map<string | number, Shape>());

/** The shape under a key of an object, or at an index of an array. Unsettled choices have no say. */
export function memberShape(shape: Shape, key: string | number): Shape {
  const known = knownMembers(shape);
  let found = known.get(key);
  if (!found) {
    found = shapeOf(...(typeof key === 'string' ? keySchemas(shape, key) : itemSchemas(shape, key)));
    if (known.size < 2000 + keysOf(shape).named.length) known.set(key, found);
  }
  return found;
}

function keySchemas({ nodes }: Shape, key: string): SchemaNode[] {
  if (!nodes.every((node) => fits(node.propertyNames, key))) return [false];
  const schemas = schemasOfKey(nodes, key);
  return schemas.length > 0 ? schemas : nodes.flatMap((node) => node.unevaluatedProperties ?? []);
}

function itemSchemas({ nodes }: Shape, index: number): SchemaNode[] {
  const schemas = schemasOfItem(nodes, index);
  const mayBeEvaluated = schemas.length > 0 || nodes.some((node) => node.contains !== undefined);
  return mayBeEvaluated ? schemas : nodes.flatMap((node) => node.unevaluatedItems ?? []);
}

export const keysOf = memo(({ nodes }: Shape): { named: string[]; required: Set<string> } => {
  const required = new Set(requiredKeys(nodes));
  const named = new Set([...declaredKeys(nodes), ...required]);
  return { named: [...named], required };
});

export const tupleLength = memo(({ nodes }: Shape): number => prefixLength(nodes));

const typeNodes = new Map(ALL_TYPES.map((type): [TypeName, Keywords] => [type, { type: [type] }]));

export function ofType(shape: Shape, type: TypeName): Shape {
  const isAlready = shape.types.length === 1 && shape.types[0] === type;
  return isAlready ? shape : narrowed(shape, typeNodes.get(type) as Keywords);
}
