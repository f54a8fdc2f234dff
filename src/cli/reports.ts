import { isOnGitHub, reportToGitHub, suspendCommands } from '../report/github.ts';
import { jsonReport } from '../report/json.ts';
import { EXIT_CODES, outcomeOf } from '../report/outcome.ts';
import { Results, type ScenarioResult } from '../report/results.ts';
import { Terminal } from '../report/terminal.ts';
import { printableLines } from '../report/text.ts';
import { saveResults } from '../specs/saved-results.ts';
import { keepFaults } from './kept-files.ts';
import { printJson } from './print-json.ts';

export interface Closing {
  root: string;
  seed: number;
  repeat(scenario: ScenarioResult): string;
  /** Whether `docs` may show the results. Default: true. */
  savesResults?: boolean;
  /** With more shards than scenarios, some rightly have none. */
  mayBeEmpty?: boolean;
}

export interface Reports {
  results: Results;
  showProgress(): void;
  /** Cucumber says that the run failed, whatever its scenarios say. */
  noteFailure(): void;
  /** Gives the exit status. */
  close(closing: Closing): number;
}

/** All our reports of one run. With `isStdoutTaken`, one of Cucumber's formats is being written there. */
export function openReports({ json = false, isStdoutTaken = false }): Reports {
  const terminal = json || isStdoutTaken ? undefined : new Terminal(process.stdout);
  const commands = terminal ? process.stdout : process.stderr;
  const resumeCommands = isOnGitHub() ? suspendCommands(commands) : undefined;
  const results: Results = new Results((result) =>
    terminal?.scenario(result, results.scenarios.length, results.total),
  );
  return {
    results,
    showProgress: () => terminal?.progress(results.scenarios.length, results.total),
    noteFailure() {
      if (outcomeOf(results).verdict === 'pass')
        results.errors.push('A hook failed, or a report could not be written.');
    },
    close({ root, seed, repeat, savesResults = true, mayBeEmpty = false }) {
      const { scenarios } = results;
      const outcome = outcomeOf(results, mayBeEmpty);
      if (savesResults) saveResults(root, scenarios);
      const advice = keepFaults(root, scenarios, repeat);
      if (json) printJson(jsonReport(scenarios, outcome, seed, advice));
      else if (terminal) terminal.finish(scenarios, outcome, seed, advice);
      else for (const error of outcome.errors) console.error(printableLines(error).join('\n'));
      resumeCommands?.();
      if (resumeCommands) reportToGitHub(commands, scenarios, outcome, advice);
      return EXIT_CODES[outcome.verdict];
    },
  };
}
