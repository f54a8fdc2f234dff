import type { Stage } from '../../contract/stage.ts';
import { counted } from '../../core/finding.ts';
import { type FieldStrength, unguardedIn } from '../../core/strength.ts';
import { combinedStrength } from './guarded-fields.ts';
import type { ContractSpec, Judged, LineUp, Model, Standing, State } from './model.ts';
import { sharedVerdicts, type Verdict } from './verdicts.ts';

/** The answer to "can it ship?". */
export interface Readiness {
  state: 'ready' | 'not ready' | 'unproven';
  reason: string;
  /** Whether every relevant law and scenario has a saved result on this machine. */
  isComplete: boolean;
  /** The fields that the stage writes, and whether too few of them are guarded for it to be ready. */
  fields: FieldStrength[];
  isWeak: boolean;
  /** The time of the oldest result that it rests on. */
  oldest?: string;
}

export function standingsOf({ laws, scenarios }: Judged, { label }: LineUp): Standing[] {
  return [...laws, ...scenarios].flatMap(({ standings }) => standings.get(label) ?? []);
}

/** A stage must pass its own laws and scenarios. It need not have run with other stages, but a failure there counts. */
export function readinessOf(model: Model, judged: Judged | ContractSpec, lineUp: LineUp): Readiness {
  const own = standingsOf(judged, lineUp);
  const shared = 'contract' in judged ? sharedVerdicts(model, lineUp.stages[0] as Stage) : [];
  const fields = 'contract' in judged ? combinedStrength(model, judged, lineUp) : [];
  const accepted = own
    .flatMap(({ result }) => result?.accepted ?? [])
    .filter(({ state }) => state !== 'unneeded');
  // Until such a scenario has run, it may be about any stage.
  const ofUnknownStages = model.features
    .flatMap(({ scenarios }) => scenarios)
    .flatMap(({ subject, lineUps, standings }) =>
      subject || lineUps.length > 0 ? [] : [...standings.values()],
    );
  const bearing = [...own, ...shared.map(({ standing }) => standing), ...ofUnknownStages];
  const answer = (state: Readiness['state'], reasons: string[], isWeak = false): Readiness => ({
    state,
    reason: [
      ...reasons,
      ...(accepted.length > 0 ? [`${counted(accepted.length, 'finding')} accepted`] : []),
    ].join(', '),
    isComplete: bearing.every((standing) => standing.state !== 'not run'),
    fields,
    isWeak,
    oldest: own.flatMap(({ result }) => result?.at ?? []).sort((a, b) => Date.parse(a) - Date.parse(b))[0],
  });

  const faults = [...tally(own, 'broken', 'failed'), ...tallyShared(shared, 'broken', 'failed')];
  // An edit makes a failure stale, and does not show that it is fixed.
  const unconfirmed = shared.filter(({ standing }) => standing.outdated?.status === 'failed');
  const gaps = [...tally(own, 'unknown', 'error', 'stale', 'not run'), ...tallyShared(unconfirmed, 'stale')];
  if (faults.length > 0) return answer('not ready', [...faults, ...gaps]);
  if (gaps.length > 0) return answer('unproven', gaps);
  if (tally(own, 'held', 'passed').length === 0) return answer('unproven', ['nothing was judged']);
  if (unguardedIn(fields).length > fields.length / 2)
    return answer('unproven', ['most of what it writes is unguarded'], true);
  const restsOnTrust = fields.filter(({ missed }) => missed.length > 0).length > fields.length / 2;
  return answer('ready', [
    ...tally(own, 'held', 'passed', 'skipped', 'waived'),
    ...(restsOnTrust ? ["the project's own steps are trusted to guard what it writes"] : []),
  ]);
}

function tallyShared(verdicts: Verdict[], ...states: State[]): string[] {
  const where = ({ lineUp }: Verdict): string => (lineUp ? 'in a pipeline' : 'elsewhere');
  return [...new Set(verdicts.map(where))].flatMap((place) => {
    const standings = verdicts.filter((each) => where(each) === place).map(({ standing }) => standing);
    return tally(standings, ...states).map((count) => `${count} ${place}`);
  });
}

export function tally(standings: Standing[], ...states: State[]): string[] {
  return states.flatMap((state) => {
    const count = standings.filter((standing) => standing.state === state).length;
    return count > 0 ? [`${count} ${state === 'error' ? 'in error' : state}`] : [];
  });
}
