import type { Contract } from '../contract/contract.ts';
import type { HazardName } from '../contract/names.ts';
import type { JsonMessage } from '../json/message.ts';
import type { Path } from '../json/pointer.ts';
import { type Json, members } from '../json/value.ts';
import { DECODED } from './edit.ts';
import { hazardsOf, hazardsOfKey } from './hazards.ts';
import type { Payload } from './payload.ts';
import type { Site } from './sites.ts';

/** What some messages hold. */
export interface Sightings {
  /** The different values at the place of a site. */
  at(place: Path): Json[];
  hazards: Record<'known' | 'unknown', Set<HazardName>>;
}

interface Spot {
  values: Set<Json>;
  within: Map<string, Spot>;
  payload?: Payload;
}

export function sightingsIn(contract: Contract, sites: Site[], messages: JsonMessage[]): Sightings {
  const newSpot = (): Spot => ({ values: new Set(), within: new Map() });
  const top = newSpot();
  const spotAt = (place: Path): Spot =>
    place.reduce(
      (spot, key) => spot.within.get(key) ?? (spot.within.set(key, newSpot()).get(key) as Spot),
      top,
    );
  for (const { place, holders } of sites)
    spotAt(place).payload ??= holders.find(({ payload }) => payload)?.payload;

  const hazards: Sightings['hazards'] = { known: new Set(), unknown: new Set() };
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
