import { not } from '../../contract/schema/compose.ts';
import type { Keywords, SchemaNode, TypeName } from '../../contract/schema/node.ts';
import { memo } from '../../core/json/memo.ts';
import { placesWithin } from '../../core/json/places.ts';
import type { Json } from '../../core/json/value.ts';
import { makeArray } from './array.ts';
import { type Choice, isUnion } from './choices.ts';
import { fits, logicMisfit, plainMisfit } from './fits.ts';
import { endsOf, modestNumber, numberOfPattern } from './numbers.ts';
import { makeObject } from './object.ts';
import { type Payload, payloadOf } from './payload.ts';
import { plainBoolean, plainLeafOf } from './plain-leaf.ts';
import type { Random } from './random.ts';
import { giveUp, hasRoom, LEAN, type Obstacle, type Search, type Style } from './search.ts';
import { narrowed, type Shape, shapeOf } from './shape.ts';
import { makeText, textMisfit, textRulesOf } from './text.ts';

/** `shape` is the one asked for, with the choices that were made. */
export type Solution =
  { value: Json; shape: Shape; obstacle?: undefined } | { value?: undefined; obstacle: Obstacle };

const MOST_STEPS = 30_000;
const DEEPEST = 64;
const MOST_NESTED_IN_ITSELF = 3;
const TRIES = { scalar: 12, container: 3 };
const LOGIC = [
  'oneOf',
  'not',
  'if',
  'dependentRequired',
  'dependentSchemas',
  'contains',
  'unevaluatedItems',
  'unevaluatedProperties',
];

/** The nodes that a finished value may yet break. */
const logicalNodes = memo((shape: Shape) =>
  shape.nodes.filter((node) =>
    LOGIC.some((keyword) => keyword in node && !(keyword === 'oneOf' && isDecidedByType(shape, node))),
  ),
);

/** Whether a `oneOf` is settled, and no other branch allows any type that is left. */
function isDecidedByType({ types, choices }: Shape, { oneOf = [] }: Keywords): boolean {
  // A number that was made with a fraction in mind may come out whole.
  const isPossible = (allowed: TypeName[]): boolean =>
    types.some((type) => allowed.includes(type === 'number' ? 'integer' : type));
  return (
    !choices.some(({ rule }) => rule.oneOf === oneOf) &&
    typesOfBranches(oneOf).filter(isPossible).length === 1
  );
}

const typesOfBranches = memo((union: SchemaNode[]) => union.map((branch) => shapeOf(branch).types));

/**
 * Looks for a value by backtracking. A union is chosen before the value is made. Conditions (`if`, `not`, dependencies)
 * are left open until a value breaks one, since most are met by chance and their combinations are countless.
 */
export function solve(shape: Shape, random: Random, style: Style): Solution {
  const search: Search = {
    random,
    style,
    path: [],
    within: [],
    wanted: style.wanted,
    spent: 0,
    obstacle: undefined,
    settled: undefined,
    member(inner, key) {
      const { wanted, within, path } = search;
      const leaf = search.spent > MOST_STEPS ? undefined : plainLeafOf(inner);
      if (leaf) {
        search.spent++;
        return leaf(random, search.style);
      }
      if (path.length >= DEEPEST || timesWithin(search, inner) >= MOST_NESTED_IN_ITSELF)
        return giveUp(search, '$ref');
      path.push(key);
      within.push(inner);
      search.wanted = placesWithin(wanted, key);
      const value = make(inner, search);
      search.wanted = wanted;
      within.pop();
      path.pop();
      return value;
    },
  };
  const value = make(shape, search);
  if (value === undefined) return { obstacle: search.obstacle ?? { keyword: 'type', path: [] } };
  return { value, shape: search.settled ?? shape };
}

function timesWithin({ within }: Search, shape: Shape | undefined): number {
  let times = 0;
  for (const each of within) if (each === shape) times++;
  return times;
}

function make(shape: Shape, search: Search): Json | undefined {
  if (shape.conflict) return giveUp(search, shape.conflict);
  if (search.spent++ > MOST_STEPS) return search.obstacle ? undefined : giveUp(search, '$ref');
  if (shape.values) {
    search.settled = shape;
    return firstOf(shape.values, search, (value) => value);
  }
  const union = shape.choices.length > 0 && shape.choices.find(isUnion);
  if (union) return choose(shape, union, search);
  const { likelyTypes, types } = shape;
  if (types.length === 1) return makeAs(types[0] as TypeName, shape, search);
  const value = firstOf(likelyTypes, search, (type) => makeAs(type, shape, search));
  if (value !== undefined || likelyTypes === types || (search.path.length === 0 && !search.style.mayStray))
    return value;
  return firstOf(
    types.filter((type) => !likelyTypes.includes(type)),
    search,
    (type) => makeAs(type, shape, search),
  );
}

/** The value from the first way that works. A value that the style shuns is taken only when no way gives another. */
function firstOf<Way>(
  ways: readonly Way[],
  search: Search,
  attempt: (way: Way) => Json | undefined,
): Json | undefined {
  if (ways.length === 1) return attempt(ways[0] as Way);
  const start = search.style.isVaried && hasRoom(search) ? search.random.below(ways.length) : 0;
  let fallback: [Json, Shape | undefined] | undefined;
  let deepest: Obstacle | undefined;
  for (let turn = 0; turn < ways.length; turn++) {
    const value = attempt(ways[(start + turn) % ways.length] as Way);
    if (value === undefined) {
      if (!deepest || (search.obstacle?.path.length ?? 0) > deepest.path.length) deepest = search.obstacle;
    } else if (search.style.shuns(value)) fallback ??= [value, search.settled];
    else return value;
  }
  search.obstacle = deepest;
  search.settled = fallback?.[1];
  return fallback?.[0];
}

function choose(shape: Shape, { keyword, options }: Choice, search: Search): Json | undefined {
  if (options.length === 0) return giveUp(search, keyword);
  const isBranching = (option: Keywords): number => {
    const { types, values } = narrowed(shape, option);
    return Number(!values && (types.includes('object') || types.includes('array')));
  };
  // Once inside a recursion, or out of room, prefer options that are not containers, so that the value ends.
  const mustEnd = !hasRoom(search) || timesWithin(search, search.within.at(-1)) > 1;
  const ordered = mustEnd ? options.toSorted((a, b) => isBranching(a) - isBranching(b)) : options;
  return firstOf(ordered, search, (option) => make(narrowed(shape, option), search));
}

function makeAs(type: TypeName, shape: Shape, search: Search): Json | undefined {
  if (logicalNodes(shape).length === 0) {
    const value = draft(type, shape, search, 0);
    search.settled = shape;
    return value;
  }
  const { style } = search;
  const tries = type === 'object' || type === 'array' ? TRIES.container : TRIES.scalar;
  let keyword: string | undefined;
  for (let attempt = 0; attempt < tries && search.spent <= MOST_STEPS; attempt++) {
    if (attempt > 0) search.style = { ...style, isVaried: true, optional: attempt % 2 === 0 ? 0.5 : 0 };
    const value = draft(type, shape, search, attempt);
    search.style = style;
    if (value === undefined) return undefined;
    const broken = logicalNodes(shape).find((node) => (keyword = logicMisfit(node, value)));
    if (!broken) {
      search.settled = shape;
      return value;
    }
    const open = shape.choices.find(({ rule }) => !fits(rule, value));
    if (open) return choose(shape, open, search);
    const rival = keyword === 'oneOf' ? rivalBranch(shape, broken, value) : undefined;
    if (rival) return make(rival, search);
  }
  return keyword ? giveUp(search, keyword) : undefined;
}

/** For a value that fits a second branch of a `oneOf`: the shape that rules that branch out. */
function rivalBranch(shape: Shape, { oneOf = [] }: Keywords, value: Json): Shape | undefined {
  const isChosen = (branch: unknown): boolean =>
    shape.nodes.some(({ allOf }) => allOf?.length === 1 && allOf[0] === branch);
  return oneOf
    .filter((branch) => !isChosen(branch) && fits(branch, value))
    .map((branch) => narrowed(shape, not(branch)))
    .find((next) => next !== shape);
}

function draft(type: TypeName, shape: Shape, search: Search, attempt: number): Json | undefined {
  const { random, style } = search;
  switch (type) {
    case 'null':
      return null;
    case 'boolean':
      return attempt > 0 ? attempt % 2 === 0 : plainBoolean(random, style);
    case 'object':
      return makeObject(shape, search);
    case 'array':
      return makeArray(shape, search);
    case 'string': {
      const payload = payloadOf(shape);
      if (payload) return makePayload(shape, payload, search);
      const text = makeText(shape, random, attempt);
      return typeof text === 'string' ? text : giveUp(search, text.keyword);
    }
    default: {
      const end = attempt > 6 ? endsOf(shape)[attempt % 2 === 0 ? 'low' : 'high'] : undefined;
      const number =
        numberOfPattern(shape, random) ??
        end ??
        modestNumber(shape, type === 'integer', random.serial(), style.span);
      for (const node of shape.nodes) {
        const keyword = plainMisfit(node, number);
        if (keyword) return giveUp(search, keyword);
      }
      return number;
    }
  }
}

function makePayload(shape: Shape, payload: Payload, search: Search): string | undefined {
  const { style } = search;
  let keyword = payload.obstacle;
  for (let attempt = 0; attempt < TRIES.scalar && !payload.obstacle; attempt++) {
    if (attempt > 0)
      search.style = { ...LEAN, isVaried: attempt > 1, optional: (attempt - 1) / TRIES.scalar };
    search.within.push(shape);
    const isEndless = timesWithin(search, shape) > 2 * MOST_NESTED_IN_ITSELF;
    const inner = isEndless ? giveUp(search, 'contentSchema') : make(payload.shape, search);
    search.within.pop();
    search.style = style;
    if (inner === undefined) return undefined;
    const text = payload.encode(inner);
    keyword = textMisfit(shape, text);
    if (keyword === undefined) return text;
  }
  const example = textRulesOf(shape).examples.find((text) => !textMisfit(shape, text));
  return example ?? giveUp(search, keyword ?? 'contentSchema');
}
