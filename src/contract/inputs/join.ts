import type { Places } from '../../core/json/places.ts';
import { formatPointer, type Path, valueAt } from '../../core/json/pointer.ts';
import { canonical } from '../../core/json/stringify.ts';
import type { Json } from '../../core/json/value.ts';
import type { JsonMessage } from '../../core/message.ts';
import type { Codec } from '../../io/formats/codec.ts';
import type { Contract } from '../contract.ts';
import { namesAt } from '../schema/places.ts';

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

/** Where the contract does not say how a named input joins: the reason for an unknown verdict, with its remedy. */
export function whyUnjoined({ input, inputs, joins }: Contract): string | undefined {
  const [name, schema = true] = [...inputs].find(([each]) => !joins.has(each)) ?? [];
  if (name === undefined) return undefined;
  const [main, partner] = likelyKey(name, namesAt(input, []), namesAt(schema, []));
  return [
    `the contract does not say how the "${name}" input joins`,
    `Say so, as in: joins: { ${name}: { on: { /${main}: /${partner} } } }`,
    'Add "lookup: true" for a table. In a pipeline, no stage may write the key on its way to the join.',
  ].join('\n  ');
}

function likelyKey(input: string, ofMain: string[], ofPartner: string[]): [main: string, partner: string] {
  const stem = input.replace(/s$/, '').toLowerCase();
  const naming = ofMain.find((field) => field.toLowerCase().startsWith(stem));
  const shared = ofMain.filter((field) => ofPartner.includes(field));
  if (naming) return [naming, shared.includes(naming) ? naming : 'id'];
  const [field = 'id'] = shared.filter((each) => each !== 'id');
  return [field, field];
}
