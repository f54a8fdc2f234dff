import { counted } from '../core/finding.ts';
import type { LawStatus } from '../core/verdict.ts';
import { reasonOf, statusOf } from '../core/verdict.ts';
import { baselineOf } from '../engine/baseline/baseline.ts';
import { exampleIn } from '../engine/baseline/example.ts';
import type { Session } from '../engine/session.ts';
import { describeFaults } from '../report/fault-text.ts';
import { faultsToReport } from '../report/gherkin/kept-scenario.ts';
import { lawFeature } from '../report/gherkin/law-feature.ts';
import { hideInRecord, hideInText } from '../report/hide-secrets.ts';
import type { LawResult } from '../report/law-results.ts';
import type { SubjectRecord } from '../report/record.ts';
import { subjectRecord } from '../report/record.ts';
import { remedyFor } from '../report/remedy.ts';
import type { ScenarioResult, Status } from '../report/results.ts';
import type { ReportedJudgement } from './accepted-findings.ts';
import type { LawRun } from './run-laws.ts';

const STATUSES: Record<LawStatus, Status> = {
  held: 'passed',
  broken: 'failed',
  unknown: 'error',
  skipped: 'skipped',
};

/** Turns the engine's judgements of one subject into what the reports show, with secrets hidden. */
export function lawReporter(
  session: Session,
  given: string[][],
  { seed, sends, isReplay, check }: Pick<LawRun, 'seed' | 'sends' | 'isReplay' | 'check'>,
): (judgement: ReportedJudgement) => Promise<[LawResult, ScenarioResult[]]> {
  const { contract, subject } = session;
  const record = hideInRecord({ subject: subjectRecord(subject) }, contract).subject as SubjectRecord;
  const redacted = (text: string | undefined): string | undefined => text && hideInText(text, contract);
  let lastReportAt = performance.now();

  return async ({ law, verdict, parts, accepted = [], session: judgedIn }) => {
    const seconds = (performance.now() - lastReportAt) / 1000 / parts.length;
    lastReportAt = performance.now();
    const result: LawResult = {
      law: law.name,
      feature: lawFeature(law, { name: subject.name, given, sends }),
      subject: record,
      status: statusOf(verdict),
      cases: verdict.cases,
      note: redacted(verdict.note),
      faults: [],
      gaps: [],
    };
    const seen = accepted.filter(({ state }) => state === 'seen');
    if (seen.length > 0) result.gaps.push(`${counted(seen.length, 'finding')} accepted`);
    const scenarios: ScenarioResult[] = [];
    for (const { part, verdict, notes = [], coverage, traffic, isError } of parts) {
      const status = statusOf(verdict);
      const found = verdict.faults.map((fault) =>
        check ? { ...fault, remedy: remedyFor(fault, law, part, subject) } : fault,
      );
      const faults = faultsToReport(found, { subject, seed, given, then: part.sentence, isReplay });
      const reason = faults[0]?.summary ?? redacted(reasonOf(verdict));
      const showsExample = law.name === 'passthrough' && status === 'held' && traffic && !isReplay;
      const example = showsExample
        ? exampleIn((await baselineOf(judgedIn, traffic.valid)).history, contract)
        : undefined;
      scenarios.push({
        law: result,
        feature: `${law.name} (${subject.name})`,
        name: part.title,
        distinctName: part.title,
        file: `${subject.name}/${law.name}.feature`,
        line: 1,
        tags: [],
        steps: [{ keyword: 'Then', text: part.sentence, argument: [], line: 1 }],
        subject: record,
        status: STATUSES[status],
        isUnknown: (status === 'unknown' && !isError) || undefined,
        skipped: status === 'skipped' ? reason : undefined,
        message: status === 'broken' ? describeFaults(faults) : status === 'unknown' ? reason : undefined,
        seconds,
        faults,
        coverage,
        accepted: scenarios.length === 0 ? accepted : undefined,
        notes: [verdict.note ?? [], notes].flat().map((note) => hideInText(note, contract)),
        example: hideInRecord({ example }, contract).example,
      });
      result.faults.push(...faults);
      if (status === result.status) result.reason ??= reason;
      else if (status === 'skipped' && result.status !== 'unknown')
        result.gaps.push(`${part.title}: ${reason}`);
    }
    return [result, scenarios];
  };
}
