import { holding, not } from '../../../contract/schema/compose.ts';
import {
  declaredKeys,
  keyPatterns,
  prefixLength,
  schemasOfItem,
  schemasOfKey,
} from '../../../contract/schema/members.ts';
import type { Keywords, SchemaNode } from '../../../contract/schema/node.ts';
import { conjuncts, keyOf } from '../compose.ts';
import { itemAt } from './breaches.ts';
import { counterpart } from './counterpart.ts';
import { hasRule } from './demands.ts';
import { laterItems, otherKeys, rulesOf } from './rules.ts';
import { sameSchema, saysNothing } from './same-schema.ts';

/**
 * The parts of two schemas that apply to one place and differ. Pairing them is a guess at what the author changed,
 * used to list and describe the changes. No verdict depends on the guess being right.
 */
export interface BranchPairing {
  from: Keywords[];
  to: Keywords[];
  /** If `from` has a union to split: one pairing for each branch. `members` is then empty. */
  cases: { branch: SchemaNode; pairing?: BranchPairing }[];
  members: Member[];
}

export interface Member {
  /** A key, an index or `*`. */
  name: string;
  pairing: BranchPairing;
  /** A schema for a container in which at least one such member fits `schema`. */
  some(schema: SchemaNode): SchemaNode;
  /** A schema for a container in which every such member fits `schema`. */
  every(schema: SchemaNode): SchemaNode;
}

const MOST_PAIRINGS = 5000;
const DEEPEST = 300;

export function align(from: SchemaNode, to: SchemaNode): BranchPairing | undefined {
  const known = new Map<string, BranchPairing>();
  let depth = 0;

  function pair(left: SchemaNode[], right: SchemaNode[]): BranchPairing | undefined {
    if (right.every((b) => saysNothing(b) || left.some((a) => sameSchema(a, b)))) return undefined;
    if (left.includes(false)) return undefined;
    const [from, to] = [left, right].map((side) => conjuncts(side).filter(hasOwnRules)) as [
      Keywords[],
      Keywords[],
    ];
    const key = `${keyOf(from)} ${keyOf(to)}`;
    if (known.has(key) || known.size >= MOST_PAIRINGS || depth >= DEEPEST) return known.get(key);
    const pairing: BranchPairing = { from, to, cases: [], members: [] };
    known.set(key, pairing);
    depth++;
    const [union] = openUnions(from, to);
    if (union) {
      // The marker node records that this union has been split, since an empty branch would add no node of its own.
      pairing.cases = union.map((branch) => ({
        branch,
        pairing: pair([...from, markOf(union), branch], right),
      }));
    } else {
      pairing.to = withCounterparts(from, to);
      pairing.members = membersOf(from, pairing.to, pair);
    }
    depth--;
    return pairing;
  }

  const marks = new Map<SchemaNode[], Keywords>();
  function markOf(union: SchemaNode[]): Keywords {
    if (!marks.has(union)) marks.set(union, { not: false });
    return marks.get(union) as Keywords;
  }

  /** The unions among `nodes` that are not yet split, and that the other side does not have word for word. */
  function openUnions(nodes: Keywords[], others: Keywords[]): SchemaNode[][] {
    return nodes
      .flatMap((node) => rulesOf(node))
      .filter((rule) => (rule.keyword === 'anyOf' || rule.keyword === 'oneOf') && !hasRule(others, rule))
      .map(({ schema }) => schema.anyOf ?? schema.oneOf ?? [])
      .filter((union) => !nodes.includes(markOf(union)));
  }

  function withCounterparts(from: Keywords[], to: Keywords[]): Keywords[] {
    const [union] = openUnions(to, from);
    if (!union) return to;
    return withCounterparts(from, conjuncts([...to, markOf(union), counterpart(from, union) ?? true]));
  }

  return pair([from], [to]);
}

/**
 * A bare `$ref` or `allOf` only points to other nodes. Dropping those gives two routes to one definition the same
 * pairing.
 */
function hasOwnRules(node: Keywords): boolean {
  return rulesOf(node).some(({ keyword }) => keyword !== '$ref' && keyword !== 'allOf');
}

function membersOf(
  from: Keywords[],
  to: Keywords[],
  pair: (left: SchemaNode[], right: SchemaNode[]) => BranchPairing | undefined,
): Member[] {
  const both = [...from, ...to];
  const members: Member[] = [];
  function add(
    name: string,
    sides: (nodes: Keywords[]) => SchemaNode[],
    every: Member['every'],
    some?: Member['some'],
  ): void {
    const pairing = pair(sides(from), sides(to));
    if (pairing) members.push({ name, pairing, every, some: some ?? ((schema) => not(every(not(schema)))) });
  }
  for (const key of declaredKeys(both)) {
    const every = (schema: SchemaNode): Keywords => ({ properties: { [key]: schema } });
    add(
      key,
      (nodes) => schemasOfKey(nodes, key),
      every,
      (schema) => holding(key, schema),
    );
  }
  const undeclared = (nodes: Keywords[], pattern?: string): SchemaNode[] =>
    nodes.flatMap(({ patternProperties = {}, additionalProperties = [] }) =>
      pattern !== undefined && Object.hasOwn(patternProperties, pattern)
        ? (patternProperties[pattern] as SchemaNode)
        : additionalProperties,
    );
  for (const pattern of keyPatterns(both))
    add(
      '*',
      (nodes) => undeclared(nodes, pattern),
      (schema) => ({ patternProperties: { [pattern]: schema } }),
    );
  add('*', undeclared, (schema) => otherKeys(both, schema));
  const tail = prefixLength(both);
  for (let index = 0; index < tail; index++) {
    const every = (schema: SchemaNode): Keywords => ({ prefixItems: itemAt(index, schema).prefixItems });
    add(
      String(index),
      (nodes) => schemasOfItem(nodes, index),
      every,
      (schema) => itemAt(index, schema),
    );
  }
  add(
    '*',
    (nodes) => schemasOfItem(nodes, tail),
    (schema) => laterItems(both, schema),
  );
  return members;
}
