import { compareNumbers, isIntegerLiteral, toDouble } from './number.ts';
import { coversAll, outside, type Places, placesWithin } from './places.ts';
import type { Path } from './pointer.ts';
import { canonical, type NumberMode } from './stringify.ts';
import { isContainer, isNumber, isObject, type Json, type JsonNumber, member, members } from './value.ts';

/** `undefined` on either side means that nothing stands there. */
export interface Difference {
  path: Path;
  before: Json | undefined;
  after: Json | undefined;
}

export interface Sameness {
  ignore?: Places;
  numbers?: NumberMode;
  /** Objects in `after` may hold more than those in `before`. */
  partial?: boolean;
}

/** Deeper than this, trying `isIdentical` at each level would cost more than it saves. */
const QUICK_LOOK_DEPTH = 3;

/** Where `after` is not the same as `before`, up to `enough` places. An integer in `before` must keep every digit. */
export function differences(
  before: Json | undefined,
  after: Json | undefined,
  how: Sameness = {},
  enough = Infinity,
): Difference[] {
  const found: Difference[] = [];
  const path: string[] = [];

  function compare(left: Json | undefined, right: Json | undefined, ignore: Places): void {
    if (left === right || found.length >= enough || coversAll(ignore) || (how.partial && left === undefined))
      return;
    if (ignore.length === 0 && path.length <= QUICK_LOOK_DEPTH && isIdentical(left, right)) return;
    if (isNumber(left) && isNumber(right) && sameNumber(left, right, how.numbers)) return;
    if (!comparableByMember(left, right, ignore)) {
      const onlyHoldsIgnored =
        (left ?? null) === null && isContainer(right) && outside(right, ignore) === undefined;
      if (!onlyHoldsIgnored) found.push({ path: [...path], before: left, after: right });
      return;
    }
    const count = found.length;
    for (const [key, child] of members(left)) descend(key, child, member(right, key), ignore);
    for (const [key, child] of members(right)) {
      if (member(left, key) === undefined) descend(key, undefined, child, ignore);
    }
    if (found.length > count && found.length < enough && isReordering(left, right)) {
      found.splice(count, Infinity, { path: [...path], before: left, after: right });
    }
  }

  function descend(key: string, left: Json | undefined, right: Json | undefined, ignore: Places): void {
    path.push(key);
    compare(left, right, placesWithin(ignore, key));
    path.pop();
  }

  compare(before, after, how.ignore ?? []);
  return found;
}

export function same(before: Json | undefined, after: Json | undefined, how: Sameness = {}): boolean {
  return before === after || differences(before, after, how, 1).length === 0;
}

export function isReordering(before: Json | undefined, after: Json | undefined): boolean {
  if (!Array.isArray(before) || !Array.isArray(after) || before.length < 2) return false;
  const bag = (items: Json[]): string => canonical(items.map((item) => canonical(item)).sort());
  return bag(before) === bag(after);
}

/** A fast path for the usual case of identical values. False does not mean that they differ. */
function isIdentical(left: Json | undefined, right: Json | undefined): boolean {
  if (left === right) return true;
  if (Array.isArray(left))
    return (
      Array.isArray(right) &&
      left.length === right.length &&
      left.every((item, at) => isIdentical(item, right[at]))
    );
  if (!isObject(left) || !isObject(right)) return false;
  const [keys, others] = [Object.keys(left), Object.keys(right)];
  return (
    keys.length === others.length &&
    keys.every((key, at) => key === others[at] && isIdentical(left[key], right[key]))
  );
}

function comparableByMember(left: Json | undefined, right: Json | undefined, ignore: Places): boolean {
  if (!Array.isArray(left) || !Array.isArray(right)) return isObject(left) && isObject(right);
  return left.length === right.length || ignore.some((place) => place.length === 1);
}

function sameNumber(before: JsonNumber, after: JsonNumber, numbers: NumberMode = 'double'): boolean {
  const everyDigit = numbers === 'exact' || isIntegerLiteral(before) || !Number.isFinite(toDouble(before));
  return everyDigit ? compareNumbers(before, after) === 0 : toDouble(before) === toDouble(after);
}
