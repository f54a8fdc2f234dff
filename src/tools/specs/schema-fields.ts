import type { Keywords, SchemaNode } from '../../contract/schema/node.ts';
import type { Places } from '../../core/json/places.ts';
import { formatPointer, type Path, startsWith } from '../../core/json/pointer.ts';
import { type Json, typeOf } from '../../core/json/value.ts';
import { type Constraint, constraintsOf, oneOf } from './pages/constraints.ts';

export interface SchemaField {
  /** With `*` for any index or key. */
  path: Path;
  type: string;
  constraints: Constraint[];
  /** Constraints that hold only in some branches of `anyOf`, `oneOf` or `if`. */
  variants: Constraint[];
  description: string;
}

/** A schema that applies to a value: always, or in some branch only. */
interface Part {
  node: Keywords;
  always: boolean;
}

interface FieldNode {
  path: Path;
  parts: Part[];
  isRequired: boolean;
  isForbidden: boolean;
  parent?: FieldNode;
  repeats?: Path;
}

export const MOST_FIELDS = 2000;
const MOST_VARIANTS = 4;

/** Lists fields breadth first, so that a huge schema is cut at its deepest levels. The `named` places are never cut. */
export function schemaFields(
  schema: SchemaNode,
  named: Places = [],
): { fields: SchemaField[]; isCut: boolean } {
  const top: FieldNode = { path: [], parts: partsOf([[schema, true]]), isRequired: true, isForbidden: false };
  const fieldNodes = [top];
  const children = new Map<FieldNode, FieldNode[]>();
  let isCut = false;
  for (const field of fieldNodes) {
    for (const key of keysOf(field.parts)) {
      const path = [...field.path, key];
      if (!named.some((place) => startsWith(place, path))) {
        if (field.repeats) continue;
        isCut ||= fieldNodes.length > MOST_FIELDS;
        if (isCut) continue;
      }
      const child = childOf(field, key);
      fieldNodes.push(child);
      children.set(field, [...(children.get(field) ?? []), child]);
    }
  }
  const inOrder = (field: FieldNode): FieldNode[] =>
    (children.get(field) ?? []).flatMap((child) => [child, ...inOrder(child)]);
  return { fields: inOrder(top).map(describe), isCut };
}

function partsOf(schemas: [SchemaNode | undefined, boolean][]): Part[] {
  const found = new Map<Keywords, boolean>();
  const visit = (node: SchemaNode | undefined, always: boolean): void => {
    if (typeof node !== 'object' || found.get(node) === true || found.get(node) === always) return;
    found.set(node, always);
    for (const each of [node.$ref?.target, ...(node.allOf ?? [])]) visit(each, always);
    for (const branches of [node.anyOf ?? [], node.oneOf ?? []])
      for (const each of branches) visit(each, always && branches.length === 1);
    for (const each of [node.then, node.else, ...Object.values(node.dependentSchemas ?? {})])
      visit(each, false);
  };
  for (const [node, always] of schemas) visit(node, always);
  return [...found].map(([node, always]) => ({ node, always }));
}

function keysOf(parts: Part[]): Set<string> {
  return new Set(
    parts.flatMap(({ node }) => [
      ...Object.keys(node.properties ?? {}),
      ...(node.required ?? []),
      ...Object.keys(node.prefixItems ?? []),
      ...(anyMember(node).length > 0 ? ['*'] : []),
    ]),
  );
}

function anyMember(node: Keywords): SchemaNode[] {
  return [node.items, node.additionalProperties, ...Object.values(node.patternProperties ?? {})].filter(
    (each) => typeof each === 'object',
  );
}

function childOf(parent: FieldNode, key: string): FieldNode {
  const schemas = parent.parts.flatMap(({ node, always }): [SchemaNode | undefined, boolean][] => {
    if (node.properties && Object.hasOwn(node.properties, key)) return [[node.properties[key], always]];
    if (key !== '*') return [[node.prefixItems?.[Number(key)], always]];
    return anyMember(node).map((each) => [each, always && !node.patternProperties]);
  });
  const parts = partsOf(schemas);
  const shapes = parts.filter(({ node }) => node.properties || anyMember(node).length > 0);
  const isSameShape = (outer: FieldNode): boolean =>
    shapes.length > 0 && shapes.every(({ node }) => outer.parts.some((part) => part.node === node));
  let outer: FieldNode | undefined = parent;
  while (outer && !isSameShape(outer)) outer = outer.parent;
  return {
    path: [...parent.path, key],
    parts,
    isRequired: parent.parts.some(({ node, always }) => always && node.required?.includes(key)),
    isForbidden: schemas.some(([node, always]) => always && node === false),
    parent,
    repeats: outer?.path,
  };
}

function describe({ path, parts, isRequired, isForbidden, repeats }: FieldNode): SchemaField {
  const nodes = (wanted: boolean): Keywords[] =>
    parts.filter(({ always }) => always === wanted).map(({ node }) => node);
  const [certain, possible] = [nodes(true), nodes(false)];
  const constraints = distinct(certain.flatMap(constraintsOf));
  if (isRequired) constraints.unshift(['required']);
  if (repeats)
    constraints.push(
      repeats.length > 0
        ? ['has the fields of', formatPointer(repeats)]
        : ['has the fields of the whole message'],
    );
  const values = possible.flatMap(valuesOf);
  const variants = distinct([
    ...(values.length > 0 ? [oneOf(values)] : []),
    ...possible.flatMap((node) => constraintsOf({ ...node, enum: undefined, const: undefined })),
  ]);
  const texts = [...certain, ...possible].map((node) => node.description ?? '');
  return {
    path,
    type: isForbidden ? 'not allowed' : typeText(certain, possible),
    constraints,
    variants:
      variants.length > MOST_VARIANTS ? [...variants.slice(0, MOST_VARIANTS), ['and more']] : variants,
    description: texts.find(Boolean) ?? certain.find((node) => node.title)?.title ?? '',
  };
}

function valuesOf(node: Keywords): Json[] {
  return node.enum ?? (node.const === undefined ? [] : [node.const]);
}

function typeText(certain: Keywords[], possible: Keywords[]): string {
  const typesOf = (node: Keywords): string[] => node.type ?? valuesOf(node).map(typeOf);
  const limits = certain.map(typesOf).filter((types) => types.length > 0);
  const fits = (type: string): boolean =>
    limits.every((types) => types.includes(type) || (type === 'integer' && types.includes('number')));
  const types = limits.length > 0 ? limits.flat().filter(fits) : possible.flatMap(typesOf);
  return [...new Set(types)].join(' or ') || (limits.length > 0 ? 'not allowed' : 'any');
}

function distinct(constraints: Constraint[]): Constraint[] {
  return [...new Map(constraints.map((each) => [each.join(' '), each])).values()];
}
