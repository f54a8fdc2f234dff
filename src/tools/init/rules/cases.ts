// Guesses for a field with few values: a constant, thresholds on a number, or a table.
import { stringifyJson } from '../../../core/json/stringify.ts';
import { isContainer, type Json } from '../../../core/json/value.ts';
import type { Sample } from '../observe.ts';
import { type Field, type Formula, pointsOf } from './field.ts';

/** Between the source values `below` and `above`, the target changes from `before` to `after`. */
interface Step {
  below: number;
  above: number;
  before: Json;
  after: Json;
  /** The smallest difference that matters: 1 for integers. */
  resolution: number;
}

const MOST_STEPS = 6;
const MOST_KEYS = 12;
const FINEST_FRACTION = 1e-6;

export function constants(target: Field, _sources: Field[], samples: Sample[]): Formula[] {
  const [value, ...others] = new Set(samples.map(target.valueIn).filter((each) => each !== undefined));
  // A flag, a zero or an empty text is more likely a case that no message has reached.
  if (others.length > 0 || !value || value === true || isContainer(value)) return [];
  const isFromInput = samples.every(({ input }) => holdsText(input, String(value)));
  return isFromInput ? [] : [{ cel: `${target.cel} == ${stringifyJson(value)}`, sources: [] }];
}

function holdsText(value: Json, text: string): boolean {
  if (isContainer(value)) return Object.values(value).some((each) => holdsText(each, text));
  return typeof value === 'string' ? value.includes(text) : String(value) === text;
}

/** Only thresholds whose exact place is known: `valuesNearThresholds` finds it. */
export function thresholds(target: Field, sources: Field[], samples: Sample[]): Formula[] {
  return sources.flatMap((source) => {
    const steps = stepsOf(source, target, samples);
    const [first] = steps;
    if (!first || !steps.every(isExact)) return [];
    const passes = ({ below, above }: Step): string =>
      digitsOf(below) < digitsOf(above) ? `${source.cel} > ${below}` : `${source.cel} >= ${above}`;
    const choice =
      steps.length === 1 && first.after === true && first.before === false
        ? passes(first)
        : steps.reduce(
            (lower, step) => `${passes(step)} ? ${stringifyJson(step.after)} : ${lower}`,
            stringifyJson(first.before),
          );
    return [{ cel: `${target.cel} == (${choice})`, sources: [source] }];
  });
}

/** The values of `source` to try next: round numbers in each gap that hides a threshold, and their neighbours. */
export function valuesNearThresholds(source: Field, target: Field, samples: Sample[]): number[] {
  return stepsOf(source, target, samples)
    .filter((step) => !isExact(step))
    .flatMap(({ below, above, resolution }) => {
      const stride = Math.max(resolution, 10 ** (Math.ceil(Math.log10(above - below)) - 1));
      const round = Array.from({ length: 12 }, (_, index) => (Math.floor(below / stride) + index) * stride);
      return round
        .flatMap((value) => [value - resolution, value, value + resolution])
        .map((value) => Number(value.toFixed(6)))
        .filter((value) => value > below && value < above);
    });
}

/** Empty unless the target is a step function of the source. */
function stepsOf(source: Field, target: Field, samples: Sample[]): Step[] {
  const points = pointsOf(source, target, samples);
  if (!points.every(([x, y]) => typeof x === 'number' && !isContainer(y))) return [];
  const sorted = (points as [number, Json][]).sort(([a], [b]) => a - b);
  const resolution = sorted.every(([x]) => Number.isInteger(x)) ? 1 : FINEST_FRACTION;
  const steps = sorted.slice(1).flatMap(([above, after], index) => {
    const [below, before] = sorted[index] as [number, Json];
    return before === after ? [] : [{ below, above, before, after, resolution }];
  });
  const isStepped =
    steps.length <= MOST_STEPS && new Set(sorted.map(([x]) => x)).size > 2 * (steps.length + 1);
  return isStepped && steps.every(({ below, above }) => below < above) ? steps : [];
}

function isExact({ below, above, resolution }: Step): boolean {
  return above - below < 1.5 * resolution;
}

function digitsOf(number: number): number {
  return String(number).replace(/^[-0.]+|0+$/g, '').length;
}

/** A table says nothing of a key that was not seen, so a new one cannot break it. */
export function tables(target: Field, sources: Field[], samples: Sample[]): Formula[] {
  return sources.flatMap((source) => {
    const results = new Map<Json, Json[]>();
    for (const [key, value] of pointsOf(source, target, samples)) {
      const isKey = typeof key === 'string' || typeof key === 'boolean' || Number.isSafeInteger(key);
      if (!results.get(key)?.push(value)) results.set(key, [value]);
      if (!isKey || isContainer(value) || results.size > MOST_KEYS || results.get(key)?.[0] !== value)
        return [];
    }
    const rows = [...results]
      .filter(([, values]) => values.length > 1)
      .map(([key, [value = null]]) => [stringifyJson(key), stringifyJson(value)]);
    if (new Set(rows.map(([, value]) => value)).size < 2) return [];
    const [keys, table] = [rows.map(([key]) => key).join(', '), rows.map((row) => row.join(': ')).join(', ')];
    return [
      {
        cel: `!(${source.cel} in [${keys}]) || ${target.cel} == {${table}}[${source.cel}]`,
        sources: [source],
      },
    ];
  });
}
