import type { Comparison } from '../../../contract/rules/comparisons.ts';
import type { Rule } from '../../../contract/rules/rule.ts';
import { toDouble } from '../../../core/json/number.ts';
import type { Path } from '../../../core/json/pointer.ts';
import { stringifyJson } from '../../../core/json/stringify.ts';
import { isContainer, isNumber, type Json, type JsonNumber } from '../../../core/json/value.ts';
import { adjacentTimes, nearMissesOf, nextDoubles, plus } from '../../values/neighbours.ts';
import type { Context } from '../context.ts';
import type { Field } from '../fields.ts';
import { combinationsOf, describedAs, type Factor, goTogether } from './combinations.ts';
import { DECODED, type Edit, pathOf } from './edit.ts';
import { editsTo, listedValues, ofLength, sampleOf } from './field-values.ts';
import { amongOrdinaryItems } from './read-edits.ts';

const WHAT = { constant: "a rule's constant", tie: "a rule's tie", together: "a rule's constants together" };
const MOST = { combinations: 100, tiedFields: 3, derivedFrom: 3 };

/** The edits of each message that aims at the contract's rules. */
export function ruleEdits(context: Context, fields: Field[]): Edit[][] {
  const { rules, stageRules = rules } = context.contract;
  const inside = fields.filter(({ fate }) => fate !== 'outside when');
  const all = stageRules.flatMap((rule) => editsFor(context, rule, inside));
  const nameOf = (edits: Edit[]): string =>
    stringifyJson(edits.map((edit) => [...pathOf(edit), edit.value ?? null]));
  return [...new Map(all.map((edits) => [nameOf(edits), edits])).values()];
}

function editsFor(context: Context, { comparisons }: Rule, fields: Field[]): Edit[][] {
  const alone: Edit[][] = [];
  // Comparisons of the same fields make one factor, since a message can be at only one of their thresholds.
  const factors = new Map<string, Factor>();
  const addFactor = (of: Field[], settings: Factor): void => {
    const name = String(of.map((field) => fields.indexOf(field)));
    factors.set(name, [...(factors.get(name) ?? []), ...settings]);
  };
  for (const comparison of comparisons) {
    const compared = [...new Set(comparison.fields.flatMap((path) => fieldsAt(fields, path)))];
    const constants = withDerived(comparison);
    for (const field of compared) {
      const settingsOf = (values: Json[]): Factor =>
        editsTo(context, field, WHAT.constant, values).map((edit) => [edit]);
      const around = (each: Json[]): Json[] => each.flatMap((constant) => closest(context, field, constant));
      const further = comparison.constants.flatMap((constant) => finer(context, field, constant));
      alone.push(...settingsOf([...around(constants), ...further]));
      addFactor([field], settingsOf([...listedValues(field), ...around(comparison.constants)]));
    }
    const tied = compared.slice(0, MOST.tiedFields);
    for (const pair of tied.flatMap((one, at) => tied.slice(at + 1).map((other) => [one, other] as const))) {
      const ties = tiesOf(context, pair, comparison.constants);
      alone.push(...ties);
      addFactor([...pair], ties.slice(0, 3));
    }
  }
  const together = combinationsOf(context, [...factors.values()], MOST.combinations);
  const all = [...alone, ...together.map((edits) => describedAs(WHAT.together, edits))];
  return [
    ...all,
    ...all.flatMap((edits) =>
      amongOrdinaryItems(context, edits)
        .slice(0, 1)
        .map((edit) => [edit]),
    ),
  ];
}

/** The fields that a rule's path leads to. A path to a list leads to its items too. */
function fieldsAt(fields: Field[], path: Path): Field[] {
  const keysOf = ({ place }: Field): Path =>
    place.filter((key) => key !== DECODED && !/^(\*|\d+)$/.test(key));
  const found = fields.filter((field) => String(keysOf(field)) === String(path));
  // In a pipeline, an earlier stage may have moved the field.
  return found.length > 0 ? found : fields.filter((field) => keysOf(field).at(-1) === path.at(-1));
}

/** In `input.miles * 1.609 > 100` or `input.age > 60 * 60`, the threshold is made of two constants. */
function withDerived({ constants }: Comparison): Json[] {
  const numbers = constants.filter(isNumber).map(toDouble);
  if (numbers.length > MOST.derivedFrom) return constants;
  const derived = numbers.flatMap((a, at) =>
    numbers.slice(at + 1).flatMap((b) => [a * b, b / a, a / b, a + b, b - a]),
  );
  return [...constants, ...derived.filter((each) => Math.abs(each) <= Number.MAX_SAFE_INTEGER)];
}

/** The constant, and the nearest ordinary value on each side of it. A number also counts as a length. */
function closest(context: Context, field: Field, constant: Json): Json[] {
  if (typeof constant === 'string') return [constant, ...adjacentTimes(constant).slice(0, 2)];
  if (!isNumber(constant)) return [];
  const step = toDouble(field.shape.nodes.find(({ multipleOf }) => multipleOf)?.multipleOf ?? 1);
  const onGrid = typeof constant === 'number' ? plus(0, Math.round(constant / step) * step) : constant;
  const numbers = [constant, ...[0, -step, step].map((by) => plus(onGrid, by))];
  return [...numbers, ...[...new Set(numbers)].flatMap((length) => ofLength(context, field, length))];
}

/** Values that are closer still, or that a careless comparison takes for the constant. */
function finer(context: Context, field: Field, constant: Json): Json[] {
  if (typeof constant === 'string') return [...adjacentTimes(constant), ...nearMissesOf(constant)];
  if (!isNumber(constant)) return [];
  // The same length in characters, and a greater one in bytes or UTF-16 units.
  const wide = ofLength(context, field, constant).flatMap((text) =>
    typeof text === 'string' ? ['é', '😀'].map((last) => text.replace(/.$/u, last)) : [],
  );
  const fractions = [plus(constant, -0.01), plus(constant, 0.01), ...nextDoubles(constant)];
  return [...(field.shape.types.includes('number') ? fractions : []), ...wide];
}

/** Two fields equal, one apart, or a constant apart. With one at 0 or 1, the other alone makes their sum or product. */
function tiesOf(context: Context, [one, other]: readonly [Field, Field], constants: Json[]): Edit[][] {
  const gaps = [0, ...constants.filter(isNumber).flatMap((each) => [toDouble(each), -toDouble(each)])];
  const around = (number: JsonNumber): Json[] =>
    gaps.flatMap((gap) => [0, -1, 1].map((by) => plus(number, gap + by)));
  const near = (anchor: Json): Json[] => {
    if (isNumber(anchor)) return around(anchor);
    if (typeof anchor !== 'string') return [anchor];
    return [anchor, ...adjacentTimes(anchor), ...nearMissesOf(anchor).slice(0, 2)];
  };
  const tiesAt = (anchor: Json, [fixed, moved]: [Field, Field]): Edit[][] =>
    editsTo(context, fixed, WHAT.tie, [anchor])
      .flatMap((first) => editsTo(context, moved, WHAT.tie, near(anchor)).map((second) => [first, second]))
      .filter((edits) => goTogether(context, edits))
      .map((edits) => describedAs(WHAT.tie, edits));
  const samples = [one, other]
    .map(sampleOf)
    .filter((each) => each !== undefined && !isContainer(each)) as Json[];
  const neutral = gaps.length > 1 && samples.every(isNumber) ? [0, 1] : [];
  return [
    ...samples.flatMap((anchor) => tiesAt(anchor, [one, other])),
    ...neutral.flatMap((anchor) => [...tiesAt(anchor, [one, other]), ...tiesAt(anchor, [other, one])]),
  ];
}
