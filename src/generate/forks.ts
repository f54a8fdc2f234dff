import type { JsonMessage } from '../json/message.ts';
import { type Json, typeOf } from '../json/value.ts';
import { applyEdits, demandOf, describeEdits, type Edit, pathOf } from './edit.ts';
import { hazardFields, PLAIN_FIELDS, withLaterItems, withUnknown } from './enrich.ts';
import { sideOf } from './example-edits.ts';
import { fits } from './fits.ts';
import { type Ground, isDecisive } from './ground.ts';
import { baseOf } from './pack.ts';
import type { Plan } from './plan.ts';
import type { Press } from './press.ts';
import { narrowed } from './shape.ts';
import type { Site } from './sites.ts';
import { solve } from './solve.ts';

/** The `hazard` of a message that holds many at once. */
export const MANY_HAZARDS = 'many-hazards';

/** In the order in which they get room. */
const FORKS = ['an enum value', 'a branch', 'a value of one type', 'nothing', 'a value'];
/** Of the room, in forks. Without `reads` every field counts, so the bound is tighter. */
const SHARE = { named: 0.1, anywhere: 0.04, tops: 0.02 };

/** Those of a site's edits that may each send a stage down another path. */
export function forksAt(ground: Ground, { place, shape }: Site, edits: Edit[]): Edit[] {
  if (place.length === 0 || !isDecisive(ground, place)) return [];
  const kindOf = ({ value = null }: Edit): string =>
    typeof value === 'boolean' ? String(value) : typeOf(value);
  const others = edits.filter(({ what, value }) => value !== undefined && !FORKS.includes(what));
  // The last of a kind stays: the first that is no hazard, if there is one.
  const tamestLast = others.toReversed().sort((a, b) => Number(!a.hazard) - Number(!b.hazard));
  const kinds = [...new Map(tamestLast.map((edit) => [kindOf(edit), edit])).values()];
  const isUnion = shape.nodes.some((node) => node.type) && (kinds.length > 1 || shape.types[0] === 'boolean');
  return [
    ...edits.filter(({ what }) => FORKS.includes(what)),
    ...(isUnion ? kinds.map((edit) => ({ ...edit, what: 'a value of one type' })) : []),
  ];
}

/** A stage may damage messages on one path alone, so each path gets unknown fields, and then all hazards at once. */
export function onEachFork(ground: Ground, plan: Plan, press: Press): JsonMessage[] {
  const { contract, styles } = ground;
  const most = (share: number): number => Math.ceil(plan.room * share);

  function taking(edit: Edit): Json | undefined {
    const top = baseOf(edit);
    if (!top) return undefined;
    const value = applyEdits(press.base(top), [edit]);
    if (fits(contract.input, value) && sideOf(ground, value) === top.side) return value;
    // Other fields must change to suit it.
    const side = ground.sides.find(({ name }) => name === top.side) ?? top;
    return solve(narrowed(side.shape, demandOf(edit)), press.dice, styles.base).value;
  }

  function printed(make: () => Json | undefined, where: string, fixed: Edit[] = []): JsonMessage[] {
    const paths = fixed.map(pathOf);
    return (['unknown-fields', MANY_HAZARDS] as const).flatMap((hazard) => {
      const made = make();
      if (made === undefined) return [];
      const base = withLaterItems(ground, made);
      const value = withUnknown(ground, base, hazard === MANY_HAZARDS ? hazardFields(ground) : PLAIN_FIELDS);
      return value === base ? [] : press.print({ value, origin: `${hazard} ${where}`, hazard, fixed: paths });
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
          () => press.base(top, styles[style]),
          `throughout a ${style === 'base' ? 'plain' : style} message${top.side === 'kept' ? '' : `, ${top.side}`}`,
        ),
      ),
    ),
    ...forks.flatMap((edit) => printed(() => taking(edit), `with ${describeEdits([edit])}`, [edit])),
  ];
}
