// Cucumber's messages cannot hold all that is known of a law, so a shard's summary carries the results themselves.

import { joinReplays } from '../join-replays.ts';
import type { LawResult, ReportedLaw } from '../law-results.ts';
import type { SubjectRecord } from '../record.ts';
import type { ScenarioResult } from '../results.ts';
import type { ShardFile } from './shards.ts';

/** A law and its parts as JSON, in which each fault stands once. */
export type StoredLaw = [law: Omit<LawResult, 'faults'>, parts: Omit<ScenarioResult, 'law'>[]];

export function storedLaws(scenarios: ScenarioResult[]): StoredLaw[] {
  const laws = new Set(scenarios.flatMap(({ law }) => law ?? []));
  return [...laws].map((result) => {
    const { faults: _, ...law } = result;
    return [law, scenarios.filter((each) => each.law === result).map(({ law: _, ...part }) => part)];
  });
}

/** The laws of all shards, as a run with no shards gives them. */
export function mergeLaws(shards: [ShardFile, ...ShardFile[]]): ReportedLaw[] {
  const { command, selection } = shards[0].scope;
  const subjects = new Map<string, SubjectRecord>();
  const restore = ([stored, parts]: StoredLaw): ReportedLaw => {
    // Reports tell subjects apart by identity.
    const subject = subjects.get(stored.target) ?? stored.subject;
    subjects.set(stored.target, subject);
    const law = { ...stored, subject, faults: parts.flatMap(({ faults }) => faults) };
    return [law, parts.map((part) => ({ ...part, law, subject }))];
  };
  const ofShards = shards
    .toSorted((left, right) => left.scope.shard.index - right.scope.shard.index)
    .map(({ laws = [] }) => laws.map(restore));
  if (command === 'replay') return joinReplays(ofShards.flat());
  return selection.flatMap((id): ReportedLaw[] => {
    // A shard also reports another's law, where that law's fault got in the way of its own.
    const reports = ofShards.flat().filter(([law]) => lawId(law) === id);
    const chosen = reports.find(([{ status }]) => status === 'broken') ?? reports[0];
    return chosen ? [chosen] : [];
  });
}

export function lawId({ target, law }: Pick<LawResult, 'target' | 'law'>): string {
  return `${law} of ${target}`;
}
