import { createHash } from 'node:crypto';
import {
  ANNOTATIONS,
  HOLDS_SCHEMA,
  HOLDS_SCHEMA_LIST,
  HOLDS_SCHEMA_MAP,
  type Keywords,
  type SchemaNode,
} from '../../../contract/schema/node.ts';
import { memo, memoByKey } from '../../../core/json/memo.ts';
import { canonical } from '../../../core/json/stringify.ts';
import type { JsonObject } from '../../../core/json/value.ts';
import { numberOf } from '../compose.ts';

/** Keywords that the solver adds. Their values may be cyclic, so a node with one is compared by identity. */
const SEARCH_ONLY = new Set(['breaks', 'someKey', 'someItem']);
const [SINGLES, LISTS, MAPS] = [HOLDS_SCHEMA, HOLDS_SCHEMA_LIST, HOLDS_SCHEMA_MAP].map(
  (keywords) => new Set<string>(keywords),
) as [Set<string>, Set<string>, Set<string>];

/** A node's own keywords as canonical text, and its subschemas in the matching order. */
const outlineOf = memo((node: Keywords): { text: string; children: SchemaNode[] } => {
  const own: JsonObject = {};
  const children: SchemaNode[] = [];
  for (const keyword of Object.keys(node).sort()) {
    const value = node[keyword as keyof Keywords];
    if (value === undefined || ANNOTATIONS.includes(keyword)) continue;
    if (keyword === '$ref' || SINGLES.has(keyword)) {
      own[keyword] = 1;
      children.push(keyword === '$ref' ? (node.$ref?.target ?? true) : (value as SchemaNode));
    } else if (LISTS.has(keyword)) {
      own[keyword] = (value as SchemaNode[]).length;
      for (const child of value as SchemaNode[]) children.push(child);
    } else if (MAPS.has(keyword)) {
      const names = Object.keys(value as object).sort();
      own[keyword] = names;
      for (const name of names) children.push((value as Record<string, SchemaNode>)[name] as SchemaNode);
    } else if (keyword === 'required' || keyword === 'type') own[keyword] = (value as string[]).toSorted();
    else own[keyword] = SEARCH_ONLY.has(keyword) ? numberOf(node) : (value as JsonObject);
  }
  return { text: canonical(own, 'exact'), children };
});

interface Pair {
  a: SchemaNode;
  b: SchemaNode;
  parent?: Pair;
}

const verdictsOf = memo((_: Keywords) => new WeakMap<Keywords, boolean>());

export function saysNothing(node: SchemaNode | undefined): boolean {
  return typeof node === 'object' ? outlineOf(node).text === '{}' : node !== false;
}

/** A hash that is equal for schemas written alike. It goes deep enough to tell a union's branches apart by their tags. */
const fingerprintOf = memo((node: Keywords) => hashOf(node, 3));

const hashOf = memoByKey((node: Keywords, depth: number): number => {
  const { text, children } = outlineOf(node);
  const parts =
    depth > 0
      ? children.map((child) => (saysNothing(child) ? true : child && hashOf(child as Keywords, depth - 1)))
      : [];
  return createHash('sha1').update(`${text}${parts}`).digest().readInt32LE();
});

/** Whether two schemas are written alike, annotations aside, however far their references are followed. */
export function sameSchema(left: SchemaNode, right: SchemaNode): boolean {
  if (typeof left === 'object' && typeof right === 'object' && fingerprintOf(left) !== fingerprintOf(right))
    return false;
  const presumed = new Map<Keywords, Set<Keywords>>();
  // No recursion, since references may lead on through thousands of schemas.
  const pending: Pair[] = [{ a: left, b: right }];
  for (let pair = pending.pop(); pair; pair = pending.pop()) {
    const { a, b } = pair;
    if (a === b) continue;
    if (typeof a === 'boolean' || typeof b === 'boolean') {
      if (saysNothing(a) && saysNothing(b)) continue;
      return differ(pair);
    }
    const [first, second] = [outlineOf(a), outlineOf(b)];
    if (first.text !== second.text) return differ(pair);
    if (first.children.length === 0) continue;
    const known = verdictsOf(a).get(b);
    if (known === false) return differ(pair);
    const partners = presumed.get(a) ?? new Set();
    if (known || partners.has(b)) continue;
    presumed.set(a, partners.add(b));
    for (let index = first.children.length - 1; index >= 0; index--)
      pending.push({
        a: first.children[index] as SchemaNode,
        b: second.children[index] as SchemaNode,
        parent: pair,
      });
  }
  // Cache only now: a pair inside a cycle is known to be alike only once the whole comparison has succeeded.
  for (const [a, partners] of presumed) for (const b of partners) verdictsOf(a).set(b, true);
  return true;
}

function differ({ parent }: Pair): false {
  for (let pair = parent; pair; pair = pair.parent)
    verdictsOf(pair.a as Keywords).set(pair.b as Keywords, false);
  return false;
}
