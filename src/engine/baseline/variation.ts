import type { Places } from '../../core/json/places.ts';
import { tidyPlaces } from '../../core/json/places.ts';
import type { Path } from '../../core/json/pointer.ts';
import { formatPointer } from '../../core/json/pointer.ts';
import type { Contrast } from '../../judge/checks/comparison/contrast.ts';
import { isKnownChange } from '../../judge/checks/comparison/contrast.ts';

/** What has been seen to vary between identical runs, in one output. */
export class Variation {
  places: Places = [];
  /** Messages come out in one run and not in the next, so no comparison of runs means much. */
  isPervasive = false;
  private seen: Contrast[] = [];

  /** `differ` compares two identical runs, leaving out the places that it is given. Gives what is newly seen to differ. */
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

/** The places that cover what varied. One item of an array stands alone; many keys of one object are random keys. */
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
