import { declaredKeys, mentionedKeys, namedSchemas, schemasOfKey } from '../../contract/schema/members.ts';
import type { Keywords, Reference, SchemaNode } from '../../contract/schema/node.ts';
import type { Path } from '../../core/json/pointer.ts';
import { conjuncts, inPlace } from './compose.ts';
import type { BranchPairing } from './schemas/alignment.ts';
import { saysNothing } from './schemas/same-schema.ts';
import { keysInUse, type Usage } from './usage.ts';

/** A field that only the second schema describes, and that the first allowed only as an unlisted key. */
interface UnsentField {
  path: Path;
  /** Whether the field also occurs at other paths, through a shared or recursive definition. */
  recurs: boolean;
}

/** Finds the added fields that nobody appears to be sending. `guard` is a schema for the messages that lack them. */
export function unsentFields(
  root: BranchPairing | undefined,
  usage: Usage,
): { guard: SchemaNode; fields: UnsentField[] } {
  if (!root) return { guard: true, fields: [] };
  const isInUse = keysInUse(root, usage);
  const guards = new Map<BranchPairing, Reference>();
  const added: [BranchPairing, Path][] = [];
  const firstPaths = new Map<BranchPairing, string>();
  const recurring = new Set<BranchPairing>();

  function markRecurring(pairing: BranchPairing | undefined): void {
    if (!pairing || recurring.has(pairing)) return;
    recurring.add(pairing);
    for (const next of [...pairing.cases, ...pairing.members]) markRecurring(next.pairing);
  }

  function guardOf(pairing: BranchPairing | undefined, path: Path): SchemaNode {
    if (!pairing) return true;
    const known = guards.get(pairing);
    if (known) {
      if (firstPaths.get(pairing) !== JSON.stringify(path)) markRecurring(pairing);
      return known.target === true ? true : { $ref: known };
    }
    const reference: Reference = { name: 'unsent', target: {} };
    guards.set(pairing, reference);
    firstPaths.set(pairing, JSON.stringify(path));
    const keys = addedKeys(pairing).filter((key) => !isInUse(pairing, key));
    for (const key of keys) added.push([pairing, [...path, key]]);
    const parts: SchemaNode[] = keys.map((key) => ({ properties: { [key]: false } }));
    for (const { name, pairing: inner, every } of pairing.members) {
      const guard = keys.includes(name) || guardOf(inner, [...path, name]);
      if (guard !== true) parts.push(every(guard));
    }
    const cases = pairing.cases.map(({ branch, pairing: inner }) => [branch, guardOf(inner, path)]);
    if (cases.some(([, guard]) => guard !== true)) parts.push({ anyOf: cases.map((allOf) => ({ allOf })) });
    reference.target = parts.length > 0 ? { allOf: parts } : true;
    return reference.target;
  }

  const guard = guardOf(root, []);
  const fields = new Map<string, UnsentField>();
  for (const [pairing, path] of added) {
    const key = JSON.stringify(path);
    fields.set(key, { path, recurs: recurring.has(pairing) || Boolean(fields.get(key)?.recurs) });
  }
  return { guard: fields.size > 0 ? guard : true, fields: [...fields.values()] };
}

function addedKeys({ from, to, cases }: BranchPairing): string[] {
  if (cases.length > 0) return [];
  // Skip unions: the branch that applies is already in `from`, and the other branches' fields are irrelevant.
  const conditional = from.flatMap((node) => [
    node.not,
    node.if,
    node.then,
    node.else,
    ...Object.values(node.dependentSchemas ?? {}),
  ]);
  const constraining = [
    ...from,
    ...inPlace(conditional.filter((node) => node !== undefined)),
    ...unsplitBranches(from),
  ];
  if (!constraining.every(isOpen)) return [];
  const mentioned = mentionedKeys(constraining);
  const describers = conjuncts([...to, ...to.flatMap((node) => [node.then ?? true, node.else ?? true])]);
  return declaredKeys(describers).filter(
    (key) =>
      !mentioned.has(key) &&
      constraining.every((node) => namedSchemas(node, key).length === 0) &&
      !schemasOfKey(describers, key).includes(false),
  );
}

function unsplitBranches(nodes: Keywords[]): Keywords[] {
  const isSplit = (union: SchemaNode[]): boolean =>
    union.some((branch) => branch !== false && conjuncts([branch]).some((node) => nodes.includes(node)));
  const unions = nodes.flatMap(({ anyOf = [], oneOf = [] }) => [anyOf, oneOf]);
  return inPlace(unions.filter((union) => !isSplit(union)).flat());
}

/** Whether the node leaves unlisted keys unconstrained. A map's schema describes those keys, so they may be in use. */
function isOpen(node: Keywords): boolean {
  const isListed = node.const !== undefined || node.enum !== undefined;
  return (
    !isListed &&
    [node.additionalProperties, node.unevaluatedProperties, node.propertyNames].every(saysNothing)
  );
}
