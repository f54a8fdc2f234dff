import { type FieldStrength, unguardedIn } from '../../core/strength.ts';
import { combinedStrength } from './guarded-fields.ts';
import type { ContractSpec, Judged, LineUp, Model, Standing, State } from './model.ts';

/** The answer to "can it ship?". */
export interface Readiness {
  state: 'ready' | 'not ready' | 'unproven';
  reason: string;
  /** Whether every relevant law and scenario has a saved result on this machine. */
  isComplete: boolean;
  /** The fields that the stage writes, where too few of them are guarded for it to be ready. */
  weakFields?: FieldStrength[];
}

export function standingsOf({ laws, scenarios }: Judged, { label }: LineUp): Standing[] {
  return [...laws, ...scenarios].flatMap(({ standings }) => standings.get(label) ?? []);
}

/**
 * A stage must pass its own laws and scenarios. It need not have run swapped into a pipeline, but a failure there
 * counts.
 */
export function readinessOf(model: Model, judged: Judged | ContractSpec, lineUp: LineUp): Readiness {
  const own = standingsOf(judged, lineUp);
  const swappedIn = 'contract' in judged ? asSwap(model, lineUp) : [];
  const isComplete = [...own, ...swappedIn].every(({ state }) => state !== 'not run');
  const faults = [
    ...tally(own, 'broken', 'failed'),
    ...tally(swappedIn, 'broken', 'failed').map((each) => `${each} in a pipeline`),
  ];
  const gaps = tally(own, 'unknown', 'error', 'stale', 'not run');
  if (faults.length > 0) return { state: 'not ready', reason: [...faults, ...gaps].join(', '), isComplete };
  if (gaps.length > 0) return { state: 'unproven', reason: gaps.join(', '), isComplete };
  if (tally(own, 'held', 'passed').length === 0)
    return { state: 'unproven', reason: 'nothing was judged', isComplete };
  const fields = 'contract' in judged ? combinedStrength(model, judged, lineUp) : [];
  if (unguardedIn(fields).length > fields.length / 2)
    return {
      state: 'unproven',
      reason: 'most of what it writes is unguarded',
      isComplete,
      weakFields: fields,
    };
  const restsOnTrust = fields.filter(({ missed }) => missed.length > 0).length > fields.length / 2;
  const grounds = [
    ...tally(own, 'held', 'passed', 'skipped', 'waived'),
    ...(restsOnTrust ? ["the project's own steps are trusted to guard what it writes"] : []),
  ];
  return { state: 'ready', reason: grounds.join(', '), isComplete };
}

/** A stage's results when swapped into a pipeline, except where the pipeline as written fails too. */
function asSwap({ pipelines, features }: Model, { stages }: LineUp): Standing[] {
  const rows = [
    ...pipelines.flatMap(({ laws, lineUps }) => laws.map(({ standings }) => ({ standings, lineUps }))),
    ...features.flatMap(({ scenarios }) => scenarios),
  ];
  return rows.flatMap(({ standings, lineUps }) => {
    const [usual] = standings.values();
    const swap = lineUps.find(({ swapped }) => swapped === stages[0]);
    return swap && usual?.result?.status !== 'failed' ? (standings.get(swap.label) ?? []) : [];
  });
}

export function tally(standings: Standing[], ...states: State[]): string[] {
  return states.flatMap((state) => {
    const count = standings.filter((standing) => standing.state === state).length;
    return count > 0 ? [`${count} ${state === 'error' ? 'in error' : state}`] : [];
  });
}
