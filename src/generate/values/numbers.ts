import { memo } from '../../core/json/memo.ts';
import {
  commonMultiple,
  compareNumbers,
  type Decimal,
  isIntegerLiteral,
  numberFrom,
  toDecimal,
  toDouble,
} from '../../core/json/number.ts';
import { tryParseJson } from '../../core/json/parse.ts';
import { isNumber, type JsonNumber } from '../../core/json/value.ts';
import { textOfPattern } from './pattern-text.ts';
import type { Random } from './random.ts';
import type { Shape } from './shape.ts';

interface Bound {
  value: JsonNumber;
  isOpen: boolean;
}

/** The numbers `count × step`, for each whole count from `low` to `high`. */
interface Grid {
  step: Decimal;
  low?: bigint;
  high?: bigint;
}

/** The numbers `(first + index) × digits / scale`, for `count` indexes. */
interface SmallGrid {
  first: number;
  count: number;
  digits: number;
  scale: number;
}

/** The formats `int8` to `int64`, and `uint8` to `uint64`. */
const FORMAT_RANGES = new Map<string | undefined, JsonNumber[]>(
  [8n, 16n, 32n, 64n].flatMap((bits): [string, JsonNumber[]][] => {
    const range = (least: bigint): JsonNumber[] =>
      [least, least + 2n ** bits - 1n].map((end) => numberFrom(String(end)));
    return [
      [`int${bits}`, range(-(2n ** (bits - 1n)))],
      [`uint${bits}`, range(0n)],
    ];
  }),
);
const FINEST_EXPONENT = -330;

export const rangeOf = memo(({ nodes }: Shape): { low?: Bound; high?: Bound } => {
  const tightest = (side: 0 | 1): Bound | undefined => {
    const bounds = nodes.flatMap((node) => [
      { value: side ? node.exclusiveMaximum : node.exclusiveMinimum, isOpen: true },
      { value: side ? node.maximum : node.minimum, isOpen: false },
      { value: FORMAT_RANGES.get(node.format)?.[side], isOpen: false },
    ]);
    return bounds
      .filter((bound): bound is Bound => bound.value !== undefined && Number.isFinite(toDouble(bound.value)))
      .sort(
        (a, b) => (side ? 1 : -1) * compareNumbers(a.value, b.value) || Number(b.isOpen) - Number(a.isOpen),
      )[0];
  };
  return { low: tightest(0), high: tightest(1) };
});

export function isInRange(shape: Shape, number: JsonNumber): boolean {
  const { low, high } = rangeOf(shape);
  return (
    (!low || compareNumbers(number, low.value) >= 0) && (!high || compareNumbers(number, high.value) <= 0)
  );
}

function isWhole({ types, nodes }: Shape): boolean {
  return !types.includes('number') || nodes.some(({ format }) => FORMAT_RANGES.has(format));
}

function scaled({ digits, exponent }: Decimal, to: number): bigint {
  return digits * 10n ** BigInt(exponent - to);
}

function commonStep(a: Decimal, b: Decimal): Decimal {
  const exponent = Math.min(a.exponent, b.exponent);
  return { digits: commonMultiple(scaled(a, exponent), scaled(b, exponent)), exponent };
}

/** The count of the last step inside a bound. `inwards` is 1 at the low end, and -1 at the high end. */
function countAt({ value, isOpen }: Bound, step: Decimal, inwards: bigint): bigint {
  const bound = toDecimal(toDouble(value) === 0 ? 0 : value);
  const exponent = Math.min(bound.exponent, step.exponent);
  const [x, unit] = [scaled(bound, exponent), scaled(step, exponent)];
  const count = x / unit;
  const margin = (count * unit - x) * inwards;
  return margin > 0n || (margin === 0n && !isOpen) ? count : count + inwards;
}

/** Where the schema sets no step, it is `10^exponent`, or finer if the range is narrow. */
function gridOf(shape: Shape, whole: boolean, exponent: number): Grid {
  const { low, high } = rangeOf(shape);
  const steps = shape.nodes.flatMap(({ multipleOf }) =>
    multipleOf === undefined ? [] : [toDecimal(multipleOf)],
  );
  if (whole) steps.push({ digits: 1n, exponent: 0 });
  const step = steps.length > 0 ? steps.reduce(commonStep) : { digits: 1n, exponent };
  const grid = { step, low: low && countAt(low, step, 1n), high: high && countAt(high, step, -1n) };
  const isNarrow = grid.low !== undefined && grid.high !== undefined && grid.high - grid.low < 8n;
  const hasRoom = low && high && compareNumbers(low.value, high.value) < 0;
  const mayRefine = steps.length === 0 && exponent > FINEST_EXPONENT;
  return isNarrow && hasRoom && mayRefine ? gridOf(shape, whole, exponent - 2) : grid;
}

function numberAt({ step }: Grid, count: bigint): JsonNumber {
  const digits = count * step.digits;
  if (step.exponent >= 0) return numberFrom(String(digits * 10n ** BigInt(step.exponent)));
  const unit = 10n ** BigInt(-step.exponent);
  return numberFrom(digits % unit === 0n ? String(digits / unit) : `${digits}e${step.exponent}`);
}

const wholeGrid = memo((shape: Shape) => gridOf(shape, true, 0));
const coarseGrid = memo((shape: Shape) => gridOf(shape, isWhole(shape), -2));

/** The grid in plain doubles, where its numbers are small and positive enough to need no exact arithmetic. */
function smallGridOf({ step, low, high }: Grid): SmallGrid | undefined {
  const first = low !== undefined && low > 0n ? low : 1n;
  const isSmall = first < 1e6 && step.digits < 1e3 && step.exponent <= 0 && step.exponent >= -6;
  if (!isSmall || (high !== undefined && high <= first)) return undefined;
  const count = high === undefined ? Infinity : Number(high - first) + 1;
  return { first: Number(first), count, digits: Number(step.digits), scale: 10 ** -step.exponent };
}

const smallWholeGrid = memo((shape: Shape) => smallGridOf(wholeGrid(shape)));
const smallCoarseGrid = memo((shape: Shape) => smallGridOf(coarseGrid(shape)));

/** One of the `span` numbers nearest to zero, positive if it can be. It may not fit: the range may be empty. */
export function modestNumber(shape: Shape, whole: boolean, serial: number, span: number): JsonNumber {
  const small = whole ? smallWholeGrid(shape) : smallCoarseGrid(shape);
  if (small) return ((small.first + (serial % Math.min(span, small.count))) * small.digits) / small.scale;
  const grid = whole ? wholeGrid(shape) : coarseGrid(shape);
  const { low, high } = grid;
  if (low !== undefined && high !== undefined && low >= high)
    return rangeOf(shape).low?.isOpen || whole || low === high
      ? numberAt(grid, low)
      : (rangeOf(shape).low?.value ?? 0);
  const isNegative = high !== undefined && high <= 0n;
  const [near, far] = isNegative ? [-high, low === undefined ? undefined : -low] : [low, high];
  const first = near !== undefined && near > 0n ? near : 1n;
  const count = first + BigInt(serial % (far === undefined ? span : Math.min(span, Number(far - first) + 1)));
  return numberAt(grid, isNegative ? -count : count);
}

/** The number at this share of the way from the least to the greatest, if the schema sets both. */
export function numberAcross(shape: Shape, share: number): JsonNumber | undefined {
  const grid = coarseGrid(shape);
  const { low, high } = grid;
  if (low === undefined || high === undefined) return undefined;
  return numberAt(grid, low + ((high - low) * BigInt(Math.floor(share * 2 ** 32))) / 2n ** 32n);
}

/** For a number with a Pact regex matcher: a number that the pattern generates, or else the pact's example. */
export function numberOfPattern({ nodes }: Shape, random: Random): JsonNumber | undefined {
  const { numberPattern, examples = [] } = nodes.find((node) => node.numberPattern !== undefined) ?? {};
  if (numberPattern === undefined) return undefined;
  return [tryParseJson(textOfPattern(numberPattern, random, 4)), ...examples].find(isNumber);
}

/** The least and the greatest number that the schema allows, where it sets them. */
export function endsOf(shape: Shape): { low?: JsonNumber; high?: JsonNumber } {
  const grid = gridOf(shape, isWhole(shape), -6);
  const isFree = !isWhole(shape) && shape.nodes.every(({ multipleOf }) => multipleOf === undefined);
  const end = (side: 'low' | 'high'): JsonNumber | undefined => {
    const [bound, count] = [rangeOf(shape)[side], grid[side]];
    if (!bound || count === undefined) return undefined;
    if (isFree && !bound.isOpen) return bound.value === 0 ? 0 : bound.value;
    const number = numberAt(grid, count);
    // A stage that reads doubles could not tell such a number from the bound that it must stay inside.
    const isBlurred = bound.isOpen && !isIntegerLiteral(number) && toDouble(number) === toDouble(bound.value);
    return isBlurred ? undefined : number;
  };
  return { low: end('low'), high: end('high') };
}
