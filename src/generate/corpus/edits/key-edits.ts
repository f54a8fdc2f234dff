import type { HazardName } from '../../../contract/promises/names.ts';
import { isContainer, isObject, type Json, members } from '../../../core/json/value.ts';
import { randomOf } from '../../values/random.ts';
import { keysOf, memberShape } from '../../values/shape.ts';
import { solve } from '../../values/solve.ts';
import type { Context } from '../context.ts';
import { hazardsOfKey, RESERVED_KEYS, waivedHazards, waivedWithin } from '../hazards.ts';
import type { Edit, Holder } from './edit.ts';
import type { ProbeValue } from './probe-values.ts';
import { MISREAD_TEXTS, SYNTAX_TEXTS } from './special-values.ts';
import { comesOut, mayAdd } from './unknown-edits.ts';
import type { Fields } from './unknown-fields.ts';

type Label = Pick<ProbeValue, 'what' | 'hazard'>;

const MOST_COLLISIONS = 8;
const CASE_TWINS = ['extra_ref', 'Extra_Ref', 'EXTRA_REF', 'extraRef'];
/** They collide once keys are flattened, cleaned of punctuation, trimmed or cut to the length of a column's name. */
const NEAR_TWINS = [
  ...['extra_kind', 'extra__kind', 'extra-kind', 'extra kind', '_extra_kind', 'extra_kind '],
  ...['a', 'b'].map((end) => `${'extra_'.repeat(22)}${end}`),
];
/** Objects that a library takes for a list, or for a value in a wrapper of its own. */
const MISREAD_OBJECTS: Json[] = [
  { length: 2 },
  { 12: 'twelve' },
  { value: 'text' },
  { string: 'text' },
  { $date: 1 },
  { type: 'Buffer', data: [1, 2] },
];

/** The edits that add those of the fields that the object may take. */
export function adding(context: Context, holder: Holder, label: Label, fields: Fields): Edit[] {
  if (label.hazard && waivedHazards(context.contract).includes(label.hazard)) return [];
  return fields
    .map(([key, value]) => ({ ...label, rank: 1, weight: 0, holder, key, value }))
    .filter(({ key, value }) => waivedWithin(context.contract, value, key).length === 0)
    .filter((edit) => mayAdd(context, holder, edit.key) && comesOut(context, edit));
}

/**
 * The edits of each message that adds several fields at once to these objects. A map gets the same keys, with values
 * of its own kind.
 */
export function keyEdits(context: Context, holders: Holder[]): Edit[][] {
  const inEach = (what: string, hazard: HazardName, fields: Fields, takesMaps = true): Edit[] =>
    holders.flatMap((holder) => [
      ...adding(context, holder, { what, hazard }, fields),
      ...(takesMaps ? addingToMap(context, holder, { what, hazard }, fields) : []),
    ]);
  const numbered = (values: Json[]): Fields => values.map((value, index) => [`extra_${index + 1}`, value]);
  const keyed = (keys: string[]): Fields => keys.map((key, index) => [key, `text ${index + 1}`]);
  const reserved = (value: Json): Fields => RESERVED_KEYS.map((key) => [key, value]);
  const [top] = holders;
  return [
    inEach('reserved-keys', 'reserved-keys', reserved('text')),
    inEach('reserved-keys', 'reserved-keys', reserved({ kind: 'plain' }), false),
    ...[{ kind: 'nested' }, 'text'].map((extra) =>
      inEach('dotted-keys', 'dotted-keys', [
        ['extra', extra],
        ['extra.kind', 'dotted'],
      ]),
    ),
    top
      ? adding(context, top, { what: 'dotted-keys', hazard: 'dotted-keys' }, keyed(dottedPathsIn(top.sample)))
      : [],
    inEach('keys that differ in case', 'mixed-case-keys', keyed(CASE_TWINS)),
    inEach('keys that are nearly the same', 'unknown-fields', [
      ['extra', { kind: 'nested' }],
      ...keyed(NEAR_TWINS),
    ]),
    inEach('text that looks typed', 'keyword-string', numbered(MISREAD_TEXTS), false),
    inEach('text that looks like syntax', 'unknown-fields', numbered(SYNTAX_TEXTS), false),
    inEach('objects that look typed', 'unknown-fields', numbered(MISREAD_OBJECTS), false),
  ].filter(({ length }) => length > 0);
}

function addingToMap(context: Context, holder: Holder, label: Label, fields: Fields): Edit[] {
  const { contract, styles } = context;
  if (contract.generate !== 'schema') return [];
  return fields.flatMap(([key], index) => {
    const shape = memberShape(holder.shape, key);
    if (shape.nodes.length === 0 || keysOf(holder.shape).named.includes(key)) return [];
    const { value } = solve(shape, randomOf(index), styles.lean);
    const hazard = hazardsOfKey(contract, key)[0];
    return value === undefined || waivedWithin(contract, value, key).length > 0
      ? []
      : [{ ...label, hazard, rank: 1, weight: 0, holder, key, value }];
  });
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
