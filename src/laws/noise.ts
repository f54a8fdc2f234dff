import { setTimeout as sleep } from 'node:timers/promises';
import { type Contrast, contrast, isKnownChange } from '../checks/contrast.ts';
import { placesWaived } from '../contract/contract.ts';
import type { LawName } from '../contract/names.ts';
import { type Places, tidyPlaces } from '../json/places.ts';
import { formatPointer, type Path } from '../json/pointer.ts';
import type { History } from '../script/history.ts';
import { wasHalted } from '../script/history.ts';
import type { Script } from '../script/script.ts';
import type { Lab } from './lab.ts';

/** Two runs of one script that disagreed. */
export interface Disagreement {
  history: History;
  contrasts: Contrast[];
}

/** What varies between identical runs. It is the business of `deterministic`, and no other law is blamed for it. */
export class Noise {
  readonly disagreements: Disagreement[] = [];
  private readonly seen = new Set<Contrast[]>();
  private found: Places = [];
  private readonly vetted = new Set<string>();
  private hasRandomOutcomes = false;

  constructor(private readonly lab: Lab) {}

  get places(): Places {
    return this.found;
  }

  /** Whether messages come out in one run and not in the next, so that no comparison of runs means much. */
  get isPervasive(): boolean {
    return this.hasRandomOutcomes;
  }

  ignoredBy(law: LawName): Places {
    const { contract } = this.lab;
    return [
      ...contract.volatile,
      ...placesWaived(contract, 'deterministic'),
      ...placesWaived(contract, law),
      ...this.places,
    ];
  }

  /** Runs a script a second time, and notes what came out differently. */
  async probe(script: Script): Promise<History> {
    const [history, again] = [await this.lab.recall(script), await this.lab.afresh(script)];
    const ignore = this.ignoredBy('deterministic');
    const differ = (besides: Places): Contrast[] =>
      contrast([history], [again], this.lab.contract, [...ignore, ...besides]);
    const contrasts = differ([]);
    if (contrasts.length > 0) this.disagreements.push({ history, contrasts });
    // Places from a guessed pairing count as noise only if leaving them out makes the runs equal.
    const areLeadsRight =
      !contrasts.some(({ isLead }) => isLead) || differ(narrowest(contrasts)).length === 0;
    this.hasRandomOutcomes ||= !areLeadsRight || contrasts.some(({ place }) => !place);
    this.found = narrowest(
      [...this.seen.add(areLeadsRight ? contrasts : contrasts.filter(isKnownChange))].flat(),
    );
    return again;
  }

  /** How two sets of runs differ, once it is clear that the same runs would not differ so from themselves. */
  async compare(law: LawName, before: Script[], after: Script[]): Promise<Contrast[]> {
    const { known, contract } = this.lab;
    const tidy = async (scripts: Script[]): Promise<History[]> =>
      (await this.lab.recallAll(scripts)).map((run) => known.tidied(run));
    const runs = [await tidy(before), await tidy(after)] as const;
    // How lines are delivered may bring on a loss of its own, beside one that is known.
    const areCountsUpset = (): boolean =>
      known.upsets(...(law === 'framing' || law === 'retries' ? runs[0] : runs.flat()));
    const look = (): Contrast[] => {
      const all = contrast(...runs, contract, this.ignoredBy(law));
      const isInDoubt = this.hasRandomOutcomes || (all.some(({ place }) => !place) && areCountsUpset());
      return isInDoubt ? all.filter(isKnownChange) : all;
    };
    const found = look();
    const fresh = found.map(({ place }) => `${law} ${place}`).filter((key) => !this.vetted.has(key));
    if (fresh.length === 0) return found;
    for (const key of fresh) this.vetted.add(key);
    const hasHung = runs.flat().some(wasHalted);
    for (const script of new Set([...before, ...after]))
      await this.lab.hurriedIf(hasHung, () => this.probe(script));
    return look();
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

/** A timestamp in whole seconds only shows once the second has changed. */
export async function nextSecondAfter(time: number): Promise<void> {
  const left = 1001 - (time % 1000) - (Date.now() - time);
  if (left > 0) await sleep(left);
}
