import { branchesFor } from '../../../contract/schema/branch-index.ts';
import { declaredKeys, listedBy, requiredKeys, schemasOfKey } from '../../../contract/schema/members.ts';
import type { Keywords, SchemaNode } from '../../../contract/schema/node.ts';
import type { Json } from '../../../core/json/value.ts';
import { isAmong } from '../../../generate/values/fits.ts';
import { conjuncts } from '../compose.ts';
import { hasRule } from './demands.ts';
import { allowsKind, KINDS, rulesOf } from './rules.ts';

/** The branch of a union that looks most like the nodes, unless a type or a tag rules them all out. */
export function counterpart(nodes: Keywords[], union: SchemaNode[]): SchemaNode | undefined {
  let best: [SchemaNode, number] | undefined;
  // Unions within unions may lead to one branch in countless ways.
  const scores = new Map<SchemaNode, number>();
  const scoreOf = (branch: SchemaNode): number => {
    if (!scores.has(branch)) scores.set(branch, likeness(nodes, branch, scoreOf));
    return scores.get(branch) as number;
  };
  for (const branch of branchesFor(union, constantsOf(nodes))) {
    const score = scoreOf(branch);
    if (score > (best?.[1] ?? -Infinity)) best = [branch, score];
  }
  return best?.[0];
}

/** The one value that the nodes allow, or else an object of their required keys that allow only one value. */
function constantsOf(nodes: Keywords[]): Json {
  const own = listedBy(nodes);
  if (own?.length === 1) return own[0] as Json;
  return Object.fromEntries(
    requiredKeys(nodes).flatMap((key) => {
      const values = listedBy(conjuncts(schemasOfKey(nodes, key)));
      return values?.length === 1 ? [[key, values[0] as Json]] : [];
    }),
  );
}

function likeness(nodes: Keywords[], branch: SchemaNode, scoreOf: (inner: SchemaNode) => number): number {
  if (branch === false) return -Infinity;
  const others = conjuncts([branch]);
  const both = [...nodes, ...others];
  if (!KINDS.some((kind) => both.every((node) => allowsKind(node, kind)))) return -Infinity;
  const [keys, otherKeys] = [new Set(declaredKeys(nodes)), declaredKeys(others)];
  const shared = otherKeys.filter((key) => keys.has(key));
  const valuesAt = (side: Keywords[], key: string): Keywords[] => conjuncts(schemasOfKey(side, key));
  const tags = requiredKeys(nodes).filter((key) => shared.includes(key));
  if (
    areDisjoint(nodes, others) ||
    tags.some((key) => areDisjoint(valuesAt(nodes, key), valuesAt(others, key)))
  )
    return -Infinity;
  const inner = others.flatMap((node) => node.oneOf ?? node.anyOf ?? []);
  if (inner.length > 0 && otherKeys.length === 0) return Math.max(...inner.map(scoreOf));
  const rules = others.flatMap((node) => rulesOf(node)).filter(({ keyword }) => keyword !== '$ref');
  const alike = rules.filter((rule) => hasRule(nodes, rule)).length;
  return 3 * shared.length - keys.size - otherKeys.length + 2 * alike - rules.length / 2;
}

function areDisjoint(left: Keywords[], right: Keywords[]): boolean {
  const [these, those] = [listedBy(left), listedBy(right)];
  return Boolean(these && those && !these.some((a) => isAmong(those, a)));
}
