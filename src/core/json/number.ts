import { ExactNumber, type JsonNumber } from './value.ts';

/** The value is `digits × 10^exponent`, with no trailing zero in `digits`. */
export interface Decimal {
  digits: bigint;
  exponent: number;
}

const INTEGER_LITERAL = /^-?\d+$/;

export function literalOf(number: JsonNumber): string {
  if (typeof number !== 'number') return number.literal;
  if (Object.is(number, -0)) return '-0.0';
  // Written out in full, a large double would pass for an exact integer.
  return Number.isInteger(number) && !Number.isSafeInteger(number) ? number.toExponential() : String(number);
}

export function numberFrom(literal: string): JsonNumber {
  const double = Number(literal);
  if (INTEGER_LITERAL.test(literal)) return Number.isSafeInteger(double) ? double : new ExactNumber(literal);
  const survives =
    String(double) === literal ||
    (Number.isFinite(double) && exactKey(double) === exactKey(new ExactNumber(literal)));
  return survives ? double : new ExactNumber(literal);
}

export function toDouble(number: JsonNumber): number {
  return typeof number === 'number' ? number : Number(number.literal);
}

export function isIntegerLiteral(number: JsonNumber): boolean {
  return typeof number === 'number' ? Number.isSafeInteger(number) : INTEGER_LITERAL.test(number.literal);
}

export function toDecimal(number: JsonNumber): Decimal {
  const [mantissa = '', power = '0'] = literalOf(number).split(/e/i);
  const [whole = '', fraction = ''] = mantissa.split('.');
  const all = whole + fraction;
  let end = all.length;
  while (all[end - 1] === '0') end--;
  const significant = all.slice(0, end);
  if (significant === '' || significant === '-') return { digits: 0n, exponent: 0 };
  return { digits: BigInt(significant), exponent: Number(power) - fraction.length + all.length - end };
}

/** Equal for two numbers exactly when every digit agrees. */
export function exactKey(number: JsonNumber): string {
  const { digits, exponent } = toDecimal(number);
  return `${digits}e${exponent}`;
}

export function compareNumbers(left: JsonNumber, right: JsonNumber): number {
  const [a, b] = [toDouble(left), toDouble(right)];
  if (a !== b) return a < b ? -1 : 1;
  if (typeof left === 'number' && typeof right === 'number') return 0;
  const [x, y] = aligned(toDecimal(left), toDecimal(right));
  return x === y ? 0 : x < y ? -1 : 1;
}

export function isMultipleOf(number: JsonNumber, divisor: JsonNumber): boolean {
  const [x, y] = aligned(toDecimal(number), toDecimal(divisor));
  return y !== 0n && x % y === 0n;
}

function aligned(a: Decimal, b: Decimal): [bigint, bigint] {
  // Cap the shift, or 1e999999999 would exhaust memory. Beyond one zero per bit of the other number's digits, more zeros
  // change no comparison or divisibility.
  const widestShift = 4 * (a.exponent > b.exponent ? b : a).digits.toString(16).length;
  const scale = 10n ** BigInt(Math.min(Math.abs(a.exponent - b.exponent), widestShift));
  return a.exponent > b.exponent ? [a.digits * scale, b.digits] : [a.digits, b.digits * scale];
}

export function commonMultiple(a: bigint, b: bigint): bigint {
  const divisor = (x: bigint, y: bigint): bigint => (y === 0n ? x : divisor(y, x % y));
  return (a / divisor(a, b)) * b;
}
