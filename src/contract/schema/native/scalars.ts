// How the scalar types that Avro and Protobuf share are spelt in JSON, and their schemas.
import { isIntegerLiteral, numberFrom, toDecimal, toDouble } from '../../../core/json/number.ts';
import { isNumber, type Json } from '../../../core/json/value.ts';
import type { Keywords } from '../node.ts';
import { type Translation, withMeaning } from './native.ts';

export type Range = readonly [least: bigint, greatest: bigint];

export const INT32: Range = [-(2n ** 31n), 2n ** 31n - 1n];
export const INT64: Range = [-(2n ** 63n), 2n ** 63n - 1n];
export const UINT32: Range = [0n, 2n ** 32n - 1n];
export const UINT64: Range = [0n, 2n ** 64n - 1n];

const NOT_FINITE = /^(NaN|-?Infinity)$/;
const PLAIN_NUMBER = /^-?(0|[1-9]\d*)(\.\d+)?$/;
const LONGEST_EXACT_FLOAT = 11;
const MOST_DIGITS = 1000;
/** Floats hold eighths exactly, so a rule about such a value does not depend on rounding. */
const FLOAT_STEP = 0.125;

/** `value × 10^scale`, if that is whole. Digits in a string count, as other tools write longs and decimals so. */
export function integerIn(value: Json, scale = 0): bigint | undefined {
  if (scale === 0 && Number.isSafeInteger(value)) return BigInt(value as number);
  const number = respellDigits(value);
  if (!isNumber(number)) return undefined;
  const { digits, exponent } = toDecimal(number);
  const shift = exponent + scale;
  return shift >= 0 && shift < MOST_DIGITS ? digits * 10n ** BigInt(shift) : undefined;
}

export function integerWithin(value: Json, [least, greatest]: Range): bigint | undefined {
  const integer = integerIn(value);
  return integer !== undefined && integer >= least && integer <= greatest ? integer : undefined;
}

export function spellInteger(integer: bigint | number, scale = 0): Json {
  if (scale === 0)
    return Number.isSafeInteger(Number(integer)) ? Number(integer) : numberFrom(String(integer));
  const digits = String(integer < 0 ? -integer : integer).padStart(scale + 1, '0');
  const fraction = digits.slice(-scale).replace(/0+$/, '');
  return numberFrom(`${integer < 0 ? '-' : ''}${digits.slice(0, -scale)}${fraction && '.'}${fraction}`);
}

/** Undefined for what is no number, or is too large for the type. */
export function floatIn(value: Json, type: 'float' | 'double'): number | undefined {
  if (!isNumber(value))
    return typeof value === 'string' && NOT_FINITE.test(value) ? Number(value) : undefined;
  const rounded = type === 'float' ? Math.fround(toDouble(value)) : toDouble(value);
  return Number.isFinite(rounded) ? rounded : undefined;
}

/** A float gets the fewest digits that stand for it, so that 0.1 reads back as 0.1. */
export function spellFloat(number: number, type: 'float' | 'double'): Json {
  if (!Number.isFinite(number)) return String(number);
  if (type === 'double' || String(number).length <= LONGEST_EXACT_FLOAT) return number;
  // A float keeps any six digits, unless it is tiny, so fewer than six would give the same number.
  for (let digits = Math.abs(number) < 1e-37 ? 1 : 6; ; digits++) {
    const short = Number(number.toPrecision(digits));
    if (Math.fround(short) === number) return short;
  }
}

export function bytesIn(value: Json): Buffer | undefined {
  const bytes = typeof value === 'string' ? Buffer.from(value, 'base64') : undefined;
  return bytes?.toString('base64') === value ? bytes : undefined;
}

/** UTF-8 has no form for half of a surrogate pair. */
export function textIn(value: Json): string | undefined {
  return typeof value === 'string' && !/\p{Cs}/u.test(value) ? value : undefined;
}

/** For a long or a decimal, which JSON often holds in a string so that it keeps its digits. */
export function respellDigits(value: Json): Json {
  return typeof value === 'string' && PLAIN_NUMBER.test(value) ? numberFrom(value) : value;
}

export function integerSchema([least, greatest]: Range): Keywords {
  const node: Keywords = {
    type: ['integer'],
    minimum: numberFrom(String(least)),
    maximum: numberFrom(String(greatest)),
  };
  return greatest > UINT32[1] ? withMeaning(node, { respell: respellDigits }) : node;
}

export function floatSchema(type: 'float' | 'double', how: Translation): Keywords {
  const written: Keywords = { type: ['number'], ...(type === 'float' && { multipleOf: FLOAT_STEP }) };
  return withMeaning(how === 'read' ? { type: ['number', 'string'], pattern: NOT_FINITE.source } : written, {
    respell(value) {
      // A long that passes through a double has lost digits, and that is a fault.
      const isLong = isNumber(value) && typeof value !== 'number' && isIntegerLiteral(value);
      const number = isLong && type === 'double' ? undefined : floatIn(value, type);
      return number === undefined ? value : spellFloat(number, type);
    },
  });
}

/** Base64. Its probe is not UTF-8, and holds a NUL and a line end. */
export function bytesSchema(size?: number): Keywords {
  const probes = [Buffer.alloc(size ?? 5, Buffer.of(0xff, 0, 0xc3, 0x0a, 0x80)).toString('base64')];
  if (size === undefined)
    return withMeaning({ type: ['string'], format: 'byte' }, { probes: [...probes, ''] });
  const end = ['', '[A-Za-z0-9+/][AQgw]==', '[A-Za-z0-9+/]{2}[AEIMQUYcgkosw048]='][size % 3];
  const pattern = `^[A-Za-z0-9+/]{${4 * Math.floor(size / 3)}}${end}$`;
  return withMeaning({ type: ['string'], pattern }, { probes });
}
