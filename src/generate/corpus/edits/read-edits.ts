import { formatPointer, startsWith } from '../../../core/json/pointer.ts';
import { isNumber, isObject, type Json, member, members } from '../../../core/json/value.ts';
import { itemsOf, withCount } from '../../values/boundaries.ts';
import { equal } from '../../values/fits.ts';
import { randomOf } from '../../values/random.ts';
import { isBlank } from '../../values/search.ts';
import { memberShape, misfit, type Shape } from '../../values/shape.ts';
import { solve } from '../../values/solve.ts';
import { type Context, isRead } from '../context.ts';
import { applyEdits, DECODED, type Edit, type Holder, pathOf, topOf } from './edit.ts';
import { mayAdd } from './unknown-edits.ts';

const WEIGHT = { caseVariant: 150, item: 4 };
const MOST = { keys: 8, laterItems: 40, ties: 4 };

/** A key under `reads` again in another case, after the real one: a decoder that ignores case takes its value. */
export function caseVariants(context: Context, top: Holder): Edit[] {
  const named = new Set(context.contract.reads?.map(([key]) => key));
  return members(top.sample)
    .filter(([key]) => named.has(key))
    .slice(0, MOST.keys)
    .flatMap(([key, own]) => {
      const values = otherValues(context, memberShape(top.shape, key), own);
      const spellings = [key.charAt(0).toUpperCase() + key.slice(1), key.toLowerCase(), key.toUpperCase()];
      return [...new Set(values.length > 0 ? spellings : [])]
        .filter((spelling) => mayAdd(context, top, spelling))
        .slice(0, 2)
        .map(
          (spelling, turn): Edit => ({
            what: 'a key in another case',
            hazard: 'mixed-case-keys',
            rank: turn,
            holder: top,
            key: spelling,
            value: values[turn % values.length],
            weight: WEIGHT.caseVariant,
          }),
        );
    });
}

/** Valid values that differ from `own`. One of another size comes first, since a stage may only count what it reads. */
function otherValues({ styles }: Context, shape: Shape, own: Json): Json[] {
  const drawn = [1, 2, 3, 4].map(
    (seed) => solve(shape, randomOf(seed), { ...styles.full, isVaried: true, span: 100_000 }).value,
  );
  const unlike =
    typeof own === 'string'
      ? `other-${own}-too`
      : Array.isArray(own)
        ? withCount(shape, 'Items', own.length + 1, styles.lean)
        : own !== true;
  return [...(shape.values ?? [unlike]), ...drawn].filter(
    (value): value is Json =>
      value !== undefined &&
      (typeof value === typeof own || isNumber(value)) &&
      !equal(value, own) &&
      !misfit(shape, value),
  );
}

/** Other edits change only the first item of a list. These put a blank, an absence or an extreme in later items. */
export function inLaterItems(context: Context, edits: Edit[]): Edit[] {
  const isBare = ({ value, rank }: Edit): boolean => rank === 0 && (value === undefined || isBlank(value));
  const isExtreme = (edit: Edit): boolean =>
    !isBare(edit) && /^the (least|greatest) |^an enum/.test(edit.what);
  return [...edits.filter(isBare), ...edits.filter(isExtreme)]
    .filter((edit) => isRead(context, pathOf(edit)))
    .flatMap((edit) => amongOrdinaryItems(context, [edit]).slice(0, isBare(edit) ? 2 : 1))
    .slice(0, MOST.laterItems);
}

/** Where the edits change one item of a list: the list with that item between ordinary ones, and with it last. */
export function amongOrdinaryItems(context: Context, edits: Edit[]): Edit[] {
  const [edit] = edits as [Edit];
  let list = edit.holder;
  while (list && !Array.isArray(list.sample)) list = list.parent;
  if (!list || !edits.every((each) => startsWith(pathOf(each), list.path))) return [];
  const [first, second] = twoItems(context, list);
  const item = member(contentOf(list, applyEdits(topOf(list).sample, edits)), '0');
  if (first === undefined || second === undefined || item === undefined) return [];
  const inner = formatPointer(pathOf(edit).slice(list.path.length + 1));
  const what = inner ? `${edit.what} at ${inner} of` : `${edit.what} as`;
  return [
    ...asList(list, `${what} a middle item`, [first, item, second], edit.hazard),
    ...asList(list, `${what} the last item`, [first, item], edit.hazard),
  ];
}

/** What a holder holds in a message, through any payloads on the way. */
function contentOf({ parent, key, payload }: Holder, message: Json): Json | undefined {
  const value = parent ? member(contentOf(parent, message), key) : message;
  return payload && typeof value === 'string' ? { [DECODED]: payload.decode(value) ?? null } : value;
}

/** Two items that agree in one field and differ in the others, for sorting, grouping and picking the greatest. */
export function ties(context: Context, list: Holder): Edit[] {
  if (!Array.isArray(list.sample)) return [];
  const [first, second] = twoItems(context, list);
  if (!isObject(first) || !isObject(second) || Object.keys(first).length < 2) return [];
  return members(first)
    .filter(([key]) => isRead(context, [...list.path, '0', key]))
    .slice(0, MOST.ties)
    .flatMap(([key, value]) => asList(list, `a tie in ${key}`, [first, { ...second, [key]: value }]));
}

function twoItems({ styles }: Context, { shape }: Holder): Json[] {
  return itemsOf(shape, 2, styles.full);
}

function asList(
  { parent, key, shape }: Holder,
  what: string,
  value: Json[],
  hazard?: Edit['hazard'],
): Edit[] {
  return misfit(shape, value)
    ? []
    : [{ what, rank: 1, hazard, holder: parent, key, value, weight: WEIGHT.item }];
}
