import type { Places } from '../../core/json/places.ts';
import { tidyPlaces } from '../../core/json/places.ts';
import type { Path } from '../../core/json/pointer.ts';
import { formatPointer } from '../../core/json/pointer.ts';
import type { Contrast } from '../../judge/checks/comparison/contrast.ts';
import { isKnownChange } from '../../judge/checks/comparison/contrast.ts';

/** What has been seen to vary between identical runs, in one output. */
export class Variation {
  places: Places = [];
  /** Whole messages come out in one run and not in the next, so comparing runs proves little. */
  isPervasive = false;
  private seen: Contrast[] = [];

  /** `differ` compares two identical runs, ignoring the given places. Returns the new differences. */
  learn(differ: (ignored: Places) => Contrast[]): Contrast[] {
    const contrasts = differ(this.places);
    // Places from a guessed pairing count only if leaving them out makes the runs equal.
    const areLeadsRight =
      !contrasts.some(({ isLead }) => isLead) ||
      differ([...this.places, ...narrowest(contrasts)]).length === 0;
    this.isPervasive ||= !areLeadsRight || contrasts.some(({ place }) => !place);
    this.seen = this.seen.concat(areLeadsRight ? contrasts : contrasts.filter(isKnownChange));
    this.places = narrowest(this.seen);
    return contrasts;
  }
}

/** The places that cover what varied. If only one item of a container varied, just that item is ignored. */
function narrowest(contrasts: Contrast[]): Places {
  const byPlace = new Map<string, { place: Path; items: Set<string | undefined> }>();
  for (const { place, difference } of contrasts) {
    if (!place) continue;
    const entry = byPlace.get(formatPointer(place)) ?? { place, items: new Set() };
    byPlace.set(formatPointer(place), entry);
    entry.items.add(difference?.path.at(-1));
  }
  const places = [...byPlace.values()].map(({ place, items: [item, other] }) =>
    item !== undefined && other === undefined ? [...place.slice(0, -1), item] : place,
  );
  return tidyPlaces(places);
}
