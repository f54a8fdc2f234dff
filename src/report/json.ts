import type { Revision } from '../contract/git/other-repository.ts';
import type { Fault, Remedy } from '../core/fault.ts';
import { allSent } from '../core/fault.ts';
import type { Coverage } from '../generate/corpus/coverage.ts';
import type { AcceptedRecord } from './accepted-text.ts';
import { findingsOf, lawsOf, type Rank, remediesOf } from './findings.ts';
import type { LawResult } from './law-results.ts';
import { lawResults } from './law-results.ts';
import type { RunOutcome } from './outcome.ts';
import type { ScenarioResult } from './results.ts';
import { type StrengthReport, strengthsOf } from './strength.ts';
import type { Advice } from './terminal.ts';
import { lineText } from './text.ts';

export interface Counterexample
  extends Pick<
    Fault,
    | 'law'
    | 'summary'
    | 'facts'
    | 'cause'
    | 'log'
    | 'extent'
    | 'count'
    | 'sameAs'
    | 'example'
    | 'trigger'
    | 'remedy'
  > {
  input: string[];
  /** Where named inputs were sent to: for each line of `input`, the name of its input, or "input" for the main one. */
  sentTo?: string[];
  output: string[];
  pointer?: string;
  repeat?: string;
  keep?: string;
}

/** The document that `--json` prints. `docs/reference/reports.md` describes it. */
export interface JsonReport {
  verdict: RunOutcome['verdict'];
  seed?: number;
  laws: (Pick<LawResult, 'law' | 'status' | 'cases' | 'reason'> & {
    stage: string;
    gaps?: string[];
    counterexamples: Counterexample[];
  })[];
  /** The laws' counterexamples, one for each cause, the most pressing first. */
  findings?: (Counterexample & { stage: string; laws: string[]; rank: Rank; remedies: Remedy[] })[];
  accepted?: AcceptedRecord[];
  scenarios?: object[];
  coverage?: ReturnType<typeof coveragesOf>;
  strength?: StrengthReport[];
  waivers?: ReturnType<typeof waiversOf>;
  /** The commit that each revision of another repository stood for. */
  revisions?: Revision[];
  notes?: string[];
  errors: string[];
}

export function jsonReport(
  scenarios: ScenarioResult[],
  { verdict, errors }: RunOutcome,
  seed: number,
  advice: Advice,
): JsonReport {
  const counterexample = (fault: Fault): Counterexample => ({
    input: allSent((fault.wire ?? fault).input, fault).map(({ line }) => lineText(line)),
    sentTo: fault.supplied && allSent(fault.input, fault).map(({ input = 'input' }) => input),
    output: (fault.wire ?? fault).output.map(lineText),
    law: fault.law,
    summary: fault.summary,
    pointer: fault.facts.find(([label]) => label === 'at')?.[1].replace(/^\(.*/, ''),
    facts: fault.facts,
    cause: fault.cause,
    log: fault.log,
    extent: fault.extent,
    count: fault.count,
    sameAs: fault.sameAs,
    example: fault.example,
    trigger: fault.trigger,
    remedy: fault.remedy,
    ...advice.get(fault),
  });
  const laws = lawResults(scenarios).map(({ law, subject, status, cases, reason, faults, gaps }) => ({
    law,
    stage: subject.name,
    status,
    cases,
    reason: reason?.split('\n')[0],
    gaps: gaps.length > 0 ? gaps : undefined,
    counterexamples: faults.map(counterexample),
  }));
  const features = scenarios
    .filter(({ law }) => !law)
    .map(({ feature, name, file, line, subject, status, skipped, faults, message }) => ({
      feature,
      name,
      file,
      line,
      stage: subject?.name,
      status,
      reason: skipped ?? faults[0]?.summary ?? message,
      counterexamples: faults.map(counterexample),
    }));
  return {
    verdict,
    seed,
    laws,
    findings: findingsOf(scenarios).map((finding) => ({
      stage: finding.subject.name,
      laws: lawsOf(finding),
      rank: finding.rank,
      ...counterexample(finding.symptoms[0].fault),
      remedy: undefined,
      remedies: remediesOf(finding),
    })),
    accepted: acceptedOf(scenarios),
    scenarios: features,
    coverage: coveragesOf(scenarios),
    strength: strengthsOf(scenarios),
    waivers: waiversOf(scenarios),
    revisions: revisionsOf(scenarios),
    notes: [...new Set(scenarios.flatMap(({ notes }) => notes))],
    errors,
  };
}

export function revisionsOf(scenarios: ScenarioResult[]): Revision[] | undefined {
  const all = scenarios.flatMap(({ subject }) => subject?.revisions ?? []);
  return all.length > 0 ? [...new Map(all.map((each) => [JSON.stringify(each), each])).values()] : undefined;
}

export function acceptedOf(scenarios: ScenarioResult[]): AcceptedRecord[] {
  return scenarios.flatMap(({ accepted = [] }) => accepted);
}

export function waiversOf(scenarios: ScenarioResult[]): { contract: string; name: string; reason: string }[] {
  const subjects = new Map(
    scenarios.flatMap(({ subject }) => (subject ? [[subject.contractFile, subject] as const] : [])),
  );
  return [...subjects.values()].flatMap(({ contract, waivers }) =>
    waivers.map((waiver) => ({ contract, ...waiver })),
  );
}

/** What the generated messages reached of each contract's input schema. */
export function coveragesOf(scenarios: ScenarioResult[]): (Coverage & { contract: string })[] {
  const entries = scenarios.flatMap(({ subject, coverage }) =>
    subject && coverage ? [[subject.contractFile, { contract: subject.contract, ...coverage }] as const] : [],
  );
  return [...new Map(entries).values()];
}
