// The faults of a run's laws as a reader wants them: one finding for each cause, the most pressing first.

import type { Fault, Remedy } from '../core/fault.ts';
import { faultKey } from '../core/finding.ts';
import { isExtreme } from '../engine/triggers/conditions.ts';
import type { SubjectRecord } from './record.ts';
import type { ScenarioResult } from './results.ts';

const RANKS = ['examples', 'ordinary', 'extreme'] as const;

/** What it takes to see a fault: the user's own traffic, ordinary values, or extreme ones. */
export type Rank = (typeof RANKS)[number];

export interface Symptom {
  law: string;
  fault: Fault;
}

/** One cause. The first symptom is the one to show in full. */
export interface ReportedFinding {
  subject: SubjectRecord;
  rank: Rank;
  symptoms: [Symptom, ...Symptom[]];
}

export function rankOf({ example, trigger }: Fault): Rank {
  return example ? 'examples' : trigger && isExtreme(trigger) ? 'extreme' : 'ordinary';
}

/** A name for each fault, which stays the same from its announcement to the final report. */
export function faultIds(scenarios: ScenarioResult[]): Map<Fault, string> {
  const ids = new Map<Fault, string>();
  const counts = new Map<string, number>();
  for (const { file, line, name, faults } of scenarios)
    for (const fault of faults) {
      const key = `${file}:${line} ${name} ${faultKey(fault)}`;
      counts.set(key, (counts.get(key) ?? 0) + 1);
      ids.set(fault, `${key} ${counts.get(key)}`);
    }
  return ids;
}

export function findingsOf(scenarios: ScenarioResult[]): ReportedFinding[] {
  const order = (fault: Fault): number =>
    (fault.sameAs ? RANKS.length : 0) +
    RANKS.indexOf(rankOf(fault)) +
    Number(fault.law !== 'passthrough') / 2;
  const all = scenarios.flatMap(({ law, faults }) =>
    law ? faults.map((fault) => ({ subject: law.subject, law: law.law, fault })) : [],
  );
  const findings = new Map<Fault, ReportedFinding>();
  // Damage to a field explains what other laws see there, so it leads.
  for (const { subject, ...symptom } of all.toSorted((a, b) => order(a.fault) - order(b.fault))) {
    const known = [...findings.values()].find(
      (each) => each.subject === subject && haveOneCause(each.symptoms[0], symptom),
    );
    if (known) known.symptoms.push(symptom);
    else findings.set(symptom.fault, { subject, rank: rankOf(symptom.fault), symptoms: [symptom] });
  }
  return all
    .flatMap(({ fault }) => findings.get(fault) ?? [])
    .sort((left, right) => RANKS.indexOf(left.rank) - RANKS.indexOf(right.rank));
}

function haveOneCause({ law, fault: first }: Symptom, { fault: second }: Symptom): boolean {
  const stageOf = ({ facts }: Fault): string | undefined => facts.find(([label]) => label === 'stage')?.[1];
  if (second.sameAs) return second.sameAs === law && second.kind === first.kind;
  if (stageOf(first) !== stageOf(second)) return false;
  const [one, other] = [first.trigger, second.trigger];
  if (one && other) return one.is === other.is && one.at === other.at && isLocated(first, second);
  if (first.law === second.law) return false;
  if (first.kind === second.kind && first.summary === second.summary && !first.place && !second.place)
    return String(first.input) === String(second.input);
  return !one && !other && Boolean(first.place?.length) && String(first.place) === String(second.place);
}

/** The same kind of value in two made-up fields may well meet two faults, unless both are of one law. */
function isLocated(first: Fault, second: Fault): boolean {
  return first.trigger?.at !== undefined || first.law === second.law;
}

export function lawsOf({ symptoms }: ReportedFinding): string[] {
  return [...new Set(symptoms.map(({ law }) => law))];
}

/** What it takes to make every symptom go. */
export function remediesOf({ symptoms }: ReportedFinding): Remedy[] {
  const byPlace = new Map<string, Remedy>();
  for (const remedy of symptoms.flatMap(({ fault }) => fault.remedy ?? [])) {
    const earlier = byPlace.get(remedy.where)?.lines ?? [];
    byPlace.set(remedy.where, { ...remedy, lines: [...new Set([...earlier, ...remedy.lines])] });
  }
  return [...byPlace.values()];
}
