import { touches } from '../json/places.ts';
import { type JsonObject, setMember } from '../json/value.ts';
import type { Keywords } from '../schema/node.ts';
import { rotated } from './dice.ts';
import { memo } from './memo.ts';
import { giveUp, hasRoom, type Search } from './search.ts';
import { keysOf, limits, memberShape, ofType, type Shape, shapeOf } from './shape.ts';

/** Keeps an object of which the schema says nothing from being empty. */
export const FILLER_KEY = 'label';
const SPARE_TRIES = 12;

/** The shapes of the keys that the schema describes without naming them: by pattern, or as a map. */
export const keyShapesOf = memo(({ nodes }: Shape): Shape[] => {
  const names = nodes.flatMap((node) => node.propertyNames ?? []);
  const rules = nodes
    .flatMap((node) => Object.keys(node.patternProperties ?? {}))
    .map((pattern): Keywords => ({ pattern }));
  const isMap = nodes.some(
    (node) => shapeOf(node.additionalProperties ?? node.unevaluatedProperties ?? true).nodes.length > 0,
  );
  if (isMap || (names.length > 0 && rules.length === 0)) rules.push({});
  return rules.map((rule) => ofType(shapeOf(rule, ...names), 'string'));
});

const ANY_KEY = ofType(shapeOf(), 'string');
const countsOf = memo((shape: Shape) => limits(shape, 'Properties'));

export function makeObject(shape: Shape, search: Search): JsonObject | undefined {
  const { dice, style } = search;
  const { named, required } = keysOf(shape);
  const [least, most] = countsOf(shape);
  if (Math.max(least, required.size) > most) return giveUp(search, 'maxProperties');
  for (const key of required) {
    const { conflict } = memberShape(shape, key);
    if (conflict === undefined) continue;
    search.obstacle = { keyword: conflict === 'false' ? 'required' : conflict, path: [...search.path, key] };
    return undefined;
  }
  const object: JsonObject = {};
  let count = required.size;

  function offer(key: string, isNeeded = false): void {
    if (count >= most || Object.hasOwn(object, key)) return;
    const value = search.member(memberShape(shape, key), key);
    if (value === undefined || (!isNeeded && style.shuns(value, key))) return;
    setMember(object, key, value);
    count++;
  }
  function offerSpare(keyShape: Shape, isNeeded = false): void {
    const key = search.member(keyShape, '*');
    if (typeof key === 'string' && !required.has(key)) offer(key, isNeeded);
  }
  const isDrawn = (key: string): boolean =>
    hasRoom(search) &&
    (dice.chance(style.optional) || (search.wanted.length > 0 && touches(search.wanted, [key])));

  for (const key of named) {
    if (required.has(key)) {
      const value = search.member(memberShape(shape, key), key);
      if (value === undefined) return undefined;
      setMember(object, key, value);
    } else if (isDrawn(key)) offer(key);
  }
  const keyShapes = keyShapesOf(shape);
  for (const keyShape of keyShapes) if (isDrawn('*')) offerSpare(keyShape);

  const goal = count === 0 && hasRoom(search) && style.shuns(object) ? Math.max(least, 1) : least;
  if (count >= goal) return object;
  for (const key of style.isVaried ? rotated(named, dice.serial()) : named)
    if (count < goal) offer(key, count < least);
  if (count < goal && keyShapes.length === 0 && named.length === 0) offer(FILLER_KEY, count < least);
  for (
    let tries = 0;
    count < goal && tries < (least > 0 ? 2 * least + SPARE_TRIES : keyShapes.length);
    tries++
  )
    offerSpare(keyShapes[tries % (keyShapes.length + 1)] ?? ANY_KEY, count < least);
  return count >= least ? object : giveUp(search, 'minProperties');
}
