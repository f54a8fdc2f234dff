import { randomUUID } from 'node:crypto';
import { appendFileSync } from 'node:fs';
import { relative, resolve } from 'node:path';
import { counted } from '../checks/finding.ts';
import { describeFault } from './fault-text.ts';
import { waiversOf } from './json.ts';
import { lawOf, lawResults } from './law-results.ts';
import type { RunOutcome } from './outcome.ts';
import type { ScenarioResult } from './results.ts';
import type { Advice } from './terminal.ts';
import { escapeMarkup, printableLines } from './text.ts';

/** GitHub refuses a job summary above 1 MB. */
const MOST_DETAILED = 40;

interface Problem {
  title: string;
  file?: string;
  line?: number;
  lines: string[];
}

export function isOnGitHub(): boolean {
  return process.env.GITHUB_ACTIONS === 'true';
}

/** The runner obeys any line that starts with "::", and our report quotes stages' logs. Gives the way to resume. */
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
    ...scenarios
      .filter(({ status }) => status === 'failed')
      .flatMap((scenario) => problemsOf(scenario, advice)),
    ...outcome.errors.map((error): Problem => {
      const [, file, line] = /^(\S.*?\.\w+)(?::(\d+))?: /.exec(error) ?? [];
      return {
        title: 'No verdict',
        file,
        line: line ? Number(line) : undefined,
        lines: printableLines(error),
      };
    }),
  ];
  for (const problem of problems) stream.write(`${annotation(problem)}\n`);
  const summaryFile = process.env.GITHUB_STEP_SUMMARY;
  if (summaryFile) appendFileSync(summaryFile, summary(scenarios, outcome, problems));
}

function problemsOf(
  { name, tags, subject, file, line, failedStep, faults, message = '' }: ScenarioResult,
  advice: Advice,
): Problem[] {
  const law = lawOf(tags);
  // A law's own feature is not in the user's repository, but the contract is.
  const where = law ? { file: subject?.contractFile } : { file, line: failedStep?.line ?? line };
  const title = `${law ?? name}${subject ? ` (${subject.name})` : ''}`;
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
  return `::error ${written.join(',')}::${encode(lines.join('\n'), /[%\r\n]/g)}`;
}

/** In HTML throughout, so that one escaping keeps users' text from being taken for Markdown. */
function summary(scenarios: ScenarioResult[], { verdict }: RunOutcome, problems: Problem[]): string {
  const laws = lawResults(scenarios);
  const results = [
    ...laws.map(({ subject, status }) => ({ group: subject?.name ?? '', status })),
    ...scenarios
      .filter(({ tags }) => !lawOf(tags))
      .map(({ feature, status }) => ({ group: feature, status })),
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
  const details = problems
    .slice(0, MOST_DETAILED)
    .map(
      ({ title, lines }) =>
        `<details><summary>${escapeMarkup(title)}</summary><pre>${lines.map(escapeMarkup).join('&#10;')}</pre></details>`,
    );
  if (problems.length > MOST_DETAILED)
    details.push(`<p>The log has ${counted(problems.length - MOST_DETAILED, 'more failure')}.</p>`);
  const heading = { pass: '✅ pass', fail: '❌ fail', error: '⚠️ no verdict' }[verdict];
  return `<h3>stagecheck: ${heading}</h3>\n<table>${rows.join('')}</table>\n${[...waivers, ...details].join('\n')}\n\n`;
}
