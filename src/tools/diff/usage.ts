import type { Contract } from '../../contract/contract.ts';
import { joinKeysOf } from '../../contract/inputs/join.ts';
import {
  declaredKeys,
  listedBy,
  mentionedKeys,
  schemasOfItem,
  schemasOfKey,
} from '../../contract/schema/members.ts';
import type { Keywords, SchemaNode } from '../../contract/schema/node.ts';
import { memo } from '../../core/json/memo.ts';
import { type Places, valuesIn } from '../../core/json/places.ts';
import type { Path } from '../../core/json/pointer.ts';
import { type Json, members } from '../../core/json/value.ts';
import { fits } from '../../generate/values/fits.ts';
import { conjuncts, inPlace, keyOf } from './compose.ts';
import type { BranchPairing } from './schemas/alignment.ts';
import { allowsKind } from './schemas/rules.ts';

/** Evidence that fields are in use even if no schema describes them. Such a field is never assumed to be absent. */
export interface Usage {
  places?: Places;
  messages?: Json[];
  /** Schemas whose `examples`, `enum` and `const` values show fields in use. */
  illustrated?: SchemaNode[];
  /** Conditions (`when`, `keeps`): every key that they mention is in use. */
  tests?: SchemaNode[];
  writers?: Pick<Contract, 'writes' | 'output'>[];
}

const INDEX = /^\d+$/;

export function usageOf(...contracts: Contract[]): Required<Omit<Usage, 'writers'>> {
  return {
    places: contracts.flatMap(({ id = [], reads = [], carries, joins }) => [
      ...id,
      ...joinKeysOf({ joins }),
      ...reads,
      ...carries.flatMap(({ from, to }) => [from, to]),
    ]),
    messages: contracts.flatMap((contract) => contract.examples().map(({ value }) => value)),
    illustrated: contracts.flatMap(({ input, output }) => [input, output]),
    tests: contracts.flatMap(({ when = true, keeps = true }) => [when, keeps]),
  };
}

/** Whether the contract shows that the place, or something in it, is in use. */
export function usesPlace(contract: Contract, place: Path): boolean {
  const { places, messages, illustrated, tests } = usageOf(contract);
  const holds = (values: Json[], path: Path): boolean =>
    values.some((value) => valuesIn(value, [path]).length > 0);
  function shows(schemas: SchemaNode[], path: Path, isTest: boolean): boolean {
    const [key, ...rest] = path;
    if (key === undefined) return false;
    const nodes = inPlace(schemas);
    const isNamed = isTest && rest.length === 0 && mentionedKeys(nodes).has(key);
    return isNamed || holds(nodes.flatMap(valuesShown), path) || shows(inside(nodes, key), rest, isTest);
  }
  const isWithin = (other: Path): boolean =>
    other.length >= place.length &&
    place.every((key, at) => key === '*' || [key, '*'].includes(other[at] ?? ''));
  return (
    places.some(isWithin) ||
    holds(messages, place) ||
    shows(illustrated, place, false) ||
    shows(tests, place, true)
  );
}

/**
 * Which keys are in use. Tracked by pairing, not by path: a shared definition has one guard, so a use at any of its
 * paths counts.
 */
export function keysInUse(
  root: BranchPairing,
  usage: Usage,
): (pairing: BranchPairing, key: string) => boolean {
  const used = new Map<BranchPairing, Set<string>>();
  const allKeysUsed = new Set<BranchPairing>();
  const mark = (pairing: BranchPairing, key: string): void => {
    used.set(pairing, (used.get(pairing) ?? new Set<string>()).add(key));
  };

  function markPlace(start: BranchPairing, [key, ...rest]: Path): void {
    if (key === undefined) return;
    for (const pairing of leavesOf(start)) {
      if (key === '*') allKeysUsed.add(pairing);
      else mark(pairing, key);
      const inner = key === '*' ? pairing.members.map((member) => member.pairing) : under(pairing, key);
      for (const each of inner) markPlace(each, rest);
    }
  }

  function markValue(pairing: BranchPairing | undefined, value: Json): void {
    if (!pairing) return;
    const fitting = pairing.cases.filter(({ branch }) => fits(branch, value));
    for (const each of fitting.length > 0 ? fitting : pairing.cases) markValue(each.pairing, value);
    for (const [key, child] of members(value)) {
      mark(pairing, key);
      for (const inner of under(pairing, key)) markValue(inner, child);
    }
  }

  function markSchemas(schemas: SchemaNode[], isTest: boolean): void {
    const isNew = firstVisits();
    function visit(start: BranchPairing, given: SchemaNode[]): void {
      if (given.length === 0 || !isNew(start, keyOf(given))) return;
      for (const pairing of leavesOf(start)) {
        const nodes = isTest ? inPlace(given) : applying(given, pairing);
        for (const value of nodes.flatMap(valuesShown)) markValue(pairing, value);
        if (isTest) for (const key of mentionedKeys(nodes)) mark(pairing, key);
        for (const { name, pairing: inner } of pairing.members) visit(inner, inside(nodes, name));
      }
    }
    visit(root, schemas);
  }

  /** A stage may put anything in a written object whose fields its schema does not describe. */
  function markUndescribed(place: Path, output: SchemaNode): void {
    const isNew = firstVisits();
    function visit(start: BranchPairing, path: Path, schemas: SchemaNode[]): void {
      const next = place[path.length];
      const isBare = next === undefined && !describesFields(output, path, place.length);
      if (!isNew(start, `${Math.min(path.length, place.length)} ${isBare} ${keyOf(schemas)}`)) return;
      const nodes = inPlace(schemas);
      for (const pairing of leavesOf(start)) {
        if (isBare) allKeysUsed.add(pairing);
        if (next !== undefined && next !== '*')
          for (const inner of under(pairing, next)) visit(inner, [...path, next], inside(nodes, next));
        else
          for (const { name, pairing: inner } of pairing.members)
            visit(inner, [...path, name], inside(nodes, name));
      }
    }
    visit(root, [], [output]);
  }

  const { places = [], messages = [], illustrated = [], tests = [], writers = [] } = usage;
  for (const place of [...places, ...writers.flatMap(({ writes }) => writes)]) markPlace(root, place);
  for (const message of messages) markValue(root, message);
  markSchemas(illustrated, false);
  markSchemas(tests, true);
  for (const { writes, output } of writers) for (const place of writes) markUndescribed(place, output);
  return (pairing, key) => allKeysUsed.has(pairing) || Boolean(used.get(pairing)?.has(key));
}

/** Whether every branch lists fields for the object at `path`, or has none there. The written place is `depth` keys down. */
function describesFields(schema: SchemaNode, path: Path, depth: number, open: SchemaNode[] = []): boolean {
  if (typeof schema === 'boolean') return !schema;
  if (open.includes(schema)) return true;
  const [key, ...rest] = path;
  const nodes = conjuncts([schema]);
  const mayBeIndex = key !== undefined && (key === '*' || INDEX.test(key));
  if (nodes.some((node) => !allowsKind(node, 'object') && !(mayBeIndex && allowsKind(node, 'array'))))
    return true;
  const hasFields = declaredKeys(nodes).length > 0;
  if (key === undefined && hasFields) return true;
  if (key !== undefined) {
    if (inside(nodes, key).some((inner) => describesFields(inner, rest, depth - 1))) return true;
    // If the object lists its fields and this key is not one, nothing is written at or beneath the key.
    const all = inPlace([schema]);
    const isLacking = !mayBeIndex && !mentionedKeys(all).has(key) && inside(all, key).length === 0;
    if (depth <= 0 && hasFields && isLacking) return true;
  }
  return nodes
    .flatMap(({ anyOf, oneOf }) => [anyOf, oneOf])
    .some((union) => union?.every((branch) => describesFields(branch, path, depth, [...open, schema])));
}

/** The nodes that constrain the value, without the union branches that this pairing did not take. */
function applying(schemas: SchemaNode[], { from }: BranchPairing): Keywords[] {
  const nodes = new Set(conjuncts(schemas));
  for (const {
    anyOf = [],
    oneOf = [],
    then = true,
    else: otherwise = true,
    dependentSchemas = {},
  } of nodes) {
    const branches = [anyOf, oneOf].flatMap((union) => {
      const taken = from.flatMap((node) => branchesHolding(union).get(node) ?? []);
      return taken.length > 0 ? taken : union;
    });
    for (const node of conjuncts([...branches, then, otherwise, ...Object.values(dependentSchemas)]))
      nodes.add(node);
  }
  return [...nodes];
}

/** Maps each node to the branches of the union that include it through `$ref` or `allOf`. */
const branchesHolding = memo((union: SchemaNode[]) => {
  const branches = new Map<Keywords, SchemaNode[]>();
  for (const branch of union)
    for (const node of conjuncts([branch]))
      if (!branches.get(node)?.push(branch)) branches.set(node, [branch]);
  return branches;
});

function valuesShown(node: Keywords): Json[] {
  return [...(node.examples ?? []), ...(listedBy([node]) ?? [])].filter((value) => members(value).length > 0);
}

/** The nodes' subschemas for a member, named by its key, its index or `*`. */
function inside(nodes: Keywords[], name: string): SchemaNode[] {
  const contained = nodes.flatMap((node) => node.contains ?? []);
  if (name !== '*')
    return [
      ...schemasOfKey(nodes, name),
      ...(INDEX.test(name) ? [...schemasOfItem(nodes, Number(name)), ...contained] : []),
    ];
  const others = nodes.flatMap(({ additionalProperties, patternProperties = {}, items }) => [
    additionalProperties,
    items,
    ...Object.values(patternProperties),
  ]);
  return [...others.filter((schema) => schema !== undefined), ...contained];
}

function under({ from, to, members }: BranchPairing, key: string): BranchPairing[] {
  const isDeclared = [...from, ...to].some(({ properties = {} }) => Object.hasOwn(properties, key));
  return members
    .filter(({ name }) => name === key || (name === '*' && !isDeclared))
    .map(({ pairing }) => pairing);
}

function leavesOf(pairing: BranchPairing | undefined): BranchPairing[] {
  if (!pairing) return [];
  return pairing.cases.length > 0 ? pairing.cases.flatMap((each) => leavesOf(each.pairing)) : [pairing];
}

/** Returns a test that is true only on the first visit, so that a walk through recursive definitions ends. */
function firstVisits(): (pairing: BranchPairing, state: string) => boolean {
  const seen = new Map<BranchPairing, Set<string>>();
  return (pairing, state) => {
    const states = seen.get(pairing) ?? new Set<string>();
    if (states.has(state)) return false;
    seen.set(pairing, states.add(state));
    return true;
  };
}
