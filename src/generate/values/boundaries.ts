import { countLimits } from '../../contract/schema/members.ts';
import { compilePattern } from '../../contract/schema/patterns/pattern.ts';
import { memoByPair } from '../../core/json/memo.ts';
import { compareNumbers, literalOf } from '../../core/json/number.ts';
import { isNumber, type Json } from '../../core/json/value.ts';
import { compareItems } from '../corpus/hazards.ts';
import { lengthOf } from './fits.ts';
import { endsOf } from './numbers.ts';
import { patternLengths } from './pattern-text.ts';
import { payloadOf } from './payload.ts';
import { randomOf } from './random.ts';
import type { Style } from './search.ts';
import { misfit, narrowed, type Shape } from './shape.ts';
import { solve } from './solve.ts';
import { makeText, textRulesOf } from './text.ts';

/** One end of a range, a length or a count. */
export interface Boundary {
  what: string;
  /** The number, length or count at that end. */
  size: string;
  isAt(value: Json): boolean;
  /** `undefined` where no such value is found, or it would be too large to send among the others. */
  make(style: Style): Json | undefined;
}

const LARGEST = { Length: 50_000, Items: 1000, Properties: 200 };

export function boundariesOf(shape: Shape): Boundary[] {
  if (shape.values || shape.conflict) return [];
  const has = (type: string): boolean => shape.likelyTypes.some((each) => each === type);
  return [
    ...(has('integer') || has('number') ? numberEnds(shape) : []),
    ...(has('string') && !payloadOf(shape) ? lengthEnds(shape) : []),
    ...(has('array') ? countEnds(shape, 'Items') : []),
    ...(has('object') ? countEnds(shape, 'Properties') : []),
  ];
}

function numberEnds(shape: Shape): Boundary[] {
  const { low, high } = endsOf(shape);
  return [low, high].flatMap((end, index) =>
    end === undefined
      ? []
      : {
          what: index === 0 ? 'the least number' : 'the greatest number',
          size: literalOf(end),
          isAt: (value: Json) => isNumber(value) && compareNumbers(value, end) === 0,
          make: () => (misfit(shape, end) ? undefined : end),
        },
  );
}

function lengthEnds(shape: Shape): Boundary[] {
  const { lengths, patterns } = textRulesOf(shape);
  const ranges = [
    lengths,
    ...patterns.filter((source) => /^\^.*\$$/.test(compilePattern(source).source)).map(patternLengths),
  ];
  const ends = [Math.max(...ranges.map(([least]) => least)), Math.min(...ranges.map(([, most]) => most))];
  return ends.flatMap((length, index) =>
    length === 0 || length === Infinity
      ? []
      : {
          what: index === 0 ? 'the shortest text' : 'the longest text',
          size: String(length),
          isAt: (value: Json) => typeof value === 'string' && lengthOf(value) === length,
          make() {
            const text = length > LARGEST.Length ? undefined : makeText(shape, randomOf(length), 0, length);
            return typeof text === 'string' ? text : undefined;
          },
        },
  );
}

function countEnds(shape: Shape, of: 'Items' | 'Properties'): Boundary[] {
  const countOf = (value: Json): number =>
    typeof value === 'object' && value && !isNumber(value) && Array.isArray(value) === (of === 'Items')
      ? Object.keys(value).length
      : -1;
  return countLimits(shape.nodes, of).flatMap((count, index) =>
    count === 0 || count === Infinity
      ? []
      : {
          what: `the ${index === 0 ? 'fewest' : 'most'} ${of.toLowerCase()}`,
          size: String(count),
          isAt: (value: Json) => countOf(value) === count,
          make: (style: Style) => (count > LARGEST[of] ? undefined : withCount(shape, of, count, style)),
        },
  );
}

/** A recursive or much-used shape is asked for the same sizes at each of its places. */
const sizedValues = memoByPair((_style: Style, _shape: Shape) => new Map<string, Json | undefined>());

/** An array or object of just this size. An array is sorted if it may be, since disorder is a hazard of its own. */
export function withCount(
  shape: Shape,
  of: 'Items' | 'Properties',
  count: number,
  style: Style,
): Json | undefined {
  const [known, name] = [sizedValues(style, shape), `${count} ${of}`];
  if (!known.has(name)) known.set(name, makeSized(shape, of, count, style));
  return known.get(name);
}

/** An array of exactly `count` items, or an empty one if none is found. */
export function itemsOf(shape: Shape, count: number, style: Style): Json[] {
  return (withCount(shape, 'Items', count, style) as Json[] | undefined) ?? [];
}

function makeSized(shape: Shape, of: 'Items' | 'Properties', count: number, style: Style): Json | undefined {
  const sized = narrowed(shape, {
    type: [of === 'Items' ? 'array' : 'object'],
    [`min${of}`]: count,
    [`max${of}`]: count,
  });
  const { value } = solve(sized, randomOf(count), { ...style, isVaried: true });
  const sorted = Array.isArray(value) ? value.toSorted(compareItems) : undefined;
  return sorted && !misfit(sized, sorted) ? sorted : value;
}
