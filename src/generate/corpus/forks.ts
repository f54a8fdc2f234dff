import { type Json, typeOf } from '../../core/json/value.ts';
import type { JsonMessage } from '../../core/message.ts';
import { fits } from '../values/fits.ts';
import { narrowed } from '../values/shape.ts';
import { solve } from '../values/solve.ts';
import { type Context, isDecisive } from './context.ts';
import { applyEdits, demandOf, describeEdits, type Edit, pathOf } from './edits/edit.ts';
import { baseOf } from './edits/edit-groups.ts';
import { fateOf } from './edits/example-edits.ts';
import { hazardFields, PLAIN_FIELDS, withLaterItems, withUnknown } from './edits/unknown-fields.ts';
import type { Field } from './fields.ts';
import type { MessageBuilder } from './message-builder.ts';
import type { Plan } from './plan.ts';

/** The `hazard` of a message that holds many at once. */
export const MANY_HAZARDS = 'many-hazards';

/** The kinds of edit that count as forks, by priority. */
const FORKS = ['an enum value', 'a branch', 'a value of one type', 'nothing', 'a value'];
/**
 * The share of the plan's room that forks may take. Without `reads` every field may be a fork, so the share is smaller.
 */
const SHARE = { named: 0.1, anywhere: 0.04, tops: 0.02 };

/** The forks among a field's edits: those that may each send a stage down another code path. */
export function forksAt(context: Context, { place, shape }: Field, edits: Edit[]): Edit[] {
  if (place.length === 0 || !isDecisive(context, place)) return [];
  const kindOf = ({ value = null }: Edit): string =>
    typeof value === 'boolean' ? String(value) : typeOf(value);
  const others = edits.filter(({ what, value }) => value !== undefined && !FORKS.includes(what));
  const forks = edits.filter(({ what }) => FORKS.includes(what));
  const [kind] = others.slice(0, 1).map(kindOf);
  const isUnion = others.some((edit) => kindOf(edit) !== kind) || shape.types[0] === 'boolean';
  if (!isUnion || !shape.nodes.some((node) => node.type)) return forks;
  // The map keeps the last edit of each type, so put last the first edit that is not a hazard.
  const plainestLast = others.toReversed().sort((a, b) => Number(!a.hazard) - Number(!b.hazard));
  const kinds = [...new Map(plainestLast.map((edit) => [kindOf(edit), edit])).values()];
  return [...forks, ...kinds.map((edit) => ({ ...edit, what: 'a value of one type' }))];
}

/** A stage may damage messages on one path alone, so each path gets unknown fields, and then all hazards at once. */
export function onEachFork(context: Context, plan: Plan, builder: MessageBuilder): JsonMessage[] {
  const { contract, styles } = context;
  const most = (share: number): number => Math.ceil(plan.room * share);

  function taking(edit: Edit): Json | undefined {
    const top = baseOf(edit);
    if (!top) return undefined;
    const value = applyEdits(builder.base(top), [edit]);
    if (fits(contract.input, value) && fateOf(context, value) === top.fate) return value;
    // The edit alone makes the message invalid or changes its fate, so generate a whole message around it.
    const fate = context.fates.find(({ name }) => name === top.fate) ?? top;
    return solve(narrowed(fate.shape, demandOf(edit)), builder.random, styles.base).value;
  }

  function printed(make: () => Json | undefined, where: string, fixed: Edit[] = []): JsonMessage[] {
    const paths = fixed.map(pathOf);
    return (['unknown-fields', MANY_HAZARDS] as const).flatMap((hazard) => {
      const made = make();
      if (made === undefined) return [];
      const base = withLaterItems(context, made);
      const value = withUnknown(
        context,
        base,
        hazard === MANY_HAZARDS ? hazardFields(context) : PLAIN_FIELDS,
      );
      return value === base
        ? []
        : builder.print({ value, origin: `${hazard} ${where}`, hazard, fixed: paths });
    });
  }

  const tops = plan.tops.slice(0, most(SHARE.tops));
  const forks = plan.forks
    .toSorted((a, b) => FORKS.indexOf(a.what) - FORKS.indexOf(b.what))
    .slice(0, most(contract.reads ? SHARE.named : SHARE.anywhere));
  return [
    ...tops.flatMap((top) =>
      (['base', 'full'] as const).flatMap((style) =>
        printed(
          () => builder.base(top, styles[style]),
          `throughout a ${style === 'base' ? 'plain' : style} message${top.fate === 'kept' ? '' : `, ${top.fate}`}`,
        ),
      ),
    ),
    ...forks.flatMap((edit) => printed(() => taking(edit), `with ${describeEdits([edit])}`, [edit])),
  ];
}
