// Several replays through one stage, of different files or by different shards, as the result of one.

import type { Fault } from '../core/fault.ts';
import { faultKey, times } from '../core/finding.ts';
import { isUntilFixed } from '../core/verdict.ts';
import { whyTooFewValid } from '../engine/baseline/vacuity.ts';
import { describeFaults } from './fault-text.ts';
import type { LawResult, ReportedLaw } from './law-results.ts';
import type { ScenarioResult } from './results.ts';

/** One result for each law, from replays that are not all there is to the traffic. */
export function joinSomeReplays(results: ReportedLaw[]): ReportedLaw[] {
  const names = new Set(results.map(([{ law }]) => law));
  return [...names].map((name) => joinLaw(results.filter(([{ law }]) => law === name)));
}

/** One result for each law, from the replays of all the traffic. */
export function joinReplays(results: ReportedLaw[]): ReportedLaw[] {
  const joined = joinSomeReplays(results);
  const isExplained = joined.some(
    ([{ law, status }]) => status === 'broken' && (law === 'no-loss' || law === 'conforms'),
  );
  return isExplained ? joined : joined.map(withEvidenceRequired);
}

function joinLaw(all: ReportedLaw[]): ReportedLaw {
  const laws = all.map(([law]) => law);
  const [law, [part]] = all.reduce((best, each) => (weightOf(each[0]) > weightOf(best[0]) ? each : best));
  const parts = all.flatMap(([, each]) => each);
  const sum = (count: (law: LawResult) => number | undefined): number =>
    laws.reduce((total, each) => total + (count(each) ?? 0), 0);
  const faults = joinFaults(laws.flatMap((each) => each.faults));
  const result: LawResult = {
    ...law,
    // The rules judge only some of the messages. The other laws judge them all, even in a part that shows nothing.
    cases: law.cases && sum(({ cases, tally }) => (law.law === 'rules' ? cases : tally?.judged)),
    faults,
    reason: faults[0]?.summary ?? law.reason,
    tally: law.tally && {
      ...law.tally,
      judged: sum(({ tally }) => tally?.judged),
      refused: sum(({ tally }) => tally?.refused),
    },
  };
  const scenario: ScenarioResult = {
    ...(part as ScenarioResult),
    law: result,
    faults,
    message: faults.length > 0 ? describeFaults(faults) : part?.message,
    seconds: parts.reduce((total, { seconds }) => total + seconds, 0),
    notes: [...new Set(parts.flatMap(({ notes }) => notes))],
  };
  return [result, [scenario]];
}

/** The result that weighs most is that of the whole. */
function weightOf({ status, reason = '', tally }: LawResult): number {
  if (status !== 'skipped') return { broken: 6, unknown: 5, held: 3 }[status];
  // A replay that judged something says best why that was not enough.
  return isUntilFixed(reason) ? 4 : tally?.lack ? 1 + Math.sign(tally.judged) : 0;
}

/** A part of the traffic may show nothing of a law. The whole must. */
function withEvidenceRequired([law, parts]: ReportedLaw): ReportedLaw {
  const { status, tally } = law;
  if (!tally || status === 'broken' || status === 'unknown') return [law, parts];
  const reason = whyTooFewValid(tally.judged, tally.refused) ?? tally.lack;
  if (!reason) return [law, parts];
  const unknown: LawResult = { ...law, status: 'unknown', cases: 0, reason };
  const changes = {
    law: unknown,
    status: 'error',
    isUnknown: true,
    skipped: undefined,
    message: reason,
  } as const;
  return [unknown, parts.map((part) => ({ ...part, ...changes }))];
}

/** One fault of each kind: the earliest in the traffic, with the count of all. */
function joinFaults(faults: Fault[]): Fault[] {
  const originOf = ({ facts }: Fault): string =>
    facts.find(([label]) => label === 'seen')?.[1].match(/, as at .*/s)?.[0] ?? '';
  return [...new Set(faults.map(faultKey))].map((key) => {
    const alike = faults.filter((fault) => faultKey(fault) === key);
    const [first] = alike.toSorted((a, b) =>
      originOf(a).localeCompare(originOf(b), 'en', { numeric: true }),
    ) as [Fault];
    if (first.count === undefined) return first;
    const count = alike.reduce((total, each) => total + (each.count ?? 0), 0);
    const facts = first.facts.map((fact): typeof fact =>
      fact[0] === 'seen' ? ['seen', times(count) + originOf(first)] : fact,
    );
    return { ...first, count, facts };
  });
}
