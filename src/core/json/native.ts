import { isIntegerLiteral, numberFrom, toDouble } from './number.ts';
import { parseJson } from './parse.ts';
import { ExactNumber, isObject, type Json } from './value.ts';

/** JSON as users' code sees it: an integer too large for a double is a `bigint`. */
export type NativeJson =
  null | boolean | string | number | bigint | NativeJson[] | { [key: string]: NativeJson };

export function toNative(value: Json): NativeJson {
  if (value instanceof ExactNumber) return isIntegerLiteral(value) ? BigInt(value.literal) : toDouble(value);
  if (Array.isArray(value)) return value.map(toNative);
  if (!isObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, child]) => [key, toNative(child)]));
}

/** Follows `JSON.stringify` on dates, `undefined` and the like. */
export function fromNative(value: unknown): Json {
  if (typeof value === 'bigint') return numberFrom(String(value));
  if (Array.isArray(value)) return value.map(fromNative);
  if (typeof value !== 'object' || value === null || value instanceof Date) {
    return parseJson(JSON.stringify(value) ?? 'null');
  }
  const defined = Object.entries(value).filter(([, child]) => child !== undefined);
  return Object.fromEntries(defined.map(([key, child]) => [key, fromNative(child)]));
}
