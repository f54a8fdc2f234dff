import type { Contract } from '../../contract/contract.ts';
import type { HazardName } from '../../contract/promises/names.ts';
import type { Path } from '../../core/json/pointer.ts';
import { type Json, members } from '../../core/json/value.ts';
import type { JsonMessage } from '../../core/message.ts';
import type { Payload } from '../values/payload.ts';
import { DECODED } from './edits/edit.ts';
import type { Field } from './fields.ts';
import { hazardsOf, hazardsOfKey } from './hazards.ts';

/** The values and hazards found in some messages, for measuring coverage. */
export interface SeenValues {
  /** The different values at the place of a field. */
  at(place: Path): Json[];
  hazards: Record<'known' | 'unknown', Set<HazardName>>;
}

interface Spot {
  values: Set<Json>;
  within: Map<string, Spot>;
  payload?: Payload;
}

export function valuesSeenIn(contract: Contract, fields: Field[], messages: JsonMessage[]): SeenValues {
  const newSpot = (): Spot => ({ values: new Set(), within: new Map() });
  const top = newSpot();
  const spotAt = (place: Path): Spot =>
    place.reduce(
      (spot, key) => spot.within.get(key) ?? (spot.within.set(key, newSpot()).get(key) as Spot),
      top,
    );
  for (const { place, holders } of fields)
    spotAt(place).payload ??= holders.find(({ payload }) => payload)?.payload;

  const hazards: SeenValues['hazards'] = { known: new Set(), unknown: new Set() };
  // Messages share most of their parts, so each part is looked at once.
  const judged = { known: new Set<Json>(), unknown: new Set<Json>() };

  function visit(value: Json, spot: Spot | undefined): void {
    const where = spot ? 'known' : 'unknown';
    if ((spot?.values ?? judged.unknown).has(value)) return;
    spot?.values.add(value);
    if (!judged[where].has(value)) for (const name of hazardsOf(value)) hazards[where].add(name);
    judged[where].add(value);
    const inner = typeof value === 'string' ? spot?.payload?.decode(value) : undefined;
    if (inner !== undefined) visit(inner, spot?.within.get(DECODED));
    for (const [key, child] of members(value)) {
      const named = spot?.within.get(key);
      const next = named ?? spot?.within.get('*');
      if (!named)
        for (const name of hazardsOfKey(contract, key)) hazards[next ? 'known' : 'unknown'].add(name);
      if (spot && !next) hazards.unknown.add('unknown-fields');
      visit(child, next);
    }
  }

  for (const { value, bytes } of messages) {
    visit(value, top);
    if (bytes.includes('\\/') || bytes.includes('\\u00e9')) hazards.known.add('escapes');
  }
  return { at: (place) => [...spotAt(place).values], hazards };
}
