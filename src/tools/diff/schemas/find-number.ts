import { commonMultiple, type Decimal, numberFrom, toDecimal } from '../../../core/json/number.ts';
import { isNumber, type JsonNumber } from '../../../core/json/value.ts';
import { type Answer, found, NONE, stuckOn } from './answer.ts';
import { type Demand, numberFormat } from './breaches.ts';

const WIDEST_EXPONENT = 1000;
const MOST_TRIES = 5000;
/** Extra decimal places beyond the most that the schemas use, so that a value fits between any two of their numbers. */
const SPARE_DIGITS = 2;

/** The simplest number that meets the demands. Numbers are scaled to BigInts, so the arithmetic is exact. */
export function findNumber(demands: readonly Demand[]): Answer {
  const nodes: Demand[] = demands.flatMap((node) => [node, numberFormat(node.format) ?? {}]);
  const read = (pick: (node: Demand) => JsonNumber | JsonNumber[] | undefined): Decimal[] =>
    nodes.flatMap((node) => pick(node) ?? []).map(toDecimal);
  const groups = [
    read((node) => node.minimum),
    read((node) => node.exclusiveMinimum),
    read((node) => node.maximum),
    read((node) => node.exclusiveMaximum),
    read((node) => node.multipleOf),
    read((node) => (node.type && !node.type.includes('number') ? 1 : undefined)),
    read((node) => node.breaks?.multipleOf),
    read((node) => node.breaks?.enum?.filter(isNumber)),
  ];
  const exponents = groups.flat().map(({ exponent }) => exponent);
  if (exponents.some((exponent) => Math.abs(exponent) > WIDEST_EXPONENT)) return stuckOn('maximum');
  const places = SPARE_DIGITS - exponents.reduce((least, each) => Math.min(least, each), 0);
  const [
    from = [],
    above = [],
    upTo = [],
    below = [],
    multiples = [],
    whole = [],
    avoided = [],
    listed = [],
  ] = groups.map((group) => group.map(({ digits, exponent }) => digits * 10n ** BigInt(exponent + places)));

  const low = [...from, ...above.map((bound) => bound + 1n)].sort(ascending).at(-1);
  const high = [...upTo, ...below.map((bound) => bound - 1n)].sort(ascending)[0];
  const excluded = new Set(listed);
  const divisors = [...multiples, ...whole];
  const steps = divisors.length > 0 ? [divisors.reduce(commonMultiple)] : everFiner(places);
  for (const step of steps) {
    if (avoided.some((divisor) => step % divisor === 0n)) continue;
    let tries = 0;
    for (const units of outwards(step, low, high)) {
      if (!excluded.has(units) && avoided.every((divisor) => units % divisor !== 0n))
        return found(spelled(units, places));
      if (++tries > MOST_TRIES + excluded.size) return stuckOn('multipleOf');
    }
  }
  // This is a proof: with no `multipleOf`, the finest step reaches a value in any non-empty range, and one that is
  // no multiple of a coarser step.
  return NONE;
}

function ascending(a: bigint, b: bigint): number {
  return a < b ? -1 : Number(a > b);
}

/** 1, 0.5, 0.1, 0.05 and so on, down to the unit. */
function everFiner(places: number): bigint[] {
  return Array.from({ length: places + 1 }, (_, index) => 10n ** BigInt(places - index)).flatMap((step) =>
    step > 1n ? [step, step / 2n] : [step],
  );
}

/** The multiples of `step` in a range, those nearest to zero first. */
function* outwards(step: bigint, low?: bigint, high?: bigint): Generator<bigint> {
  const roundedUp = (size: bigint): bigint => ((size + step - 1n) / step) * step;
  let up = low !== undefined && low > 0n ? roundedUp(low) : 0n;
  let down = high !== undefined && high < 0n ? -roundedUp(-high) : 0n;
  for (; ; up += step, down -= step) {
    const [hasUp, hasDown] = [high === undefined || up <= high, low === undefined || down >= low];
    if (hasUp) yield up;
    if (hasDown && down !== 0n) yield down;
    if (!hasUp && !hasDown) return;
  }
}

function spelled(units: bigint, places: number): JsonNumber {
  const digits = String(units < 0n ? -units : units).padStart(places + 1, '0');
  const fraction = digits.slice(-places).replace(/0+$/, '');
  return numberFrom(`${units < 0n ? '-' : ''}${digits.slice(0, -places)}${fraction && `.${fraction}`}`);
}
