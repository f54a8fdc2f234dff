import type { ISupportCodeLibrary } from '@cucumber/cucumber/api';
import type { Envelope } from '@cucumber/messages';
import type { RunScope } from '../report/cucumber/run-summary.ts';
import { isOnGitHub, reportToGitHub, suspendCommands } from '../report/github.ts';
import { jsonReport } from '../report/json.ts';
import type { LawResult } from '../report/law-results.ts';
import { EXIT_CODES, outcomeOf, type RunOutcome } from '../report/outcome.ts';
import { Results, type ScenarioResult } from '../report/results.ts';
import { Terminal } from '../report/terminal.ts';
import { printableLines } from '../report/text.ts';
import { saveResults } from '../tools/specs/results/saved-results.ts';
import { type ReportTarget, reportTargets } from './format-option.ts';
import { keepFaults } from './kept-files.ts';
import { printJson } from './print-json.ts';
import { writeReports } from './report-files.ts';

export interface ReportOptions {
  format?: string[];
  json?: boolean;
}

export interface RunEnd {
  root: string;
  seed: number;
  repeat(scenario: ScenarioResult): string;
  /** Whether `docs` may show the results. Default: true. */
  savesResults?: boolean;
  scope?: RunScope;
  /** Needed only where the messages refer to step definitions or hooks. */
  support?: ISupportCodeLibrary;
}

export interface Reports {
  results: Results;
  add(envelope: Envelope): void;
  /** The parts of one law, which is the `done`th of `total`. */
  addLaw(law: LawResult, parts: ScenarioResult[], done: number, total: number): void;
  /** Settles the outcome, writes every report of it, and gives the exit status. */
  close(closing: RunEnd): Promise<number>;
}

/** Whether stdout is kept for a document, so that nothing else may be printed there. */
export function isStdoutTaken({ format, json = false }: ReportOptions): boolean {
  return json || reportTargets(format).some(({ file }) => !file);
}

/** All the reports of one run: the terminal's, `--json`, each `--format`, and GitHub's. */
export function openReports(options: ReportOptions, foldsExtremes = false): Reports {
  const terminal = isStdoutTaken(options) ? undefined : new Terminal(process.stdout, foldsExtremes);
  const commands = terminal ? process.stdout : process.stderr;
  const resumeCommands = isOnGitHub() ? suspendCommands(commands) : undefined;
  const results: Results = new Results((result) =>
    terminal?.scenario(result, results.scenarios.length, results.total),
  );
  const targets = reportTargets(options.format);
  const envelopes: Envelope[] = [];
  return {
    results,
    add(envelope) {
      if (targets.length > 0) envelopes.push(envelope);
      results.add(envelope);
      if (envelope.testCaseStarted) terminal?.progress(results.scenarios.length, results.total);
    },
    addLaw(law, parts, done, total) {
      results.scenarios.push(...parts);
      terminal?.law(law);
      terminal?.progress(done, total);
    },
    async close({ root, seed, repeat, savesResults = true, scope, support }) {
      const { scenarios } = results;
      if (savesResults) saveResults(root, scenarios);
      const advice = keepFaults(root, scenarios, repeat);
      const outcome = await settle(targets, results, { envelopes, scope, support });
      if (options.json) printJson(jsonReport(scenarios, outcome, seed, advice));
      else if (terminal) terminal.finish(scenarios, outcome, seed, advice);
      else for (const error of outcome.errors) console.error(printableLines(error).join('\n'));
      resumeCommands?.();
      if (resumeCommands) reportToGitHub(commands, scenarios, outcome, advice);
      return EXIT_CODES[outcome.verdict];
    },
  };
}

/** Writes each `--format` for a command that stopped on an error before it opened its reports. */
export async function reportSetupError(message: string, targets: ReportTarget[]): Promise<void> {
  const results = new Results();
  results.errors.push(message);
  const { errors } = await settle(targets, results, { envelopes: [] });
  for (const error of errors.slice(1)) console.error(printableLines(error).join('\n'));
}

/** A report that cannot be written changes the outcome, so the others are then written again. */
async function settle(
  targets: ReportTarget[],
  results: Results,
  run: { envelopes: Envelope[] } & Pick<RunEnd, 'scope' | 'support'>,
): Promise<RunOutcome> {
  const { scenarios, errors, success } = results;
  const { scope } = run;
  const isSpareShard = scope !== undefined && scope.shard.index > scope.selection.length;
  if (scenarios.some(({ isUndefined }) => isUndefined))
    results.expressions = (await import('../../steps/vocabulary.ts')).asWritten(results.expressions);
  const outcome = outcomeOf(results, isSpareShard);
  const summary = { scope, errors, success };
  const failure = await writeReports(targets, { ...run, scenarios, outcome, summary });
  if (!failure) return outcome;
  errors.push(failure.error.message);
  return settle(
    targets.filter((target) => target !== failure.target),
    results,
    run,
  );
}
