import type { Fault } from '../core/fault.ts';
import type { LawStatus } from '../core/verdict.ts';
import type { Tally } from '../engine/judge-law.ts';
import type { SubjectRecord } from './record.ts';
import type { ScenarioResult } from './results.ts';

/** What one law came to on one stage or pipeline. Each of its parts is also reported as a scenario. */
export interface LawResult {
  law: string;
  /** The law as Gherkin, with this subject in it. */
  feature: string;
  subject: SubjectRecord;
  /** The word that names the subject on a command line. */
  target: string;
  status: LawStatus;
  cases: number;
  /** Why it did not hold. Further lines say what would help. */
  reason?: string;
  /** What the law itself adds to its verdict, as opposed to the notes on the run. */
  note?: string;
  faults: Fault[];
  /** The parts of the law that were not judged, where others were. */
  gaps: string[];
  /** The command that repeats it. */
  repeat: string;
  tally?: Tally;
}

export type ReportedLaw = [law: LawResult, parts: ScenarioResult[]];

export function lawResults(scenarios: ScenarioResult[]): LawResult[] {
  return [...new Set(scenarios.flatMap(({ law }) => law ?? []))];
}
