import { hasWorkFor, isControl } from '../../../contract/contract.ts';
import { isIdPart } from '../../../contract/id.ts';
import { accepts } from '../../../contract/schema/validator.ts';
import { validInputs } from '../../../contract/validity.ts';
import { memo } from '../../../core/json/memo.ts';
import { covers } from '../../../core/json/places.ts';
import { formatPointer, generalise } from '../../../core/json/pointer.ts';
import { canonical } from '../../../core/json/stringify.ts';
import {
  isContainer,
  isObject,
  type Json,
  type JsonObject,
  member,
  members,
  typeOf,
} from '../../../core/json/value.ts';
import { equal } from '../../values/fits.ts';
import { memberShape, type Shape, settledBy, shapeOf } from '../../values/shape.ts';
import type { Context, Fate } from '../context.ts';
import { hazardsWithin } from '../hazards.ts';
import { type Edit, type Holder, holderIn, topOf } from './edit.ts';

const MOST_EXAMPLES = 40;
const MOST_HOLDERS = 60;
const MOST_EDITS_EACH = 40;

export function fateOf({ contract }: Context, value: Json): Fate['name'] {
  if (!hasWorkFor(contract, value)) return 'outside when';
  return accepts(contract.keeps ?? true, value) ? 'kept' : 'outside keeps';
}

/**
 * The containers of each example, root first. Examples that the stage keeps come first, then those with the fewest
 * hazards.
 */
export const exampleHolders = memo((context: Context): Holder[][] => {
  const { contract } = context;
  const valid = validInputs(contract, contract.examples()).filter(({ value }) => !isControl(contract, value));
  const stride = Math.ceil(valid.length / MOST_EXAMPLES);
  return valid
    .filter(({ value }, index) => index % stride === 0 && isContainer(value))
    .map(({ value, origin = 'an example' }) => {
      const fate = fateOf(context, value);
      const form = (shape: Shape, sample: Json): Pick<Holder, 'fate' | 'shape' | 'sample' | 'isOnly'> => ({
        fate,
        shape: settledBy(shape, sample),
        sample,
        isOnly: true,
      });
      const holders = [holderIn(undefined, '', { ...form(shapeOf(contract.input), value), example: origin })];
      for (const holder of holders) {
        const isList = Array.isArray(holder.sample);
        for (const [key, child] of members(holder.sample).slice(0, isList ? 1 : undefined))
          if (isContainer(child) && holders.length < MOST_HOLDERS)
            holders.push(holderIn(holder, key, form(memberShape(holder.shape, isList ? 0 : key), child)));
      }
      return holders;
    })
    .sort(
      ([a], [b]) =>
        Number(b?.fate === 'kept') - Number(a?.fate === 'kept') ||
        hazardCount(a as Holder) - hazardCount(b as Holder),
    );
});

const hazardCount = memo((top: Holder): number => hazardsWithin(top.sample).length);

/** Under `generate: examples`, what the stage reads may have rules that no schema states, even for its keys. */
export function isOpenToUnknown({ contract }: Context, holder: Holder): boolean {
  return contract.generate === 'schema' || !holder.parent || !covers(contract.reads ?? [], holder.path);
}

/** Edits that other examples show to be valid: leave a field out, or give it the value that another example has. */
export function crossEdits(context: Context): Edit[] {
  const examples = exampleHolders(context).map((holders) => holders.filter(({ sample }) => isObject(sample)));
  const placeOf = (holder: Holder): string => formatPointer(generalise(topOf(holder).sample, holder.path));
  const textOf = memo((value: JsonObject | Json[]) => canonical(value));
  const isSame = (one: Json, other: Json): boolean =>
    isContainer(one) && isContainer(other) ? textOf(one) === textOf(other) : equal(one, other);
  const alike = new Map<string, Holder[]>();
  for (const holder of examples.flat())
    alike.set(placeOf(holder), [...(alike.get(placeOf(holder)) ?? []), holder]);

  return examples.flatMap((holders, turn) =>
    holders
      .flatMap((holder) => {
        const others = (alike.get(placeOf(holder)) ?? []).filter((other) => other !== holder);
        return members(holder.sample).flatMap(([key, own]): Edit[] => {
          if (isIdPart([...holder.path, key], context.id)) return [];
          const theirs = others.map(({ sample }) => member(sample, key));
          const swaps = theirs.filter(
            (value) => value !== undefined && typeOf(value) === typeOf(own) && !isSame(value, own),
          );
          const edit = { holder, key, rank: 0, weight: 2 };
          return [
            ...(theirs.includes(undefined) ? [{ ...edit, what: 'nothing', value: undefined }] : []),
            ...(swaps.length > 0
              ? [{ ...edit, what: "another example's value", value: swaps[turn % swaps.length] }]
              : []),
          ];
        });
      })
      .slice(0, MOST_EDITS_EACH),
  );
}
