// Guesses that a number is a scaling of one field, or the sum, difference or product of two.
import type { Sample } from '../observe.ts';
import { FEWEST_POINTS, type Field, type Formula, pointsOf } from './field.ts';

type Pair = [number, number];

const OPERATORS: Record<string, (left: number, right: number) => number> = {
  '*': (left, right) => left * right,
  '+': (left, right) => left + right,
  '-': (left, right) => left - right,
};
const MOST_DIGITS = 8;
const MOST_OPERANDS = 20;
/** A result with more decimals than this was not rounded. */
const MOST_DECIMALS = 6;
/** Doubles that are multiplied in another order differ by less than this share. */
const NOISE = 1e-9;

export function arithmetic(target: Field, sources: Field[], samples: Sample[]): Formula[] {
  const results = samples.map(target.valueIn).filter((value) => typeof value === 'number');
  if (new Set(results).size < FEWEST_POINTS) return [];
  const unit = unitOf(results);
  const operands = sources
    .filter((source) => samples.some((sample) => typeof source.valueIn(sample) === 'number'))
    .slice(0, MOST_OPERANDS);
  const formulas = (used: Field[], expression: string, pairs: Pair[]): Formula[] =>
    comparisons(target.cel, expression, pairs, unit).map((cel) => ({ cel, sources: used }));
  const scalings = operands.flatMap((source) => {
    const points = pointsOf(source, target, samples).filter(areNumbers) as Pair[];
    for (const [expression, scale] of lines(source.cel, points)) {
      const found = formulas(
        [source],
        expression,
        points.map(([x, y]) => [scale(x), y]),
      );
      if (found.length > 0) return found;
    }
    return [];
  });
  const combinations = operands.flatMap((left, index) =>
    operands.flatMap((right, other) => {
      const rows = samples
        .map((sample) => [left, right, target].map((field) => field.valueIn(sample)))
        .filter(areNumbers) as [number, number, number][];
      return Object.entries(OPERATORS).flatMap(([sign, operate]) =>
        (sign === '-' ? other !== index : other > index)
          ? formulas(
              [left, right],
              `${left.cel} ${sign} ${right.cel}`,
              rows.map(([a, b, y]) => [operate(a, b), y]),
            )
          : [],
      );
    }),
  );
  return [...scalings, ...combinations];
}

function areNumbers(values: unknown[]): boolean {
  return values.every((value) => typeof value === 'number');
}

/** What the results were rounded to, as 0.01 for cents, or 0 if they were not. */
function unitOf(results: number[]): number {
  for (let decimals = 0; decimals <= MOST_DECIMALS; decimals++)
    if (results.every((result) => Number(result.toFixed(decimals)) === result))
      return Number(`1e-${decimals}`);
  return 0;
}

/** The lines through the outermost points, those with the roundest constants first. */
function* lines(cel: string, points: Pair[]): Generator<[string, (x: number) => number]> {
  const sorted = points.toSorted(([a], [b]) => a - b);
  const [[x0, y0] = [0, 0], [x1, y1] = [0, 0]] = [sorted[0], sorted.at(-1)];
  const slope = (y1 - y0) / (x1 - x0);
  if (!Number.isFinite(slope) || slope === 0) return;
  for (let digits = 1; digits <= MOST_DIGITS; digits++) {
    const rounded = (number: number): number => Number(number.toPrecision(digits));
    const [factor, divisor] = [rounded(slope), rounded(1 / slope)];
    const scalings: [string, (x: number) => number][] = [
      [`${cel} / ${Number.isSafeInteger(divisor) ? divisor.toFixed(1) : divisor}`, (x) => x / divisor],
      [factor === 1 ? cel : `${cel} * ${factor}`, (x) => x * factor],
    ];
    if (!Number.isInteger(divisor) || divisor <= 1) scalings.reverse();
    yield* scalings;
    for (const [expression, scale] of scalings) {
      const offset = rounded(y0 - scale(x0));
      if (offset !== 0)
        yield [`${expression} ${offset < 0 ? '-' : '+'} ${Math.abs(offset)}`, (x) => scale(x) + offset];
    }
  }
}

/**
 * The ways to compare a field with an expression that fit the pairs of computed and real value, strictest first. Only
 * whole numbers are compared exactly, since languages round halves and order operations in different ways.
 */
function comparisons(target: string, expression: string, pairs: Pair[], unit: number): string[] {
  if (pairs.length < FEWEST_POINTS) return [];
  const gap = `math.abs(${target} - (${expression}))`;
  const tolerance = Number((0.6 * unit).toPrecision(1));
  const ways: [string, (computed: number, real: number) => boolean][] = [
    [`${target} == ${expression}`, (computed, real) => unit === 1 && computed === real],
    [
      `${gap} <= ${NOISE} * (1 + math.abs(${target}))`,
      (computed, real) => Math.abs(computed - real) <= NOISE * (1 + Math.abs(real)),
    ],
    [`${target} == math.floor(${expression})`, (computed, real) => Math.floor(computed) === real],
    [`${target} == math.ceil(${expression})`, (computed, real) => Math.ceil(computed) === real],
    [`${gap} <= ${tolerance}`, (computed, real) => unit > 0 && Math.abs(computed - real) <= tolerance],
  ];
  return ways.filter(([, fits]) => pairs.every((pair) => fits(...pair))).map(([cel]) => cel);
}
