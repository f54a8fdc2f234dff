import { isContainer, isObject, type Json, members } from '../../../core/json/value.ts';
import type { Context } from '../context.ts';
import { RESERVED_KEYS, waivedHazards, waivedWithin } from '../hazards.ts';
import type { Edit, Holder } from './edit.ts';
import type { ProbeValue } from './probe-values.ts';
import { MISREAD_TEXTS } from './special-values.ts';
import { comesOut, mayAdd } from './unknown-edits.ts';
import type { Fields } from './unknown-fields.ts';

const MOST_COLLISIONS = 8;

/** The edits that add those of the fields that the object may take. */
export function adding(
  context: Context,
  holder: Holder,
  label: Pick<ProbeValue, 'what' | 'hazard'>,
  fields: Fields,
): Edit[] {
  if (label.hazard && waivedHazards(context.contract).includes(label.hazard)) return [];
  return fields
    .map(([key, value]) => ({ ...label, rank: 1, weight: 0, holder, key, value }))
    .filter(({ key, value }) => waivedWithin(context.contract, value, key).length === 0)
    .filter((edit) => mayAdd(context, holder, edit.key) && comesOut(context, edit));
}

/** The edits of each message that adds several unknown fields to an object at once. */
export function keyEdits(context: Context, holder: Holder): Edit[][] {
  const reserved = (value: Json): Edit[] =>
    adding(
      context,
      holder,
      { what: 'reserved-keys', hazard: 'reserved-keys' },
      RESERVED_KEYS.map((key) => [key, value]),
    );
  const dotted = (fields: Fields): Edit[] =>
    adding(context, holder, { what: 'dotted-keys', hazard: 'dotted-keys' }, fields);
  return [
    reserved('text'),
    reserved({ kind: 'plain' }),
    dotted([
      ['extra', { kind: 'nested' }],
      ['extra.kind', 'dotted'],
    ]),
    dotted([
      ['extra', 'text'],
      ['extra.kind', 'dotted'],
    ]),
    dotted(dottedPathsIn(holder.sample).map((key) => [key, 'dotted'])),
    adding(
      context,
      holder,
      { what: 'text that looks typed', hazard: 'keyword-string' },
      MISREAD_TEXTS.map((text, index) => [`extra_${index + 1}`, text]),
    ),
  ].filter(({ length }) => length > 0);
}

/** The names that an object's nested fields get when it is flattened. */
function dottedPathsIn(object: Json): string[] {
  return members(object)
    .flatMap(([key, child]) =>
      (isObject(child) ? members(child) : [])
        .filter(([, leaf]) => !isContainer(leaf))
        .map(([inner]) => `${key}.${inner}`),
    )
    .slice(0, MOST_COLLISIONS);
}
