import type { Places } from '../../core/json/places.ts';
import { formatPointer, type Path, valueAt } from '../../core/json/pointer.ts';
import { canonical } from '../../core/json/stringify.ts';
import type { Json } from '../../core/json/value.ts';
import type { JsonMessage } from '../../core/message.ts';
import type { Codec } from '../../io/formats/codec.ts';
import type { Contract } from '../contract.ts';

/** How the messages of the main input meet those of a named input, which are then their partners. */
export interface Join {
  /** Where a main message has each part of the join key. With no parts, every message has the same partner. */
  mainKey: Places;
  /** Where its partner has the same parts. */
  partnerKey: Places;
  /** `left`: a message with no partner yields its outputs all the same. */
  type: 'inner' | 'left';
  /** The named input is a table, and a message meets only the latest partner that came before it. */
  isLookup: boolean;
  /** A partner is used up by the first message that meets it. */
  isOnce: boolean;
  /** Recorded partners, read on first use. */
  examples(codec?: Codec): JsonMessage[];
}

/** The parts of a message's join key. `undefined` if one is absent or null, which as in SQL meets nothing. */
export function joinKeyAt(value: Json | undefined, places: Places): Json[] | undefined {
  const parts = places.map((place) => valueAt(value, place) ?? null);
  return value === undefined || value === null || parts.includes(null) ? undefined : parts;
}

/** Equal for two messages that meet. */
export function joinKeyText(value: Json | undefined, places: Places): string | undefined {
  const key = joinKeyAt(value, places);
  return key && canonical(key);
}

/** As in "a left join on /customer_id = /id, as a lookup". */
export function describeJoin({ mainKey, partnerKey, type, isLookup, isOnce }: Join): string {
  const parts = mainKey.map(
    (place, at) => `${formatPointer(place)} = ${formatPointer(partnerKey[at] as Path)}`,
  );
  return [
    `${type === 'inner' ? 'an' : 'a'} ${type} join ${parts.length > 0 ? `on ${parts.sort().join(' and ')}` : 'with no key'}`,
    ...(isLookup ? ['as a lookup'] : []),
    ...(isOnce ? ['in which a partner is met once'] : []),
  ].join(', ');
}

/** The places in a main message that any join goes by. */
export function joinKeysOf({ joins }: Pick<Contract, 'joins'>): Places {
  return [...joins.values()].flatMap(({ mainKey }) => mainKey);
}

/** The first named input of which the contract does not say how it joins. */
export function unjoinedInput({ inputs, joins }: Contract): string | undefined {
  return [...inputs.keys()].find((name) => !joins.has(name));
}

/** The reason for an unknown verdict, with its remedy. */
export function notToldHowItJoins(name: string): string {
  return `the contract does not say how the "${name}" input joins, so no message is known to meet one from there\n  Say so, as in: joins: { ${name}: { on: { /${name.replace(/s$/, '')}_id: /id } } }`;
}
