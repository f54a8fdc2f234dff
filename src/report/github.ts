import { randomUUID } from 'node:crypto';
import { appendFileSync, statSync } from 'node:fs';
import { relative, resolve } from 'node:path';
import { counted } from '../core/finding.ts';
import { describeAccepted } from './accepted-text.ts';
import { describeFault } from './fault-text.ts';
import { describeFinding } from './finding-text.ts';
import { findingsOf, lawsOf, type ReportedFinding } from './findings.ts';
import { acceptedOf, waiversOf } from './json.ts';
import { lawResults } from './law-results.ts';
import { NO_VERDICT, type RunOutcome } from './outcome.ts';
import type { ScenarioResult } from './results.ts';
import type { Advice } from './terminal.ts';
import { clip, escapeMarkup, printableLines } from './text.ts';

/** GitHub's limits for one step. It drops further annotations in silence, and refuses a larger summary as a whole. */
const MOST_ANNOTATIONS = 10;
const MOST_SUMMARY_BYTES = 2 ** 20;
const LONGEST_PROBLEM = 4000;
const SEE_LOG = '<p>The log has the rest.</p>\n';

interface Problem {
  title: string;
  file?: string;
  line?: number;
  lines: string[];
}

export function isOnGitHub(): boolean {
  return process.env.GITHUB_ACTIONS === 'true';
}

/**
 * GitHub runs any line that starts with "::" as a command, and reports quote stages' logs. Returns a function that
 * turns commands back on.
 */
export function suspendCommands(stream: NodeJS.WritableStream): () => void {
  const token = randomUUID();
  stream.write(`::stop-commands::${token}\n`);
  return () => stream.write(`::${token}::\n`);
}

/** Marks each failure on its line in the pull request, and adds the run to the job's summary page. */
export function reportToGitHub(
  stream: NodeJS.WritableStream,
  scenarios: ScenarioResult[],
  outcome: RunOutcome,
  advice: Advice,
): void {
  const problems = [
    ...findingsOf(scenarios).map((finding) => problemOfFinding(finding, advice)),
    ...scenarios
      .filter(({ status, law }) => status === 'failed' && !law)
      .flatMap((scenario) => problemsOf(scenario, advice)),
    ...outcome.errors.map((error): Problem => {
      const [, file, line] = /^(\S.*?\.\w+)(?::(\d+))?: /.exec(error) ?? [];
      return {
        title: NO_VERDICT,
        file,
        line: line ? Number(line) : undefined,
        lines: printableLines(error),
      };
    }),
  ];
  for (const problem of withinAnnotationLimit(problems)) stream.write(`${annotation(problem)}\n`);
  const summaryFile = process.env.GITHUB_STEP_SUMMARY;
  if (summaryFile) appendSummary(summaryFile, summary(scenarios, outcome, problems));
}

function withinAnnotationLimit(problems: Problem[]): Problem[] {
  if (problems.length <= MOST_ANNOTATIONS) return problems;
  const rest = problems.slice(MOST_ANNOTATIONS - 1);
  const last = { title: counted(rest.length, 'more failure'), lines: rest.map(({ title }) => title) };
  return [...problems.slice(0, MOST_ANNOTATIONS - 1), last];
}

/** Takes at most half of the room that is left, since later commands of the step add to the same file. */
function appendSummary(file: string, blocks: string[]): void {
  try {
    let room = (MOST_SUMMARY_BYTES - (statSync(file, { throwIfNoEntry: false })?.size ?? 0)) / 2;
    const kept = blocks.filter((block) => {
      const size = Buffer.byteLength(block) + 1;
      if (size > room) return false;
      room -= size;
      return true;
    });
    appendFileSync(file, `${kept.join('\n')}\n${kept.length < blocks.length ? SEE_LOG : ''}\n`);
  } catch (error) {
    console.error(`Could not write the job summary: ${(error as Error).message}`);
  }
}

function problemOfFinding(finding: ReportedFinding, advice: Advice): Problem {
  const { subject, symptoms } = finding;
  return {
    title: `${lawsOf(finding).join(', ')} (${subject.name})`,
    // A law's own feature is not in the user's repository, but the contract is.
    file: subject.contractFile,
    lines: describeFinding(finding, [['Repeat:', advice.get(symptoms[0].fault)?.repeat ?? '']]),
  };
}

function problemsOf(
  { name, subject, file, line, failedStep, faults, message = '' }: ScenarioResult,
  advice: Advice,
): Problem[] {
  const where = { file, line: failedStep?.line ?? line };
  const title = `${name}${subject ? ` (${subject.name})` : ''}`;
  const texts = faults.map((fault) => describeFault(fault, [['Repeat:', advice.get(fault)?.repeat ?? '']]));
  return (texts.length > 0 ? texts : [printableLines(message)]).map((lines) => ({ title, ...where, lines }));
}

function annotation({ title, file, line, lines }: Problem): string {
  const encode = (text: string, special: RegExp): string => text.replace(special, encodeURIComponent);
  const properties = {
    file: file && relative(process.env.GITHUB_WORKSPACE ?? '.', resolve(file)),
    line,
    title,
  };
  const written = Object.entries(properties).flatMap(([key, value]) =>
    value ? [`${key}=${encode(String(value), /[%\r\n:,]/g)}`] : [],
  );
  return `::error ${written.join(',')}::${encode(clip(lines.join('\n'), LONGEST_PROBLEM), /[%\r\n]/g)}`;
}

/** In HTML throughout, so that one escaping keeps users' text from being taken for Markdown. */
function summary(scenarios: ScenarioResult[], { verdict }: RunOutcome, problems: Problem[]): string[] {
  const laws = lawResults(scenarios);
  const results = [
    ...laws.map(({ subject, status }) => ({ group: subject?.name ?? '', status })),
    ...scenarios.filter(({ law }) => !law).map(({ feature, status }) => ({ group: feature, status })),
  ];
  const rows = [...new Set(results.map(({ group }) => group))].map((group) => {
    const statuses = results.filter((result) => result.group === group).map(({ status }) => status);
    const counts = [...new Set(statuses)].map(
      (status) => `${statuses.filter((each) => each === status).length} ${status}`,
    );
    return `<tr><td>${escapeMarkup(group)}</td><td>${counts.join(', ')}</td></tr>`;
  });
  const waivers = waiversOf(scenarios).map(
    ({ contract, name, reason }) => `<p>Waived by ${escapeMarkup(`${contract}: ${name} (${reason})`)}</p>`,
  );
  const accepted = acceptedOf(scenarios).map((each) => `<p>${escapeMarkup(describeAccepted(each))}</p>`);
  const details = problems.map(({ title, lines }) => {
    const text = clip(lines.join('\n'), LONGEST_PROBLEM).split('\n').map(escapeMarkup).join('&#10;');
    return `<details><summary>${escapeMarkup(title)}</summary><pre>${text}</pre></details>`;
  });
  const heading = { pass: '✅ pass', fail: '❌ fail', error: '⚠️ no verdict' }[verdict];
  return [
    `<h3>stagecheck: ${heading}</h3>`,
    `<table>${rows.join('')}</table>`,
    ...waivers,
    ...accepted,
    ...details,
  ];
}
