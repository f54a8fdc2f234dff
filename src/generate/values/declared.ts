import { childrenOf, type Keywords, type SchemaNode } from '../../contract/schema/node.ts';
import { memo } from '../../core/json/memo.ts';
import type { Path } from '../../core/json/pointer.ts';
import { isContainer, type Json, member } from '../../core/json/value.ts';
import { isUnion } from './choices.ts';
import { keysOf, memberShape, narrowed, type Shape, settledBy, shapeOf, tupleLength } from './shape.ts';

/** A summary of what a schema and all its subschemas declare. */
export interface Declared {
  names: Set<string>;
  /** Whether it describes keys that it does not name. */
  hasMaps: boolean;
  hasPayloads: boolean;
}

const NONE: Declared = { names: new Set(), hasMaps: false, hasPayloads: false };

export function declaredIn(schema: SchemaNode | undefined): Declared {
  return typeof schema === 'object' ? collectDeclared(schema) : NONE;
}

const collectDeclared = memo((root: Keywords): Declared => {
  const declared = { ...NONE, names: new Set<string>() };
  const nodes = new Set<SchemaNode>([root]);
  for (const node of nodes) {
    if (typeof node !== 'object') continue;
    for (const name of [...Object.keys(node.properties ?? {}), ...(node.required ?? [])])
      declared.names.add(name);
    declared.hasMaps ||=
      Boolean(node.patternProperties) || shapeOf(node.additionalProperties ?? true).nodes.length > 0;
    declared.hasPayloads ||= Boolean(
      node.contentEncoding ?? node.contentMediaType ?? node.contentSchema ?? node.format === 'byte',
    );
    for (const child of childrenOf(node)) nodes.add(child);
  }
  return declared;
});

/** The shape, and each of its options taken alone, except the options of a `not`. */
const readings = memo((shape: Shape): Shape[] => [
  shape,
  ...shape.choices
    .filter(({ keyword }) => keyword !== 'not')
    .flatMap(({ options }) => options.flatMap((option) => readings(shapeOf(option)))),
]);

/** All that any branch of a schema says of a place, in which `*` is any one key or index. */
export function shapesAt(schema: SchemaNode, path: Path): Shape[] {
  return path
    .reduce(
      (shapes, key) => [...new Set(shapes.flatMap((shape) => within(shape, key)).flatMap(readings))],
      readings(shapeOf(schema)),
    )
    .filter(({ nodes }) => nodes.length > 0);
}

function within(shape: Shape, key: string): Shape[] {
  if (key !== '*')
    return [memberShape(shape, key), ...(/^\d+$/.test(key) ? [memberShape(shape, Number(key))] : [])];
  return [...keysOf(shape).named, '*', tupleLength(shape)].map((each) => memberShape(shape, each));
}

/** Whether a schema names the place under `properties`, or asks anything of what stands there. */
export function describes(schema: SchemaNode, path: Path): boolean {
  const key = path.at(-1);
  if (key === undefined || shapesAt(schema, path).length > 0) return true;
  const names = ({ properties = {} }: Keywords): boolean =>
    Object.hasOwn(properties, key) && properties[key] !== false;
  return shapesAt(schema, path.slice(0, -1)).some(({ nodes }) => nodes.some(names));
}

/** Whether the branches that this value takes describe each key on the way to a place in it. */
export function isKnownIn(shape: Shape, value: Json | undefined, [key, ...rest]: Path): boolean {
  if (key === undefined || value === undefined || !isContainer(value)) return true;
  const branch = settledBy(shape, value);
  const inner = memberShape(branch, Array.isArray(value) ? Number(key) : key);
  const isKnown = Array.isArray(value) || inner.nodes.length > 0 || keysOf(branch).named.includes(key);
  return isKnown && isKnownIn(inner, member(value, key), rest);
}

/** Whether some branch leaves room for a value at the place. `fits` judges the shape found there. */
export function hasRoomAt(
  shape: Shape,
  steps: (string | number)[],
  fits: (shape: Shape) => boolean,
): boolean {
  const [step, ...rest] = steps;
  if (shape.conflict) return false;
  if (step === undefined) return fits(shape);
  const union = shape.choices.find(isUnion);
  if (!union) return hasRoomAt(memberShape(shape, step), rest, fits);
  const type = typeof step === 'number' ? 'array' : 'object';
  return union.options.some((option) => {
    const branch = narrowed(shape, option);
    return branch.types.includes(type) && hasRoomAt(branch, steps, fits);
  });
}
