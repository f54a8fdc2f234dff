import { styleText } from 'node:util';
import { describeLocation, displayPath } from '../contract/files/setup-error.ts';
import { CLEAR_LINE } from '../contract/files/terminal-text.ts';
import type { Fault } from '../core/fault.ts';
import { describeAccepted } from './accepted-text.ts';
import { describeFault } from './fault-text.ts';
import { describeBriefly, describeFinding, foldFinding } from './finding-text.ts';
import { faultIds, findingsOf, lawsOf, type ReportedFinding } from './findings.ts';
import { notePrinted } from './heartbeat.ts';
import { acceptedOf, coveragesOf, waiversOf } from './json.ts';
import type { LawResult } from './law-results.ts';
import type { RunOutcome } from './outcome.ts';
import { bar } from './progress-bar.ts';
import type { SubjectRecord } from './record.ts';
import type { ScenarioResult } from './results.ts';
import {
  describeCoverage,
  describeLaw,
  describeSubject,
  describeTotals,
  describeWaiver,
  notesThatBear,
  VERDICT_WORDS,
} from './run-text.ts';
import { describeStrength, strengthsOf } from './strength.ts';
import { clip, indent, printable, printableLines } from './text.ts';

/** For each fault, the command that repeats it and the file that keeps it. */
export type Advice = ReadonlyMap<Fault, { repeat: string; keep?: string }>;

type Style = 'green' | 'red' | 'yellow' | 'dim' | 'bold';

const MARKS: Record<ScenarioResult['status'] | LawResult['status'], [string, Style]> = {
  passed: ['✓', 'green'],
  held: ['✓', 'green'],
  failed: ['✗', 'red'],
  broken: ['✗', 'red'],
  skipped: ['-', 'dim'],
  unknown: ['?', 'yellow'],
  error: ['!', 'yellow'],
};

const FLUSH_MS = 50;
/** Stands for the heading once a failure has come between, so that the next result gets its heading again. */
const AFTER_FAILURE = '';

/** One finding, or one fault of a scenario. */
interface Failure {
  id: string;
  title: string;
  /** What names the failure in a list. */
  brief: string[];
  full(): string[];
  /** A finding that is told in one line. */
  folded?: ReportedFinding;
}

/** Prints each result and each failure as it comes, under a line of progress. At the end it lists the failures. */
export class Terminal {
  private heading?: string;
  /** The lines that have been printed of each failure. */
  private readonly printed = new Map<string, string[]>();
  private flushing?: NodeJS.Timeout;
  private readonly started = performance.now();

  constructor(
    private readonly stream: NodeJS.WriteStream,
    private readonly foldsExtremes = false,
  ) {}

  scenario(result: ScenarioResult, done: number, total: number): void {
    this.printHeading(this.headingOf(result));
    const why = result.skipped ? this.paint('dim', `  (skipped: ${printable(result.skipped)})`) : '';
    this.print([`  ${this.mark(result.status)} ${printable(result.name)}${why}`]);
    this.progress(done, total);
  }

  law(result: LawResult): void {
    const { law, subject, status } = result;
    this.printHeading(this.paint('bold', describeSubject(subject)));
    const text = printable(clip(describeLaw(result), 200));
    const isQuiet = status === 'held' || status === 'skipped';
    this.print([`  ${this.mark(status)} ${law.padEnd(19)} ${isQuiet ? this.paint('dim', text) : text}`]);
  }

  /** A fault that is confirmed, and whose smallest input is yet to be found. */
  found(result: ScenarioResult, { summary, facts }: Fault): void {
    const where = result.law ? `under ${result.law.law}` : `in "${result.name}"`;
    const seen = facts.find(([label]) => label === 'seen')?.[1];
    this.printHeading(this.headingOf(result));
    this.print([printable(`  Found ${where}: ${clip(summary, 200)}${seen ? ` Seen ${seen}.` : ''}`)]);
    this.flush();
  }

  /** Prints in full each failure of these results that has not been printed yet. */
  newFailures(scenarios: ScenarioResult[], advice: Advice): void {
    for (const { id, title, full } of this.failuresOf(scenarios, advice)) {
      if (this.printed.has(id)) continue;
      const lines = full();
      this.printed.set(id, lines);
      this.print(['', title, ...indent(lines)]);
      this.heading = AFTER_FAILURE;
    }
    this.flush();
  }

  progress(done: number, total: number): void {
    if (!this.stream.isTTY || total === 0) return;
    this.stream.write(`${CLEAR_LINE}${this.paint('dim', `${bar(done / total)} ${done} of ${total}`)}`);
  }

  finish(scenarios: ScenarioResult[], outcome: RunOutcome, seed: number, advice: Advice): void {
    const failures = this.failuresOf(scenarios, advice);
    const blocks = [
      ...failures
        .filter(({ folded }) => !folded)
        .map((failure) => this.recap(failure, failures.length === 1 && this.heading === AFTER_FAILURE)),
      this.extremes(failures.flatMap(({ folded }) => folded ?? [])),
      ...coveragesOf(scenarios).map((coverage) =>
        describeCoverage(coverage).map((line) => this.paint('dim', line)),
      ),
      ...(outcome.verdict === 'pass' ? strengthsOf(scenarios).map(describeStrength) : []),
      waiversOf(scenarios).map((each) => printable(describeWaiver(each))),
      acceptedOf(scenarios).map((each) =>
        this.paint(each.state === 'unneeded' ? 'yellow' : 'dim', printable(describeAccepted(each))),
      ),
      ...notesThatBear(scenarios).map((note) => printableLines(`Note: ${note}`)),
      ...outcome.errors.map((error) =>
        printableLines(error).map((line, index) => (index === 0 ? `${this.mark('error')} ${line}` : line)),
      ),
      [this.summary(scenarios, outcome, seed)],
    ];
    this.print(blocks.filter((lines) => lines.length > 0).flatMap((lines) => ['', ...lines]));
    this.flush();
  }

  /** The most pressing first. */
  private failuresOf(scenarios: ScenarioResult[], advice: Advice): Failure[] {
    const ids = faultIds(scenarios);
    const ofLaws = findingsOf(scenarios).map((finding): Failure => {
      const [{ fault }] = finding.symptoms;
      const isFolded = finding.rank === 'extreme' && this.foldsExtremes;
      return {
        id: ids.get(fault) as string,
        title: this.failureTitle(lawsOf(finding).join(', '), finding.subject),
        brief: [printable(fault.summary)],
        full: () => (isFolded ? describeBriefly : describeFinding)(finding, adviceOn(fault, advice)),
        folded: isFolded ? finding : undefined,
      };
    });
    const failed = scenarios.filter(({ status, law }) => status === 'failed' && !law);
    return [...ofLaws, ...failed.flatMap((scenario) => this.failuresIn(scenario, ids, advice))];
  }

  /** Of a failure that has been printed in full, only what names it and what has been learnt since. */
  private recap({ id, title, brief, full }: Failure, isJustAbove: boolean): string[] {
    const earlier = this.printed.get(id);
    if (!earlier) return [title, ...indent(full())];
    const unpadded = (line: string): string => line.replace(/\s+/g, ' ').trim();
    const known = new Set([...earlier, ...brief].map(unpadded));
    const news = full().filter((line) => !known.has(unpadded(line)));
    return isJustAbove && news.length === 0 ? [] : [title, ...indent([...brief, ...news])];
  }

  private extremes(findings: ReportedFinding[]): string[] {
    return [...new Set(findings.map(({ subject }) => subject))].flatMap((subject) => [
      `${this.paint('bold', 'Only on extreme values')}, in ${describeSubject(subject)}. --law NAME shows each in full.`,
      ...findings
        .filter((finding) => finding.subject === subject)
        .map((finding) => `  ${this.mark('failed')} ${lawsOf(finding).join(', ')}  ${foldFinding(finding)}`),
    ]);
  }

  private failuresIn(scenario: ScenarioResult, ids: Map<Fault, string>, advice: Advice): Failure[] {
    const { name, failedStep, file, line, subject, faults, message = '' } = scenario;
    const step = failedStep ? `${failedStep.keyword} ${failedStep.text}` : 'After the last step';
    const where = printable(`${step}  ${describeLocation({ file, line: failedStep?.line ?? line })}`);
    const failure = (id: string, summary: string, text: () => string[]): Failure => ({
      id,
      title: this.failureTitle(name, subject),
      brief: [this.paint('dim', where), printable(summary)],
      full: () => [this.paint('dim', where), '', ...text()],
    });
    if (faults.length === 0)
      return [failure(`${file}:${line}`, message.split(/\r?\n/)[0] as string, () => printableLines(message))];
    return faults.map((fault) =>
      failure(ids.get(fault) as string, fault.summary, () => describeFault(fault, adviceOn(fault, advice))),
    );
  }

  private headingOf({ law, feature, file }: ScenarioResult): string {
    if (law) return this.paint('bold', describeSubject(law.subject));
    return `${this.paint('bold', printable(feature))}  ${this.paint('dim', displayPath(file))}`;
  }

  private failureTitle(name: string, subject: SubjectRecord | undefined): string {
    return `${this.mark('failed')} ${this.paint('bold', printable(name))}  ${subject ? describeSubject(subject) : ''}`;
  }

  private summary(scenarios: ScenarioResult[], { verdict }: RunOutcome, seed: number): string {
    const seconds = ((performance.now() - this.started) / 1000).toFixed(1);
    const style = ({ pass: 'green', fail: 'red', error: 'yellow' } as const)[verdict];
    return `${this.paint(style, `${VERDICT_WORDS[verdict]}.`)} ${describeTotals(scenarios)} (${seconds} s, seed ${seed})`;
  }

  private printHeading(heading: string): void {
    if (heading !== this.heading) this.print(this.heading === undefined ? [heading] : ['', heading]);
    this.heading = heading;
  }

  private mark(status: keyof typeof MARKS): string {
    const [symbol, style] = MARKS[status];
    return this.paint(style, symbol);
  }

  private paint(style: Style, text: string): string {
    return this.stream.isTTY && this.stream.hasColors() ? styleText(style, text) : text;
  }

  private flush(): void {
    clearTimeout(this.flushing);
    if (this.flushing) this.stream.uncork();
    this.flushing = undefined;
  }

  private print(lines: string[]): void {
    // Batch the writes: each write to a pipe wakes its reader, which would take a tenth of a quick suite's time.
    if (!this.stream.isTTY && !this.flushing) {
      this.stream.cork();
      this.flushing = setTimeout(() => this.flush(), FLUSH_MS);
    }
    this.stream.write(`${this.stream.isTTY ? CLEAR_LINE : ''}${lines.join('\n')}\n`);
    // Someone who watches a terminal does not see what goes to a file or a pipe.
    if (this.stream.isTTY || !process.stderr.isTTY) notePrinted();
  }
}

function adviceOn(fault: Fault, advice: Advice): [string, string][] {
  const { repeat = '', keep } = advice.get(fault) ?? {};
  const rows: [string, string][] = [['Repeat:', repeat]];
  return keep ? [...rows, ['Keep:', keep]] : rows;
}
