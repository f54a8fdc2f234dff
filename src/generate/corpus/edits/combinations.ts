import { startsWith } from '../../../core/json/pointer.ts';
import { fits } from '../../values/fits.ts';
import type { Context } from '../context.ts';
import { applyEdits, type Edit, pathOf } from './edit.ts';
import { baseOf } from './edit-groups.ts';
import { fateOf } from './example-edits.ts';

/** The settings that one thing can have. Each setting is the edits that make it. */
export type Factor = Edit[][];

const MOST_CHOICES = { fields: 16, each: 8, everyCombination: 24, messages: 80 };

/** Whether the edits touch separate places of one base message, which stays valid and keeps its fate. */
export function goTogether(context: Context, edits: Edit[]): boolean {
  const top = edits[0] && baseOf(edits[0]);
  if (!top || edits.some((edit) => baseOf(edit) !== top)) return false;
  const paths = edits.map(pathOf);
  if (paths.some((path) => paths.some((other) => other !== path && startsWith(path, other)))) return false;
  const value = applyEdits(top.sample, edits);
  return fits(context.contract.input, value) && fateOf(context, value) === top.fate;
}

/** Every combination of settings if there are `few`. Otherwise up to `most` that cover the pairs of settings. */
export function combinationsOf(context: Context, given: Factor[], few: number, most = few): Edit[][] {
  const factors = given.filter((factor) => factor.length > 0);
  if (factors.length < 2) return [];
  if (factors.reduce((count, { length }) => count * length, 1) > few) return pairwise(context, factors, most);
  const extended = (row: Edit[], factor: Factor): Edit[][] => {
    const rows = factor.map((setting) => [...row, ...setting]).filter((each) => goTogether(context, each));
    return rows.length > 0 ? rows : [row];
  };
  return factors
    .reduce<Edit[][]>((rows, factor) => rows.flatMap((row) => extended(row, factor)), [[]])
    .filter(({ length }) => length > 1);
}

/** Starts each row from a pair that no row has yet, and fills it with the settings that add the most new pairs. */
function pairwise(context: Context, factors: Factor[], most: number): Edit[][] {
  const partners = new Map(factors.flat().map((setting) => [setting, new Set<Edit[]>()]));
  const pairs = factors.flatMap((factor, at) =>
    factors.slice(at + 1).flatMap((other) => factor.flatMap((a) => other.map((b) => [a, b] as const))),
  );
  const rows: Edit[][] = [];
  for (const [a, b] of pairs) {
    if (rows.length >= most) break;
    if (partners.get(a)?.has(b) || !goTogether(context, [...a, ...b])) continue;
    const row = [a, b];
    const gain = (setting: Edit[]): number => row.filter((each) => !partners.get(each)?.has(setting)).length;
    for (const factor of factors.filter((each) => !each.includes(a) && !each.includes(b))) {
      const best = factor
        .toSorted((one, other) => gain(other) - gain(one))
        .find((setting) => goTogether(context, [...row.flat(), ...setting]));
      if (best) row.push(best);
    }
    for (const setting of row) for (const other of row) partners.get(setting)?.add(other);
    rows.push(row.flat());
  }
  return rows;
}

/** The edits of one message under one description, which takes its hazard from any of them. */
export function describedAs(what: string, edits: Edit[]): Edit[] {
  const hazard = edits.find((edit) => edit.hazard)?.hazard;
  return edits.map((edit) => ({ ...edit, what, hazard, rank: 1, style: undefined, isInert: false }));
}

/** The edits of each message that combines the choices of several fields. `forks` has the forks of each field. */
export function choicesTogether(context: Context, forks: Edit[][]): Edit[][] {
  const factors = forks
    .map((edits) => edits.filter((edit) => baseOf(edit)?.fate === 'kept'))
    // Each of an optional field's other choices shows it present.
    .map((edits) => (edits.length > 2 ? edits.filter(({ what }) => what !== 'a value') : edits))
    .filter(({ length }) => length > 1)
    .slice(0, MOST_CHOICES.fields)
    .map((edits) => edits.slice(0, MOST_CHOICES.each).map((edit) => [edit]));
  const rows = combinationsOf(context, factors, MOST_CHOICES.everyCombination, MOST_CHOICES.messages);
  return rows.map((edits) => describedAs('choices together', edits));
}
