// Turns the guesses at a field into whole rules, with the guards that each may need.
import { stringifyJson } from '../../../core/json/stringify.ts';
import type { Json } from '../../../core/json/value.ts';
import type { Sample } from '../observe.ts';
import { arithmetic } from './arithmetic.ts';
import { constants, tables, thresholds } from './cases.ts';
import { concatenations } from './concatenation.ts';
import { conversions, DATE_TIME } from './conversions.ts';
import { type Field, type Formula, having, valueConditions } from './field.ts';

export interface Candidate {
  text: string;
  /** It leaves some messages, or some of the value, open. */
  isPartial: boolean;
}

const GUESSES = [constants, conversions, concatenations, thresholds, arithmetic, tables];
const MOST_FORMULAS = 12;
const ASCII = /^[ -~]*$/;
/** Not empty, and not padded. */
const PLAIN = /^[!-~]([ -~]*[!-~])?$/;
const USUAL_TIME = /^20[0-9-]{8}T[0-9:]{6}[0-5][0-9]([.][0-9]{3})?(Z|[+-][0-9:]{5})$/;

/** Rules for the value of `target`, best first. Each fits the `real` samples, or `all` of them. */
export function valueCandidates(target: Field, sources: Field[], real: Sample[], all: Sample[]): Candidate[] {
  // Generated values may hide a formula that holds for ordinary ones, or show one that the traffic is too uniform for.
  const guessed = GUESSES.flatMap((guess) =>
    (guess === constants ? [all] : [real, all]).flatMap((samples) => guess(target, sources, samples)),
  );
  const formulas = [...new Map(guessed.map((formula) => [formula.cel, formula])).values()].slice(
    0,
    MOST_FORMULAS,
  );
  const candidates = formulas.flatMap((formula) => guarded(formula, target, real));
  return [...new Map(candidates.map((each) => [each.text, each])).values()].sort(
    (a, b) => Number(a.isPartial) - Number(b.isPartial),
  );
}

/** The output schema also covers messages outside `when`, so it cannot require a field that is written only inside. */
export function requiredCandidates({ path, presence }: Field): Candidate[] {
  return path.length > 0 && presence.length === 0 ? [{ text: having(path, 'output'), isPartial: true }] : [];
}

/** `writes` lets a stage keep a field as well as remove it, so only a rule can say that it must go. */
export function absenceCandidates({ presence }: Field): Candidate[] {
  return presence.length > 0
    ? [{ text: presence.map(({ fails }) => fails).join(' || '), isPartial: false }]
    : [];
}

/** Rules that say when an optional `target` is there: exactly when a field of the input is. */
export function presenceCandidates(target: Field, sources: Field[], all: Sample[]): Candidate[] {
  const isThere = (conditions: Field['presence']): string =>
    conditions.length > 1
      ? `(${conditions.map(({ holds }) => holds).join(' && ')})`
      : (conditions[0]?.holds ?? '');
  return sources.flatMap((source) =>
    [false, true].flatMap((isNullAbsent) => {
      const conditions = isNullAbsent ? valueConditions(source) : source.presence;
      const agree = (sample: Sample): boolean => {
        const value = source.valueIn(sample);
        return (
          (target.valueIn(sample) === undefined) === (value === undefined || (isNullAbsent && value === null))
        );
      };
      const text = `${isThere(target.presence)} == ${isNullAbsent ? `(${isThere(conditions)})` : isThere(conditions)}`;
      return conditions.length > 0 && all.every(agree) ? [{ text, isPartial: false }] : [];
    }),
  );
}

/** The formula for every value of its sources, then for ordinary values only, and each also only where the target is there. */
function guarded(
  { cel, sources, needsAscii, isPartial = false }: Formula,
  target: Field,
  real: Sample[],
): Candidate[] {
  const absent = (field: Field): string[] => valueConditions(field).map(({ fails }) => fails);
  const unusual = (pattern: RegExp): string[] =>
    sources.flatMap((source) => unusualValues(source, real.map(source.valueIn), pattern));
  const exemptions = [[], unusual(ASCII), unusual(PLAIN)].slice(needsAscii ? 1 : 0);
  if (needsAscii && exemptions[0]?.length === 0) return [];
  return [[], ...(absent(target).length > 0 ? [absent(target)] : [])].flatMap((missing) =>
    exemptions.map((exempt, level) => ({
      text: [...new Set([...sources.flatMap(absent), ...missing, ...exempt]), cel].join(' || '),
      isPartial: isPartial || missing.length > 0 || (level > 0 && exempt.length > 0),
    })),
  );
}

/** The condition that `source` has an unusual value. Nothing, if that would exempt most of its real values. */
function unusualValues(source: Field, values: (Json | undefined)[], textPattern: RegExp): string[] {
  const present = values.filter((value) => value !== undefined && value !== null);
  const areMost = (test: (value: Json) => boolean): boolean =>
    present.filter(test).length > present.length / 2;
  if (areMost((value) => typeof value === 'number' && value > 0)) return [`${source.cel} <= 0`];
  const matches = (pattern: RegExp): boolean =>
    areMost((value) => typeof value === 'string' && pattern.test(value));
  const pattern = matches(DATE_TIME) ? USUAL_TIME : textPattern;
  return matches(pattern) ? [`!${source.cel}.matches(${stringifyJson(pattern.source)})`] : [];
}
