import { shellWords } from '../contract/stage.ts';
import type { Fault } from '../core/fault.ts';
import { counted } from '../core/finding.ts';
import type { LawStatus, Verdict } from '../core/verdict.ts';
import { reasonOf, skipped, statusOf } from '../core/verdict.ts';
import type { Announcement } from '../engine/announcements.ts';
import { baselineOf } from '../engine/baseline/baseline.ts';
import { exampleIn } from '../engine/baseline/example.ts';
import type { Law, Part } from '../engine/law.ts';
import type { Session } from '../engine/session.ts';
import { withoutSecrets } from '../io/transports/secrets.ts';
import { describeFaults } from '../report/fault-text.ts';
import { earlyFaultToReport, faultsToReport } from '../report/gherkin/kept-scenario.ts';
import { lawFeature } from '../report/gherkin/law-feature.ts';
import { hideInRecord, hideInText } from '../report/hide-secrets.ts';
import type { LawResult, ReportedLaw } from '../report/law-results.ts';
import type { SubjectRecord } from '../report/record.ts';
import { subjectRecord } from '../report/record.ts';
import { remedyFor } from '../report/remedy.ts';
import type { ScenarioResult, Status } from '../report/results.ts';
import type { ReportedJudgement } from './accepted-findings.ts';
import type { LawRun } from './run-laws.ts';
import type { Target } from './targets.ts';

const STATUSES: Record<LawStatus, Status> = {
  held: 'passed',
  broken: 'failed',
  unknown: 'error',
  skipped: 'skipped',
};

export interface LawReporter {
  judged(judgement: ReportedJudgement, session: Session): Promise<ReportedLaw>;
  /** The part of the law as it would be reported if the run ended now, and the fault. */
  announced(announcement: Announcement, session: Session): [ScenarioResult, Fault];
}

/** Turns what the engine finds in one subject into what the reports show, with secrets hidden. */
export function lawReporter(
  target: Target,
  { sends, passes, check, repeat }: Pick<LawRun, 'sends' | 'passes' | 'check' | 'repeat'>,
  optionsFor: (seed: number) => string[],
): LawReporter {
  const { subject, given, word } = target;
  const { contract } = subject;
  const isReplay = passes !== undefined;
  const record = hideInRecord({ subject: subjectRecord(subject) }, contract).subject as SubjectRecord;
  const redacted = (text: string | undefined): string | undefined => text && hideInText(text, contract);
  const withRemedy = (fault: Fault, law: Law, part: Part): Fault =>
    check ? { ...fault, remedy: remedyFor(fault, law, part, subject) } : fault;
  let lastReportAt = performance.now();

  const lawResult = (law: Law, verdict: Verdict, seed: number): LawResult => ({
    law: law.name,
    feature: lawFeature(law, { name: subject.name, given, sends }),
    subject: record,
    target: word,
    status: statusOf(verdict),
    cases: verdict.cases,
    note: redacted(verdict.note),
    faults: [],
    gaps: [],
    repeat: withoutSecrets(shellWords(repeat(target, law.name, optionsFor(seed)))),
  });

  const scenarioOf = (law: LawResult, part: Part): ScenarioResult => ({
    law,
    feature: `${law.law} (${subject.name})`,
    name: part.title,
    distinctName: part.title,
    file: `${subject.name}/${law.law}.feature`,
    line: 1,
    tags: [],
    steps: [{ keyword: 'Then', text: part.sentence, argument: [], line: 1 }],
    subject: record,
    status: 'failed',
    seconds: 0,
    faults: [],
    notes: [],
  });

  const announced: LawReporter['announced'] = ({ law, part, fault: found }, { runner: { seed } }) => {
    const source = { subject, seed, given, then: part.sentence, isReplay };
    const fault = earlyFaultToReport(withRemedy(found, law, part), source);
    const result = lawResult({ ...law, parts: [part] }, { cases: 0, faults: [fault] }, seed);
    return [scenarioOf({ ...result, reason: fault.summary }, part), fault];
  };

  const judged: LawReporter['judged'] = async (
    { law, verdict, parts, accepted = [], session: judgedIn },
    { runner: { seed } },
  ) => {
    const seconds = (performance.now() - lastReportAt) / 1000 / parts.length;
    lastReportAt = performance.now();
    const [{ tally } = {}] = parts;
    // Another part of the traffic may show what this one does not.
    const excused = (given: Verdict): Verdict =>
      tally?.lack && statusOf(given) === 'unknown'
        ? skipped(`this part of the traffic shows nothing: ${tally.lack.split('\n')[0]}`)
        : given;
    const result = {
      ...lawResult(law, excused(verdict), seed),
      tally: tally && { ...tally, lack: redacted(tally.lack) },
    };
    const seen = accepted.filter(({ state }) => state === 'seen');
    if (seen.length > 0) result.gaps.push(`${counted(seen.length, 'finding')} accepted`);
    const scenarios: ScenarioResult[] = [];
    for (const { part, verdict: ofPart, notes = [], coverage, traffic, isError } of parts) {
      const verdict = excused(ofPart);
      const status = statusOf(verdict);
      const found = verdict.faults.map((fault) => withRemedy(fault, law, part));
      const faults = faultsToReport(found, { subject, seed, given, then: part.sentence, isReplay });
      const reason = faults[0]?.summary ?? redacted(reasonOf(verdict));
      const showsExample = law.name === 'passthrough' && status === 'held' && traffic && !isReplay;
      const example = showsExample
        ? exampleIn((await baselineOf(judgedIn, traffic.valid)).history, contract)
        : undefined;
      scenarios.push({
        ...scenarioOf(result, part),
        run: { seed, words: optionsFor(seed) },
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
  return { judged, announced };
}
