import { type Contract, waiverOf } from '../../contract/contract.ts';
import { HAZARD_NAMES } from '../../contract/promises/names.ts';
import { validInputs } from '../../contract/validity.ts';
import { formatPointer } from '../../core/json/pointer.ts';
import { stringifyJson } from '../../core/json/stringify.ts';
import { isObject, member } from '../../core/json/value.ts';
import type { JsonMessage, Message } from '../../core/message.ts';
import { boundariesOf } from '../values/boundaries.ts';
import { fits, isAmong } from '../values/fits.ts';
import { randomOf } from '../values/random.ts';
import { solve } from '../values/solve.ts';
import { describeObstacle } from '../values/value.ts';
import { type Context, contextOf } from './context.ts';
import { fateOf } from './edits/example-edits.ts';
import { type Field, nameOfVariant, schemaFieldsOf } from './fields.ts';
import { waivedCases } from './hazards.ts';
import { planOf } from './plan.ts';
import { type SeenValues, valuesSeenIn } from './seen-values.ts';
import { whyHazardUncarried } from './uncarried.ts';

/** How much of a contract some messages reach. Plain JSON. */
export interface Coverage {
  goals: { name: string; reached: number; total: number }[];
  /** Each goal that was not reached, with the reason where it is known, but for hazards that a format rules out. */
  missed: string[];
}

const SORTS = [
  'fields present',
  'fields absent',
  'enum values',
  'branches',
  'range ends',
  'hazards',
  'when and keeps',
] as const;

interface Goal {
  sort: (typeof SORTS)[number];
  name: string;
  isReached: boolean;
  /** The note on the stage's formats already says why it is out of reach. */
  isNoted?: boolean;
  reason?(): string | undefined;
}

/** Coverage is measured on the content of the valid messages, not on what they were generated for. */
export function coverageOf(contract: Contract, messages: readonly Message[]): Coverage {
  const context = contextOf(contract);
  const valid = validInputs(contract, messages);
  const { fields, isComplete } = schemaFieldsOf(context);
  const seen = valuesSeenIn(contract, fields, valid);
  const all = [
    ...fateGoals(context, valid),
    ...hazardGoals(context, seen),
    ...fields.flatMap((field) => fieldGoals(context, field, seen)),
  ];
  // Fields at the same pointer share goals. A goal counts as reached if any of them reaches it.
  const goals = new Map<string, Goal>();
  for (const goal of all) if (!goals.get(goal.name)?.isReached) goals.set(goal.name, goal);

  const general = (): string | undefined =>
    contract.generate === 'examples'
      ? 'only examples are sent'
      : contract.legs?.[0]
        ? `it may be more than ${contract.legs[0].codec.title} can carry`
        : planOf(context).isCut
          ? 'there may have been no room for it'
          : undefined;
  const missed = [...goals.values()]
    .filter(({ isReached, isNoted }) => !isReached && !isNoted)
    .map(({ name, reason }) => [name, reason?.() ?? general()].filter(Boolean).join(': '));
  if (!isComplete) missed.push(`the places past the first ${fields.length}: the schema is too large`);
  return {
    goals: SORTS.map((name) => {
      const ofSort = [...goals.values()].filter(({ sort }) => sort === name);
      return { name, reached: ofSort.filter(({ isReached }) => isReached).length, total: ofSort.length };
    }).filter(({ total }) => total > 0),
    missed,
  };
}

function fateGoals(context: Context, messages: JsonMessage[]): Goal[] {
  if (context.fates.length < 2) return [];
  return context.fates.map(({ name, shape }) => ({
    sort: 'when and keeps',
    name: `a message ${name === 'kept' ? 'that the stage works on and keeps' : name}`,
    isReached: messages.some(({ value }) => fateOf(context, value) === name),
    reason() {
      const { obstacle } = solve(shape, randomOf(0), context.styles.lean);
      return obstacle && describeObstacle(obstacle);
    },
  }));
}

function hazardGoals(context: Context, { hazards }: SeenValues): Goal[] {
  const isPlanned = (name: string): boolean =>
    planOf(context).firstRound.some(({ edits }) => edits[0]?.hazard === name);
  // Bytes that are not UTF-8 make a bad line, not a valid message.
  return HAZARD_NAMES.filter((name) => name !== 'invalid-utf8').map((name) => ({
    sort: 'hazards',
    name: `the hazard ${name}`,
    isReached: hazards.known.has(name) || hazards.unknown.has(name),
    isNoted: Boolean(context.contract.legs?.[0] && whyHazardUncarried(context.contract, name)),
    reason() {
      if (waiverOf(context.contract, name)) return 'waived';
      const uncarried = whyHazardUncarried(context.contract, name);
      if (uncarried) return uncarried;
      return isPlanned(name) && context.contract.maxBytes === undefined
        ? undefined
        : 'the contract leaves no room for it';
    },
  }));
}

function fieldGoals({ contract }: Context, field: Field, seen: SeenValues): Goal[] {
  const { place, key, holder, variants } = field;
  const pointer = formatPointer(place) || 'the top';
  const values = seen.at(place);
  const goals: Goal[] = [];
  const [blocked] = variants.every(({ obstacle }) => obstacle) ? variants : [];
  const inTheWay = ({ obstacle } = blocked ?? { shape: field.shape }): string | undefined =>
    obstacle && describeObstacle({ ...obstacle, path: [...place, ...obstacle.path] });
  if (holder && isObject(holder.sample))
    goals.push({
      sort: 'fields present',
      name: `${pointer} present`,
      isReached: values.length > 0,
      reason: () => inTheWay(),
    });
  if (field.isOptional) {
    const isReached = seen
      .at(place.slice(0, -1))
      .some((parent) => isObject(parent) && member(parent, key) === undefined);
    goals.push({ sort: 'fields absent', name: `${pointer} absent`, isReached });
  }
  for (const variant of variants) {
    const [{ shape, option }, branch] = [variant, nameOfVariant(variant)];
    // A way to break `when` or a `not` is a branch only if the schema allows it.
    if (branch && !(branch.startsWith('not ') && variant.obstacle)) {
      const isReached = values.some((value) => fits(option, value));
      goals.push({
        sort: 'branches',
        name: `${branch} at ${pointer}`,
        isReached,
        reason: () => inTheWay(variant),
      });
    }
    if (variant.obstacle) continue;
    for (const listed of shape.values ?? []) {
      goals.push({
        sort: 'enum values',
        name: `${stringifyJson(listed)} at ${pointer}`,
        isReached: isAmong(values, listed),
        reason: () => (waivedCases(contract, listed).length > 0 ? 'waived' : undefined),
      });
    }
    for (const { what, size, isAt, make } of boundariesOf(shape)) {
      goals.push({
        sort: 'range ends',
        name: `${what} (${size}) at ${pointer}`,
        isReached: values.some(isAt),
        reason() {
          const value = make(contextOf(contract).styles.lean);
          if (value === undefined) return 'too large, or no such value was found';
          return waivedCases(contract, value).length > 0 ? 'waived' : undefined;
        },
      });
    }
  }
  return goals;
}
