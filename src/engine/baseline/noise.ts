import { setTimeout as sleep } from 'node:timers/promises';
import { placesWaived } from '../../contract/contract.ts';
import type { LawName } from '../../contract/promises/names.ts';
import type { Places } from '../../core/json/places.ts';
import type { History } from '../../core/script/history.ts';
import { wasHalted } from '../../core/script/history.ts';
import type { Script } from '../../core/script/script.ts';
import { type Contrast, contrast, isKnownChange } from '../../judge/checks/comparison/contrast.ts';
import type { Session } from '../session.ts';
import { Variation } from './variation.ts';

/** Two runs of one script that disagreed. */
export interface Disagreement {
  history: History;
  contrasts: Contrast[];
}

/** What varies between identical runs. Only `deterministic` reports this noise, and the other laws ignore it. */
export class Noise extends Variation {
  readonly disagreements: Disagreement[] = [];
  /** `deterministic` has reported the noise, so no note need tell of it again. */
  isReported = false;
  private readonly probed = new Set<string>();

  constructor(private readonly session: Session) {
    super();
  }

  ignoredBy(law: LawName): Places {
    const { contract } = this.session;
    return [
      ...contract.volatile,
      ...placesWaived(contract, 'deterministic'),
      ...placesWaived(contract, law),
      ...this.places,
    ];
  }

  /** Runs a script a second time, and notes what came out differently. */
  async probe(script: Script): Promise<History> {
    const [history, again] = [await this.session.recall(script), await this.session.afresh(script)];
    const ignore = this.ignoredBy('deterministic');
    const contrasts = this.learn((known) =>
      contrast([history], [again], this.session.contract, [...ignore, ...known]),
    );
    if (contrasts.length > 0) this.disagreements.push({ history, contrasts });
    return again;
  }

  /** The early runs of two sets of scripts, if the sets came out the same. */
  agreedEarly(law: LawName, before: Script[], after: Script[]): Promise<History[] | undefined> {
    const { known, contract } = this.session;
    return this.session.passedEarly([...before, ...after], (all) => {
      const runs = all.map((run) => known.withoutNonJson(run));
      const [first, second] = [runs.slice(0, before.length), runs.slice(before.length)];
      return contrast(first, second, contract, this.ignoredBy(law)).length === 0;
    });
  }

  /** How two sets of runs differ. On a new difference, each script is run again so that noise can be left out. */
  async compare(law: LawName, before: Script[], after: Script[]): Promise<Contrast[]> {
    const { known, contract } = this.session;
    const recallCleaned = async (scripts: Script[]): Promise<History[]> =>
      (await this.session.recallAll(scripts)).map((run) => known.withoutNonJson(run));
    const runs = [await recallCleaned(before), await recallCleaned(after)] as const;
    // Framing and failing calls can cause a loss of their own, so only the plain runs may excuse a difference.
    const areCountsDistorted = (): boolean =>
      known.distortsCounts(...(law === 'framing' || law === 'retries' ? runs[0] : runs.flat()));
    const differences = (): Contrast[] => {
      const all = contrast(...runs, contract, this.ignoredBy(law));
      const isInDoubt = this.isPervasive || (all.some(({ place }) => !place) && areCountsDistorted());
      return isInDoubt ? all.filter(isKnownChange) : all;
    };
    const found = differences();
    const fresh = found.map(({ place }) => `${law} ${place}`).filter((key) => !this.probed.has(key));
    if (fresh.length === 0) return found;
    for (const key of fresh) this.probed.add(key);
    const hasHung = runs.flat().some(wasHalted);
    for (const script of new Set([...before, ...after]))
      await this.session.hurriedIf(hasHung, () => this.probe(script));
    return differences();
  }
}

/** A timestamp in whole seconds only shows once the second has changed. */
export function secondAfter(time: number): number {
  return time - (time % 1000) + 1001;
}

export async function nextSecondAfter(time: number): Promise<void> {
  const left = secondAfter(time) - Date.now();
  if (left > 0) await sleep(left);
}
