import type { CelValue } from '@bufbuild/cel';
import { celLibrary, toCel } from '../../../contract/rules/cel-values.ts';
import type { Hint } from '../../../io/formats/hint.ts';
import { type JsonIndex, Kind } from './json-index.ts';
import { ByShape } from './shape.ts';

/** An object or an array in an indexed line, which has not been built. */
export class Container {
  constructor(
    readonly line: JsonIndex,
    readonly node: number,
    readonly hint: Hint,
  ) {}
}

/** A value in a rule. `undefined` is an error, or anything else that is left to the library. */
export type Value = CelValue | Container | Value[] | undefined;

export function valueIn(line: JsonIndex, node: number, hint: Hint): Value {
  const kind = line.kind(node);
  if (kind & Kind.Container) return new Container(line, node, hint);
  if (kind === Kind.Integer) return hint.allowsFraction ? line.integer(node) : BigInt(line.integer(node));
  return toCel(line.value(node), hint) as CelValue;
}

/** Reads one member of objects, or with `isTest`, says whether they have it. */
export function memberReader(key: string, isTest = false): (object: Value) => Value {
  const positions = new ByShape(({ keys }) => keys.get(key) ?? -1);
  let [outerHint, innerHint]: (Hint | undefined)[] = [];
  return (object) => {
    if (!(object instanceof Container)) return isTest ? undefined : memberOf(object, key);
    const { line, node, hint } = object;
    if (line.kind(node) !== Kind.Object) return undefined;
    const shape = line.shape(node);
    const position = shape ? positions.get(shape) : (line.keys(node).get(key) ?? -1);
    if (isTest) return position >= 0;
    if (hint !== outerHint) [outerHint, innerHint] = [hint, hint.member(key)];
    return position < 0 ? undefined : valueIn(line, line.child(node, position), innerHint as Hint);
  };
}

export function memberOf(object: Value, key: string): Value {
  if (!(object instanceof Container))
    return celLibrary().isCelMap(object) ? fromLibrary(object.get(key)) : undefined;
  const { line, node, hint } = object;
  const position = line.kind(node) === Kind.Object ? line.keys(node).get(key) : undefined;
  return position === undefined ? undefined : valueIn(line, line.child(node, position), hint.member(key));
}

export function itemOf(list: Value, position: number): Value {
  if (Array.isArray(list)) return list[position];
  if (!(list instanceof Container)) return undefined;
  const { line, node, hint } = list;
  const isThere = line.kind(node) === Kind.Array && position >= 0 && position < line.childCount(node);
  return isThere ? valueIn(line, line.child(node, position), hint.item(position)) : undefined;
}

export function itemsOf(list: Value): Value[] | undefined {
  if (Array.isArray(list)) return list;
  if (!(list instanceof Container) || list.line.kind(list.node) !== Kind.Array) return undefined;
  const items: Value[] = [];
  for (let at = 0, count = list.line.childCount(list.node); at < count; at++) items.push(itemOf(list, at));
  return items;
}

export function toLibrary(value: Value): CelValue {
  const { celList } = celLibrary();
  if (Array.isArray(value)) return celList(value.map(toLibrary));
  if (!(value instanceof Container)) return value as CelValue;
  const built = toCel(value.line.value(value.node), value.hint);
  return Array.isArray(built) ? celList(built) : (built as CelValue);
}

export function fromLibrary(value: CelValue | Error | undefined): Value {
  if (typeof value !== 'object') return value;
  const { isCelError, isCelList } = celLibrary();
  return isCelError(value) ? undefined : isCelList(value) ? [...value].map(fromLibrary) : (value as CelValue);
}
