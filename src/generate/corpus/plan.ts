import { isIdPart } from '../../contract/id.ts';
import { HAZARD_NAMES } from '../../contract/promises/names.ts';
import { memo } from '../../core/json/memo.ts';
import { stringifyJson } from '../../core/json/stringify.ts';
import { isObject } from '../../core/json/value.ts';
import { isKnownIn } from '../values/declared.ts';
import { randomOf } from '../values/random.ts';
import { shapeOf } from '../values/shape.ts';
import { solve } from '../values/solve.ts';
import { type Context, isRead } from './context.ts';
import { choicesTogether } from './edits/combinations.ts';
import { applyEdits, type Edit, type Holder, pathOf, topOf } from './edits/edit.ts';
import { baseOf, bytesOf, type EditGroup, pack, sizeOf } from './edits/edit-groups.ts';
import { crossEdits, exampleHolders, fateOf, isOpenToUnknown } from './edits/example-edits.ts';
import { keyEdits } from './edits/key-edits.ts';
import { editsAt } from './edits/known-edits.ts';
import { oldValues } from './edits/old-values.ts';
import { caseVariants, inLaterItems, ties } from './edits/read-edits.ts';
import { ruleEdits } from './edits/rule-edits.ts';
import { unknownEdits, unknownNames } from './edits/unknown-edits.ts';
import type { Field } from './fields.ts';
import { forksAt } from './forks.ts';
import { waivedHazards, waivedWithin } from './hazards.ts';
import { type Outline, outlineOf, ROOM } from './outline.ts';

/** What is tried on a contract, whatever the seed. */
export interface Plan extends Outline {
  /** The edits that may each send a stage down another path. */
  forks: Edit[];
  /** One of each hazard. */
  firstRound: EditGroup[];
  /** The edits that aim at the rules, which are never left out. */
  aimed: EditGroup[];
  rest: EditGroup[];
  /** Whether edits were left out for lack of room. */
  isCut: boolean;
}

/** The share of the room that is kept for plain messages, twins and random filler. */
const RESERVE = 0.15;
const WEIGHT = { main: 150, fate: 40, example: 40, together: 20, nested: 1 };
const MUTATED_EXAMPLES = 6;
const MOST_WITH_KEYS = 4;
/** Without `reads` any field may be read, but only a schema with this few fields has room to test each one in depth. */
const MOST_STUDIED = 60;

export const planOf = memo((context: Context): Plan => {
  const { contract } = context;
  const outline = outlineOf(context);
  const { fields, tops, examples, room } = outline;
  const holders = fields.flatMap((field) => field.holders);
  const mayStudy = contract.reads !== undefined || fields.length <= MOST_STUDIED;
  const isStudied = ({ place }: Field): boolean =>
    mayStudy && isRead(context, place) && !isIdPart(place, context.id);
  const byField = fields.map((field) => editsAt(context, field, isStudied(field)));
  const known = byField.flat();
  const waived = waivedHazards(contract);
  const isAllowed = ({ hazard, value = 1, key }: Edit): boolean =>
    waived.length === 0 ||
    !((hazard && waived.includes(hazard)) || waivedWithin(contract, value, key).length > 0);
  const edits = [
    ...inUnknownFields(context, holders),
    ...known,
    ...oldValues(context, holders),
    ...tops.slice(0, 1).flatMap((top) => caseVariants(context, top)),
    ...(mayStudy ? [...inLaterItems(context, known), ...holders.flatMap((each) => ties(context, each))] : []),
    ...onOtherBases(context, known, tops, examples),
    ...inExamples(context, tops.length > 0),
  ].filter(isAllowed);

  const fullSizeOf = memo(
    (top: Holder) => stringifyJson(solve(top.shape, randomOf(0), context.styles.full).value ?? null).length,
  );
  // An optional field is removed from a full message, or from a base message if the full one would be far larger.
  const largest = (top: Holder): number => Math.min(contract.maxBytes ?? Infinity, 4000 + 2 * sizeOf(top));
  for (const edit of edits) {
    const top = baseOf(edit);
    if (top && edit.style === 'full' && fullSizeOf(top) > largest(top)) edit.style = undefined;
  }

  const share = Math.floor(room * (1 - RESERVE));
  // The first case of each hazard gets a message to itself, so that a failure has a simple example.
  const leaders = new Set(HAZARD_NAMES.flatMap((name) => edits.find(({ hazard }) => hazard === name) ?? []));
  const isAtId = (edit: Edit): boolean =>
    context.id.some((part) => part.at(-1) === edit.key) && isIdPart(pathOf(edit), context.id);
  const forks = fields.map((field, at) => forksAt(context, field, byField[at]?.filter(isAllowed) ?? []));
  const together = [
    ...keyEdits(context, objectsOfFirstBase(context, holders)).map((edits) => ({
      edits,
      weight: WEIGHT.main,
    })),
    ...choicesTogether(context, forks).map((edits) => ({ edits, weight: WEIGHT.together })),
  ];
  const packs = [
    ...pack(edits, share - together.length, (edit) => leaders.has(edit) || isAtId(edit)),
    ...together,
  ];
  const firstRound = [...leaders].flatMap((leader) => packs.find(({ edits }) => edits[0] === leader) ?? []);
  const others = packs.filter((each) => !firstRound.includes(each));
  const worth = ({ weight, edits: [first] }: EditGroup): number =>
    (weight * (first?.hazard ? 2 : 1)) / (1 + (first?.rank ?? 0) / 2);
  const chosen = new Set<EditGroup>();
  let bytes = 0;
  for (const each of others.toSorted((a, b) => worth(b) - worth(a))) {
    if (chosen.size + firstRound.length >= share || (bytes > ROOM.bytes && chosen.size >= ROOM.atLeast))
      break;
    chosen.add(each);
    bytes += bytesOf(each);
  }
  return {
    ...outline,
    forks: forks.flat(),
    firstRound,
    aimed: ruleEdits(context, fields).map((edits) => ({ edits, weight: 0 })),
    rest: others.filter((each) => chosen.has(each)),
    isCut: chosen.size < others.length,
  };
});

/** The shallowest objects of the first form of message. Edits to those of one form can share a message. */
function objectsOfFirstBase(context: Context, holders: Holder[]): Holder[] {
  const all =
    holders.length > 0
      ? holders
      : (exampleHolders(context)[0] ?? []).filter((holder) => isOpenToUnknown(context, holder));
  const objects = all.filter((holder) => topOf(holder) === all[0] && isObject(holder.sample));
  return objects.filter((holder, index) => index === 0 || hasOneForm(holder)).slice(0, MOST_WITH_KEYS);
}

function hasOneForm({ parent, isOnly }: Holder): boolean {
  return !parent || (isOnly && hasOneForm(parent));
}

function inUnknownFields(context: Context, holders: Holder[]): Edit[] {
  const objects = holders.filter(({ sample }) => isObject(sample));
  const isOpen = (holder: Holder): boolean => unknownNames(context, holder).length > 0;
  const [main, ...otherMains] = context.fates.flatMap(
    ({ name }) => objects.find((each) => each.fate === name && isOpen(each)) ?? [],
  );
  return [
    ...(main ? unknownEdits(context, main, 'every', WEIGHT.main) : []),
    ...otherMains.flatMap((holder) =>
      unknownEdits(context, holder, holder.fate === 'outside when' ? 'every' : 'firsts', WEIGHT.fate),
    ),
    ...objects
      .filter((holder) => holder !== main && !otherMains.includes(holder))
      .flatMap((holder, index) =>
        unknownEdits(context, holder, index < 40 && holder.parent ? 'hazards' : 'firsts', WEIGHT.nested),
      ),
  ];
}

/** The hazards in known fields again, on a message outside `when` and on a real one: each may take another path. */
function onOtherBases(context: Context, known: Edit[], tops: Holder[], examples: Holder[]): Edit[] {
  const firsts = known.filter(
    ({ hazard, rank, holder }) => hazard && rank === 0 && holder && topOf(holder) === tops[0],
  );
  const bases = [tops.find(({ fate }) => fate === 'outside when'), examples[0]];
  // An edit that brings the message back inside `when` would only repeat one that is made there.
  const staysAside = (base: Holder, edit: Edit): boolean =>
    base.example !== undefined ||
    edit.isInert ||
    fateOf(context, applyEdits(base.sample, [edit])) === base.fate;
  // In a message of another branch, a field that only this branch names is an unknown field.
  const mayBeUnknown = !waivedHazards(context.contract).includes('unknown-fields');
  const isFair = (base: Holder, edit: Edit): boolean =>
    mayBeUnknown || isKnownIn(shapeOf(context.contract.input), applyEdits(base.sample, [edit]), pathOf(edit));
  return bases.flatMap((base) =>
    base
      ? firsts
          .filter((edit) => staysAside(base, edit) && isFair(base, edit))
          .map((edit) => ({ ...edit, base, weight: edit.weight / 2 }))
      : [],
  );
}

function inExamples(context: Context, isAside: boolean): Edit[] {
  const all = exampleHolders(context);
  const idle = all.find(([top]) => top?.fate === 'outside when');
  const chosen = [...new Set([...all.slice(0, MUTATED_EXAMPLES), ...(idle ? [idle] : [])])];
  const unknown = chosen.flatMap((holders, turn) =>
    holders
      .filter((holder) => isOpenToUnknown(context, holder) && unknownNames(context, holder).length > 0)
      .slice(0, isAside ? 1 : undefined)
      .flatMap((holder, index) => {
        const isMain = index === 0 && (turn === 0 || holders === idle);
        const depth = isAside ? 'firsts' : isMain ? 'every' : turn < 2 ? 'hazards' : 'firsts';
        return unknownEdits(
          context,
          holder,
          depth,
          isMain && !isAside ? WEIGHT.main : index > 0 ? WEIGHT.nested : WEIGHT.example / (turn + 1),
        );
      }),
  );
  return [...unknown, ...crossEdits(context)];
}
