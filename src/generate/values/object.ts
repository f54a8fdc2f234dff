import { countLimits } from '../../contract/schema/members.ts';
import type { Keywords } from '../../contract/schema/node.ts';
import { memo } from '../../core/json/memo.ts';
import { touches } from '../../core/json/places.ts';
import { type JsonObject, setMember } from '../../core/json/value.ts';
import { rotated } from './random.ts';
import { giveUp, hasRoom, type Search } from './search.ts';
import { keysOf, memberShape, ofType, type Shape, shapeOf } from './shape.ts';

/** Keeps an object of which the schema says nothing from being empty. */
export const FILLER_KEY = 'label';
const SPARE_TRIES = 12;
const FEW_OPTIONAL = 4;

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

interface Field {
  key: string;
  isRequired: boolean;
  /** Looked up when first needed, since most optional fields of a large schema never are. */
  shape?: Shape;
}

const layoutOf = memo((shape: Shape) => {
  const { named, required } = keysOf(shape);
  const [least, most] = countLimits(shape.nodes, 'Properties');
  return {
    named,
    required,
    least,
    most,
    fields: named.map((key): Field => ({ key, isRequired: required.has(key), shape: undefined })),
    blocked: [...required].find((key) => memberShape(shape, key).conflict),
    keyShapes: keyShapesOf(shape),
  };
});

/** An ordinary empty object, which V8 keeps as a hash table. From `{}`, each new set of keys costs new hidden classes. */
function hashTable(): JsonObject {
  return Object.setPrototypeOf(Object.create(null), Object.prototype);
}

export function makeObject(shape: Shape, search: Search): JsonObject | undefined {
  const { random, style } = search;
  const { named, required, least, most, fields, blocked, keyShapes } = layoutOf(shape);
  if (Math.max(least, required.size) > most) return giveUp(search, 'maxProperties');
  if (blocked !== undefined) {
    const { conflict = 'false' } = memberShape(shape, blocked);
    search.obstacle = {
      keyword: conflict === 'false' ? 'required' : conflict,
      path: [...search.path, blocked],
    };
    return undefined;
  }
  const object: JsonObject =
    keyShapes.length > 0 || (style.isVaried && named.length - required.size > FEW_OPTIONAL)
      ? hashTable()
      : {};
  let count = required.size;

  function offer(key: string, isNeeded = false, inner = memberShape(shape, key)): void {
    if (count >= most || Object.hasOwn(object, key)) return;
    const value = search.member(inner, key);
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
    (random.chance(style.optional) || (search.wanted.length > 0 && touches(search.wanted, [key])));

  for (const field of fields) {
    const { key } = field;
    if (field.isRequired) {
      const value = search.member((field.shape ??= memberShape(shape, key)), key);
      if (value === undefined) return undefined;
      setMember(object, key, value);
    } else if (isDrawn(key)) offer(key, false, (field.shape ??= memberShape(shape, key)));
  }
  for (const keyShape of keyShapes) if (isDrawn('*')) offerSpare(keyShape);

  const goal = count === 0 && hasRoom(search) && style.shuns(object) ? Math.max(least, 1) : least;
  if (count >= goal) return object;
  for (const key of style.isVaried ? rotated(named, random.serial()) : named)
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
