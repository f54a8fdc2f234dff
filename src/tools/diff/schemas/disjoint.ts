import { listedBy, requiredKeys, schemasOfKey } from '../../../contract/schema/members.ts';
import type { Keywords, SchemaNode } from '../../../contract/schema/node.ts';
import { memo } from '../../../core/json/memo.ts';
import { conjuncts } from '../compose.ts';
import { allowsKind, type RuleKind } from './rules.ts';

/** A summary of one branch of a schema. */
interface Variant {
  nodes: Keywords[];
  required: string[];
  /** Discriminators: the required keys that must hold one of a list of strings. */
  tags: Map<string, string[]>;
}

const MOST_VARIANTS = 500;

const variantsOf: (schema: Keywords) => Variant[] = memo((schema) => {
  const nodes = conjuncts([schema]);
  const union = nodes.map((node) => node.oneOf ?? node.anyOf).find(Boolean) ?? [true];
  const ways = union.flatMap((branch) =>
    typeof branch === 'boolean' ? [[]] : variantsOf(branch).map((each) => each.nodes),
  );
  return ways.length > MOST_VARIANTS ? [outline(nodes)] : ways.map((way) => outline([...nodes, ...way]));
});

function outline(nodes: Keywords[]): Variant {
  const required = requiredKeys(nodes);
  const tags = required.flatMap((key): [string, string[]][] => {
    const values = listedBy(conjuncts(schemasOfKey(nodes, key)));
    return values?.every((value) => typeof value === 'string') ? [[key, values]] : [];
  });
  return { nodes, required, tags: new Map(tags) };
}

/**
 * A quick test, on types, tags and required keys, that no value of this kind fits both schemas. A `oneOf` of
 * hundreds of events has too many pairs of branches to run the solver on each.
 */
export function obviouslyDisjoint(left: SchemaNode, right: SchemaNode, kind: RuleKind): boolean {
  if (typeof left === 'boolean' || typeof right === 'boolean') return !left || !right;
  const possible = (schema: Keywords): Variant[] =>
    variantsOf(schema).filter(({ nodes }) => nodes.every((node) => allowsKind(node, kind)));
  const others = possible(right);
  return possible(left).every((a) =>
    others.every((b) => kind === 'object' && (excludes(a, b) || excludes(b, a))),
  );
}

function excludes(a: Variant, b: Variant): boolean {
  for (const [key, texts] of a.tags) if (b.tags.get(key)?.every((text) => !texts.includes(text))) return true;
  return a.required.some((key) => schemasOfKey(b.nodes, key).includes(false));
}
