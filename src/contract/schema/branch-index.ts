// The branches of a large union mostly differ in a constant: the value itself, or a tag such as "type". An index on
// that constant saves trying each branch on each value, and each pair of branches on one another.
import { memo } from '../../core/json/memo.ts';
import { type Json, type JsonObject, member } from '../../core/json/value.ts';
import { listedBy } from './members.ts';
import type { Keywords, SchemaNode } from './node.ts';

/** The key of a tag, or `undefined` for the value itself. */
type Tag = string | undefined;

interface Index {
  tag: Tag;
  byConstant: Map<Json, SchemaNode[]>;
  /** The branches that allow any value under the tag. */
  others: SchemaNode[];
}

/** A smaller union is as quick without an index. */
const FEWEST_BRANCHES = 16;
const KEYS_GLANCED_AT = 8;

const indexOf = memo((union: SchemaNode[]): Index | undefined => {
  if (union.length < FEWEST_BRANCHES) return undefined;
  const keys = union
    .slice(0, FEWEST_BRANCHES)
    .flatMap((branch) => Object.keys(resolved(branch).properties ?? {}));
  const indexes = [undefined, ...new Set(keys)].map((tag) => indexOn(union, tag));
  return indexes.reduce((best, next) => (next.byConstant.size > best.byConstant.size ? next : best));
});

function indexOn(union: SchemaNode[], tag: Tag): Index {
  const index: Index = { tag, byConstant: new Map(), others: [] };
  for (const branch of union) {
    const constants = constantsOf(branch, tag);
    if (!constants) index.others.push(branch);
    for (const constant of new Set(constants))
      if (!index.byConstant.get(constant)?.push(branch)) index.byConstant.set(constant, [branch]);
  }
  return index;
}

function resolved(node: SchemaNode | undefined): Keywords {
  return typeof node !== 'object' ? {} : node.$ref ? resolved(node.$ref.target) : node;
}

/** The values that a branch allows under the tag, provided that all are primitives, which a `Map` compares by value. */
function constantsOf(branch: SchemaNode, tag: Tag): Json[] | undefined {
  const node = resolved(branch);
  const listed = listedBy([tag === undefined ? node : resolved(node.properties?.[tag])]);
  return listed?.every((value) => typeof value !== 'object') ? listed : undefined;
}

/** All the branches that the value fits, and maybe some more. */
export function branchesFor(union: SchemaNode[], value: Json): SchemaNode[] {
  const index = indexOf(union);
  const constant =
    index?.tag === undefined ? value : Array.isArray(value) ? undefined : member(value, index.tag);
  if (!index || constant === undefined || typeof constant === 'object') return union;
  return [...(index.byConstant.get(constant) ?? []), ...index.others];
}

/** All the other branches that a value of this branch can fit, and maybe some more. */
export function rivalsOf(union: SchemaNode[], branch: SchemaNode, isObject: boolean): SchemaNode[] {
  const { tag, byConstant, others = [] } = indexOf(union) ?? {};
  const hasTag = tag === undefined || (isObject && resolved(branch).required?.includes(tag));
  const [constant, another] = (hasTag && constantsOf(branch, tag)) || [];
  const near = constant !== undefined && another === undefined && byConstant?.get(constant);
  const branches = near ? [...near, ...others] : union;
  return branches.toSpliced(branches.indexOf(branch), 1);
}

/** What a schema asks of an object that can be told at a glance. */
interface Signature {
  required: string[];
  tags: [key: string, allowed: Set<Json>][];
  union: SchemaNode[] | undefined;
}

const signatureOf = memo((schema: Keywords): Signature => {
  const node = resolved(schema);
  const { required = [], oneOf, anyOf } = node;
  const tags = required.flatMap((key): Signature['tags'] => {
    const constants = constantsOf(node, key);
    return constants ? [[key, new Set(constants)]] : [];
  });
  // A branch that has a tag is mostly told from the others by that alone.
  return { required: required.slice(0, KEYS_GLANCED_AT), tags: tags.slice(0, 1), union: oneOf ?? anyOf };
});

/** False only if the object does not fit: it lacks a required key, or has the tag of another branch. */
export function mayFit(schema: SchemaNode, object: JsonObject): boolean {
  if (typeof schema === 'boolean') return schema;
  const { required, tags, union } = signatureOf(schema);
  for (const [key, allowed] of tags)
    if (typeof object[key] === 'string' && !allowed.has(object[key])) return false;
  for (const key of required) if (object[key] === undefined) return false;
  return union?.some((branch) => mayFit(branch, object)) ?? true;
}
