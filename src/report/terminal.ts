import { styleText } from 'node:util';
import { describeLocation, displayPath } from '../contract/files/setup-error.ts';
import { CLEAR_LINE } from '../contract/files/terminal-text.ts';
import type { Fault } from '../core/fault.ts';
import { counted } from '../core/finding.ts';
import { describeAccepted } from './accepted-text.ts';
import { describeFault } from './fault-text.ts';
import { describeFinding, foldFinding } from './finding-text.ts';
import { findingsOf, lawsOf, type ReportedFinding } from './findings.ts';
import { acceptedOf, coveragesOf, waiversOf } from './json.ts';
import { type LawResult, lawResults } from './law-results.ts';
import type { RunOutcome } from './outcome.ts';
import { bar } from './progress-bar.ts';
import type { SubjectRecord } from './record.ts';
import type { ScenarioResult } from './results.ts';
import { describeStrength, strengthsOf } from './strength.ts';
import { clip, indent, printable, printableLines } from './text.ts';

/** For each fault, the command that repeats it and the file that keeps it. */
export type Advice = ReadonlyMap<Fault, { repeat: string; keep?: string }>;

type Style = 'green' | 'red' | 'yellow' | 'dim' | 'bold';

const MOST_MISSED = 5;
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

/** Prints each result as it comes, under a line of progress, and the failures in full at the end. */
export class Terminal {
  private heading?: string;
  private flushing?: NodeJS.Timeout;
  private readonly started = performance.now();

  constructor(
    private readonly stream: NodeJS.WriteStream,
    private readonly foldsExtremes = false,
  ) {}

  scenario(result: ScenarioResult, done: number, total: number): void {
    this.printHeading(
      `${this.paint('bold', printable(result.feature))}  ${this.paint('dim', displayPath(result.file))}`,
    );
    const why = result.skipped ? this.paint('dim', `  (skipped: ${printable(result.skipped)})`) : '';
    this.print([`  ${this.mark(result.status)} ${printable(result.name)}${why}`]);
    this.progress(done, total);
  }

  law({ law, subject, status, cases, reason = '', faults, gaps }: LawResult): void {
    this.printHeading(this.paint('bold', titleOf(subject)));
    const sameAs = faults.every((fault) => fault.sameAs) ? faults[0]?.sameAs : undefined;
    const detail =
      status === 'held'
        ? [counted(cases, law === 'fits' ? 'edge' : 'message'), ...gaps].join('; ')
        : sameAs
          ? `the same fault as under ${sameAs}`
          : (reason.split('\n')[0] as string);
    const text = printable(clip(detail, 200));
    const isQuiet = status === 'held' || status === 'skipped';
    this.print([`  ${this.mark(status)} ${law.padEnd(19)} ${isQuiet ? this.paint('dim', text) : text}`]);
  }

  progress(done: number, total: number): void {
    if (!this.stream.isTTY || total === 0) return;
    this.stream.write(`${CLEAR_LINE}${this.paint('dim', `${bar(done / total)} ${done} of ${total}`)}`);
  }

  finish(scenarios: ScenarioResult[], outcome: RunOutcome, seed: number, advice: Advice): void {
    const findings = findingsOf(scenarios);
    const folded = findings.filter(({ rank }) => rank === 'extreme' && this.foldsExtremes);
    const blocks = [
      ...findings.filter((each) => !folded.includes(each)).map((each) => this.finding(each, advice)),
      this.extremes(folded),
      ...scenarios
        .filter(({ status, law }) => status === 'failed' && !law)
        .flatMap((scenario) => this.failures(scenario, advice)),
      ...coveragesOf(scenarios).map((coverage) =>
        describeCoverage(coverage).map((line) => this.paint('dim', line)),
      ),
      ...(outcome.verdict === 'pass' ? strengthsOf(scenarios).map(describeStrength) : []),
      waiversOf(scenarios).map(({ contract, name, reason }) =>
        printable(`Waived by ${contract}: ${name} (${reason})`),
      ),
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

  private finding(finding: ReportedFinding, advice: Advice): string[] {
    const lines = describeFinding(finding, adviceOn(finding.symptoms[0].fault, advice));
    return [this.failureTitle(lawsOf(finding).join(', '), finding.subject), ...indent(lines)];
  }

  private extremes(findings: ReportedFinding[]): string[] {
    return [...new Set(findings.map(({ subject }) => subject))].flatMap((subject) => [
      `${this.paint('bold', 'Only on extreme values')}, in ${titleOf(subject)}. --law NAME shows each in full.`,
      ...findings
        .filter((finding) => finding.subject === subject)
        .map((finding) => `  ${this.mark('failed')} ${lawsOf(finding).join(', ')}  ${foldFinding(finding)}`),
    ]);
  }

  private failures(scenario: ScenarioResult, advice: Advice): string[][] {
    const { name, failedStep, file, line, subject, faults, message = '' } = scenario;
    const step = failedStep ? `${failedStep.keyword} ${failedStep.text}` : 'After the last step';
    const where = printable(`${step}  ${describeLocation({ file, line: failedStep?.line ?? line })}`);
    const texts = faults.map((fault) => describeFault(fault, adviceOn(fault, advice)));
    return (texts.length > 0 ? texts : [printableLines(message)]).map((lines) => [
      this.failureTitle(name, subject),
      ...indent([this.paint('dim', where), '', ...lines]),
    ]);
  }

  private failureTitle(name: string, subject: SubjectRecord | undefined): string {
    return `${this.mark('failed')} ${this.paint('bold', printable(name))}  ${subject ? titleOf(subject) : ''}`;
  }

  private summary(scenarios: ScenarioResult[], { verdict }: RunOutcome, seed: number): string {
    const laws = lawResults(scenarios);
    const [noun, statuses] =
      laws.length > 0
        ? ['law', laws.map(({ status }) => status)]
        : ['scenario', scenarios.map(({ status }) => status)];
    const tally = Object.keys(MARKS).flatMap((status) => {
      const count = statuses.filter((each) => each === status).length;
      return count === 0 ? [] : [`${count} ${status === 'error' ? 'could not run' : status}`];
    });
    // The cases of `fits` are edges.
    const ofMessages = laws.filter(({ law }) => law !== 'fits');
    const counts = ofMessages.map(({ cases }) => cases).filter((cases) => cases > 0);
    // Laws that all judged the same number, as in a replay, judged the same messages.
    const cases =
      new Set(counts).size === 1 ? (counts[0] as number) : counts.reduce((sum, each) => sum + each, 0);
    const judged = ofMessages.length > 0 ? `, ${counted(cases, 'message')} judged` : '';
    const seconds = ((performance.now() - this.started) / 1000).toFixed(1);
    const word = {
      pass: this.paint('green', 'Pass.'),
      fail: this.paint('red', 'Fail.'),
      error: this.paint('yellow', 'No verdict.'),
    }[verdict];
    const accepted = acceptedOf(scenarios).filter(({ state }) => state === 'seen').length;
    const known = accepted > 0 ? `, ${counted(accepted, 'finding')} accepted` : '';
    return `${word} ${counted(statuses.length, noun)}${tally.length > 0 ? `: ${tally.join(', ')}` : ''}${known}${judged} (${seconds} s, seed ${seed})`;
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
  }
}

function adviceOn(fault: Fault, advice: Advice): [string, string][] {
  const { repeat = '', keep } = advice.get(fault) ?? {};
  const rows: [string, string][] = [['Repeat:', repeat]];
  return keep ? [...rows, ['Keep:', keep]] : rows;
}

/** Notes on the run say what a pass does not cover, so they cannot bear on a broken law. Each is given once. */
function notesThatBear(scenarios: ScenarioResult[]): string[] {
  const notes = new Set(
    scenarios.flatMap(({ law, notes }) => (law?.status === 'broken' ? (law.note ?? []) : notes)),
  );
  // One law's note may join several, of which another law has just one.
  return [...notes].filter((note) => ![...notes].some((other) => other !== note && other.includes(note)));
}

function titleOf({ name, how }: SubjectRecord): string {
  return printable(`${name} (${clip(how.replace(/\s+/g, ' '), 200)})`);
}

function describeCoverage({ contract, goals, missed }: ReturnType<typeof coveragesOf>[number]): string[] {
  const reached = goals
    .filter(({ total }) => total > 0)
    .map(({ name, reached, total }) => `${name} ${reached}/${total}`);
  const rest =
    missed.length > MOST_MISSED ? [`and ${missed.length - MOST_MISSED} more, which --json lists`] : [];
  const gaps =
    missed.length === 0 ? [] : ['Not reached:', ...indent([...missed.slice(0, MOST_MISSED), ...rest])];
  return [`Generated for ${contract}: ${reached.join(', ')}`, ...gaps].map((line) => printable(clip(line)));
}
