import { createRequire } from 'node:module';
import type * as Cel from '@bufbuild/cel';
import type { CelInput, CelList, CelMap, CelValue } from '@bufbuild/cel';
import { isIntegerLiteral, numberFrom, toDouble } from '../../core/json/number.ts';
import { isNumber, isObject, type Json } from '../../core/json/value.ts';
import type { Hint } from '../../io/formats/hint.ts';
import { LazyMap } from './lazy-map.ts';

let library: typeof Cel | undefined;

/** It takes a tenth of a second to load, which only a contract with rules should pay. */
export function celLibrary(): typeof Cel {
  return (library ??= createRequire(import.meta.url)('@bufbuild/cel') as typeof Cel);
}

/**
 * A whole number is an `int`, with every digit. Where the schema allows a fraction it is a `double`, so that
 * `input.price / 2` means the same for a price of 5 as for one of 5.5.
 */
export function toCel(value: Json, schema?: Hint): CelInput {
  if (Array.isArray(value)) return value.map((item, index) => toCel(item, schema?.item(index)));
  if (isObject(value)) {
    const members = new LazyMap(
      () => new Map(Object.entries(value).map(([key, member]) => [key, toCel(member, schema?.member(key))])),
    );
    // The library's own `has` takes a null for an absent key, which CEL does not.
    return Object.assign(celLibrary().celMap(members), { has: (key: string) => members.has(key) });
  }
  if (!isNumber(value)) return value;
  const isDouble = !isIntegerLiteral(value) || (schema?.allowsFraction && typeof value === 'number');
  return isDouble ? toDouble(value) : BigInt(typeof value === 'number' ? value : value.literal);
}

/** `undefined` for what JSON does not have, such as a timestamp or bytes. */
export function fromCel(value: CelValue): Json | undefined {
  if (typeof value === 'bigint') return numberFrom(String(value));
  if (typeof value === 'number') return Number.isFinite(value) ? value : String(value);
  if (typeof value !== 'object' || value === null) return value;
  if ('keys' in value && 'get' in value)
    return Object.fromEntries(
      [...(value as CelMap)].map(([key, member]) => [String(key), fromCel(member) ?? null]),
    );
  return 'size' in value ? [...(value as CelList)].map((item) => fromCel(item) ?? null) : undefined;
}
