// Avro's values in our spelling: plain values for unions, base64 for bytes, numbers for decimals, and text for times.
import { isObject, type Json, member } from '../../../core/json/value.ts';
import { floatIn, INT32, INT64, integerWithin, spellFloat, spellInteger } from '../native/scalars.ts';
import { spellTime } from '../native/times.ts';
import { type AvroType, inBranch, type Logical } from './types.ts';

export function spellLong(count: bigint, logical?: Logical): Json {
  return logical?.time ? spellTime(count, logical.time) : spellInteger(count);
}

export function spellBytes(bytes: Buffer, logical?: Logical): Json {
  if (!logical?.decimal) return bytes.toString('base64');
  const unscaled = BigInt.asIntN(8 * bytes.length, BigInt(`0x0${bytes.toString('hex')}`));
  return spellInteger(unscaled, logical.decimal.scale);
}

/** A default as a schema writes it. Undefined if it is no value of the type. */
export function spellDefault(type: AvroType, written: Json): Json | undefined {
  switch (type.kind) {
    case 'null':
      return written === null ? null : undefined;
    case 'boolean':
    case 'string':
      return typeof written === type.kind ? written : undefined;
    case 'int':
    case 'long': {
      const count = integerWithin(written, type.kind === 'int' ? INT32 : INT64);
      return count === undefined || typeof written === 'string' ? undefined : spellLong(count, type.logical);
    }
    case 'float':
    case 'double': {
      const number = floatIn(written, type.kind);
      return number === undefined ? undefined : spellFloat(number, type.kind);
    }
    case 'bytes':
    case 'fixed':
      return typeof written === 'string'
        ? spellBytes(Buffer.from(written, 'latin1'), type.logical)
        : undefined;
    case 'enum':
      return type.symbols.find((symbol) => symbol === written);
    case 'union':
      for (const branch of type.branches) {
        const value = spellDefault(branch, written);
        if (value !== undefined) return inBranch(type, branch, value);
      }
      return undefined;
    case 'array': {
      const items = Array.isArray(written)
        ? written.map((item) => spellDefault(type.items, item))
        : [undefined];
      return items.every((item) => item !== undefined) ? items : undefined;
    }
    default: {
      if (!isObject(written)) return undefined;
      const entries =
        type.kind === 'record'
          ? type.fields.map((field) => {
              const given = member(written, field.name);
              return [field.name, given === undefined ? field.default : spellDefault(field.type, given)];
            })
          : Object.entries(written).map(([key, item]) => [key, spellDefault(type.items, item)]);
      return entries.every(([, value]) => value !== undefined) ? Object.fromEntries(entries) : undefined;
    }
  }
}

/** The simplest value of a type. Undefined for a record that holds itself with no way out. */
export function plainValue(type: AvroType, open: readonly AvroType[] = []): Json | undefined {
  if (type.kind === 'union') {
    for (const branch of type.branches) {
      const value = plainValue(branch, open);
      if (value !== undefined) return inBranch(type, branch, value);
    }
    return undefined;
  }
  if (type.kind === 'enum') return type.symbols[0];
  if (type.kind === 'record') {
    if (open.includes(type)) return undefined;
    const entries = type.fields.map((field) => [field.name, plainValue(field.type, [...open, type])]);
    return entries.every(([, value]) => value !== undefined) ? Object.fromEntries(entries) : undefined;
  }
  if ('items' in type) return type.kind === 'map' ? {} : [];
  if (type.kind === 'fixed' || type.kind === 'bytes')
    return spellBytes(
      Buffer.alloc('size' in type ? type.size : 1).fill(1, 'size' in type ? type.size - 1 : 0),
      type.logical,
    );
  if (type.logical?.name === 'uuid') return '00000000-0000-4000-8000-000000000001';
  const count = spellLong(1n, type.logical);
  return { null: null, boolean: true, int: count, long: count, float: 1.5, double: 1.5, string: 'a' }[
    type.kind
  ];
}
