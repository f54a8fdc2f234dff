import type { ISupportCodeLibrary } from '@cucumber/cucumber/api';
import type { Envelope } from '@cucumber/messages';
import type { Fault } from '../core/fault.ts';
import { withoutSecrets } from '../io/transports/secrets.ts';
import { storedLaws } from '../report/cucumber/law-shards.ts';
import type { RunScope, RunSummary } from '../report/cucumber/run-summary.ts';
import type { FinishedRun } from '../report/formats.ts';
import { isOnGitHub, reportToGitHub, suspendCommands } from '../report/github.ts';
import { jsonReport } from '../report/json.ts';
import type { LawResult } from '../report/law-results.ts';
import { EXIT_CODES, outcomeOf, type RunOutcome } from '../report/outcome.ts';
import { FOUND_MEDIA_TYPE } from '../report/record.ts';
import { Results, type ScenarioResult } from '../report/results.ts';
import { type RunOrigin, runOrigin } from '../report/run-origin.ts';
import { Terminal } from '../report/terminal.ts';
import { printableLines } from '../report/text.ts';
import { onSignal } from '../rig/platform/exit-hooks.ts';
import { saveResults } from '../tools/specs/results/saved-results.ts';
import { type ReportTarget, reportTargets } from './format-option.ts';
import { KeptFiles } from './kept-files.ts';
import { printJson, writeStdout } from './print-json.ts';
import { writeReports } from './report-files.ts';

export interface ReportOptions {
  format?: string[];
  json?: boolean;
}

export interface ReportedRun {
  root: string;
  seed: number;
  repeat(scenario: ScenarioResult): string;
  /** Whether `docs` may show the results. Default: true. */
  savesResults?: boolean;
  foldsExtremes?: boolean;
  /** The results all come at once, so failures can wait for the final report. */
  isOver?: boolean;
  /** It may be set while the run goes on. */
  scope?: RunScope;
  /** Needed only where the messages refer to step definitions or hooks. */
  support?: ISupportCodeLibrary;
  /** For `merge`, the runs that it joins. */
  shards?: RunOrigin[];
}

export interface Reports {
  results: Results;
  add(envelope: Envelope): void;
  /** The parts of one law, which is the `done`th of `total`. */
  addLaw(law: LawResult, parts: ScenarioResult[], done: number, total: number): void;
  /** A fault that this part of a law is going to report. */
  announce(part: ScenarioResult, fault: Fault, isShrunk: boolean): void;
  /** Settles the outcome, writes every report of it, and gives the exit status. */
  close(): Promise<number>;
}

/** Whether stdout is kept for a document, so that nothing else may be printed there. */
export function isStdoutTaken({ format, json = false }: ReportOptions): boolean {
  return json || reportTargets(format).some(({ file }) => !file);
}

/**
 * All the reports of one run: the terminal's, `--json`, each `--format`, and GitHub's. Failures are printed and kept
 * as they come, and a signal closes the reports with what they have.
 */
export function openReports(options: ReportOptions, run: ReportedRun): Reports {
  const stream = isStdoutTaken(options) ? process.stderr : process.stdout;
  const failures = new Terminal(stream, run.foldsExtremes);
  const terminal = isStdoutTaken(options) ? undefined : failures;
  const resumeCommands = isOnGitHub() ? suspendCommands(stream) : undefined;
  const targets = reportTargets(options.format);
  const envelopes: Envelope[] = [];
  const kept = new KeptFiles(run.root, run.repeat);
  let closing: Promise<number> | undefined;

  const results: Results = new Results((result) => {
    if (!result.isUnfinished) terminal?.scenario(result, results.scenarios.length, results.total);
    if (result.status === 'failed') showFailures(result);
  });
  const announced = new WeakSet<Fault>();

  function showFailures(latest?: ScenarioResult): void {
    if (run.isOver) return;
    const failed = results.soFar.filter(({ status }) => status === 'failed');
    const advice = kept.update(failed);
    for (const fault of latest?.faults ?? []) {
      if (latest && results.shrinking.has(fault) && !announced.has(fault)) failures.found(latest, fault);
      announced.add(fault);
    }
    const shrunk = failed.flatMap((each) => {
      const faults = each.faults.filter((fault) => !results.shrinking.has(fault));
      return each.isUnfinished && faults.length === 0 ? [] : { ...each, faults };
    });
    failures.newFailures(shrunk, advice);
  }

  async function close(signal?: NodeJS.Signals): Promise<number> {
    const { root, seed, savesResults = true, scope, support } = run;
    if (signal) {
      for (const result of results.soFar.filter(({ isUnfinished }) => isUnfinished)) results.finish(result);
      results.errors.push(
        `${signal} ended the run before it was done. What it had not reached was not judged.`,
      );
    }
    const { scenarios } = results;
    const saved = savesResults && !signal ? saveResults(root, scenarios) : [];
    const forMerge = scope?.command && { laws: storedLaws(scenarios), saved };
    const advice = kept.update(scenarios);
    const origin = targets.length > 0 ? runOrigin(root, run.shards) : undefined;
    const repeat = (scenario: ScenarioResult): string => withoutSecrets(run.repeat(scenario));
    const outcome = await settle(
      targets,
      results,
      { envelopes, support, seed, advice, repeat },
      { scope, origin, ...forMerge },
    );
    if (options.json) printJson(jsonReport(scenarios, outcome, seed, advice));
    else if (terminal) terminal.finish(scenarios, outcome, seed, advice);
    else for (const error of outcome.errors) console.error(printableLines(error).join('\n'));
    resumeCommands?.();
    if (resumeCommands) reportToGitHub(stream, scenarios, outcome, advice);
    await new Promise((resolve) => writeStdout('', resolve));
    return EXIT_CODES[outcome.verdict];
  }

  // The clean-up after a signal takes stages' queues and servers away, so nothing that comes later counts.
  onSignal((signal) => (closing ??= close(signal)));
  return {
    results,
    add(envelope) {
      if (closing) return;
      if (targets.length > 0 && envelope.attachment?.mediaType !== FOUND_MEDIA_TYPE) envelopes.push(envelope);
      results.add(envelope);
      if (envelope.testCaseStarted) terminal?.progress(results.scenarios.length, results.total);
    },
    addLaw(law, parts, done, total) {
      if (closing) return;
      for (const part of parts) results.finish(part);
      terminal?.law(law);
      if (law.status === 'broken') showFailures();
      terminal?.progress(done, total);
    },
    announce(part, fault, isShrunk) {
      if (!closing) results.announce(part, fault, isShrunk);
    },
    close: () => (closing ??= close()),
  };
}

/** Writes each `--format` for a command that stopped on an error before it opened its reports. */
export async function reportSetupError(message: string, targets: ReportTarget[]): Promise<void> {
  const results = new Results();
  results.errors.push(message);
  const run = { envelopes: [], advice: new Map(), repeat: () => '' };
  const { errors } = await settle(targets, results, run, { origin: runOrigin('.') });
  for (const error of errors.slice(1)) console.error(printableLines(error).join('\n'));
}

/** A report that cannot be written changes the outcome, so the others are then written again. */
async function settle(
  targets: ReportTarget[],
  results: Results,
  run: Omit<FinishedRun, 'scenarios' | 'outcome' | 'summary'>,
  about: Omit<RunSummary, 'errors' | 'success'>,
): Promise<RunOutcome> {
  const { scenarios, errors, success } = results;
  const { scope } = about;
  const isSpareShard =
    scope !== undefined &&
    (scope.command ? scope.shard.total > 1 : scope.shard.index > scope.selection.length);
  if (scenarios.some(({ isUndefined }) => isUndefined))
    results.expressions = (await import('../../steps/vocabulary.ts')).asWritten(results.expressions);
  const outcome = outcomeOf(results, isSpareShard);
  const summary = { ...about, errors, success };
  const failure = await writeReports(targets, { ...run, scenarios, outcome, summary });
  if (!failure) return outcome;
  errors.push(failure.error.message);
  return settle(
    targets.filter((target) => target !== failure.target),
    results,
    run,
    about,
  );
}
