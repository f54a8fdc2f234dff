import { describeLocation } from '../contract/files/setup-error.ts';
import { lookalikeRemedy } from '../contract/files/suggest.ts';
import { nearestStep } from './gherkin/nearest-step.ts';
import { lawResults } from './law-results.ts';
import type { Results, ScenarioResult } from './results.ts';

export type RunVerdict = 'pass' | 'fail' | 'error';

export const EXIT_CODES: Record<RunVerdict, number> = { pass: 0, fail: 1, error: 2 };

/** The title under which reports show the errors of a run. */
export const NO_VERDICT = 'No verdict';

const UNKNOWN_REMEDY =
  'Remove that cause, or name the law under "waive" in the contract or the stage file, with the reason.';

/** What a whole run comes to. `errors` are what kept it, or part of it, from a verdict. */
export interface RunOutcome {
  verdict: RunVerdict;
  errors: string[];
  /** Those of the errors that stopped one scenario. */
  scenarioErrors: Map<ScenarioResult, string>;
}

/** With `mayJudgeNothing`, the run is a shard that may have been left nothing to judge. */
export function outcomeOf(results: Results, mayJudgeNothing = false): RunOutcome {
  const { scenarios } = results;
  const scenarioErrors = new Map(
    scenarios
      .filter(({ status }) => status === 'error')
      .map((scenario) => [
        scenario,
        scenario.isUnknown
          ? explainUnknown(scenario, scenarios)
          : explainError(scenario, results.expressions),
      ]),
  );
  const hasFailed = scenarios.some(({ status }) => status === 'failed');
  const errors = [
    ...results.errors,
    ...results.parseErrors
      .slice(0, 1)
      .map(({ message, ...location }) => `${describeLocation(location)}: ${explainParseError(message)}`),
    ...[...scenarioErrors].flatMap(([{ isUnknown }, error]) => (isUnknown && hasFailed ? [] : [error])),
  ];
  if (hasFailed) return { verdict: 'fail', errors: [...new Set(errors)], scenarioErrors };
  if (errors.length === 0 && !results.success) errors.push('A hook failed.');
  if (errors.length === 0 && !mayJudgeNothing && !scenarios.some(({ status }) => status === 'passed')) {
    errors.push(
      scenarios.length === 0
        ? 'No scenario was found to run.\n  Check the paths, --tags and --name.'
        : 'Everything was skipped, so nothing was judged.',
    );
  }
  return { verdict: errors.length > 0 ? 'error' : 'pass', errors: [...new Set(errors)], scenarioErrors };
}

/** Laws that are unknown for the same reason share one error. */
function explainUnknown({ law, message = '' }: ScenarioResult, scenarios: ScenarioResult[]): string {
  const alike = scenarios.filter((each) => each.message === message && each.law?.subject === law?.subject);
  const laws = lawResults(alike).map((each) => each.law);
  const remedy = message.includes('\n') ? '' : `\n  ${UNKNOWN_REMEDY}`;
  return `${laws.join(', ')} could not be judged on "${law?.subject.name}": ${message}${remedy}`;
}

function explainError(
  { isUndefined, failedStep, file, message = '' }: ScenarioResult,
  expressions: string[],
): string {
  if (!isUndefined || !failedStep) return message;
  const where = describeLocation({ file, line: failedStep.line });
  const remedy = lookalikeRemedy(failedStep.text) ?? '"stagecheck steps" lists them all.';
  return `${where}: there is no step "${failedStep.text}"\n  The nearest is: ${nearestStep(failedStep.text, expressions)}\n  ${remedy}`;
}

function explainParseError(message: string): string {
  const found = /got '(.*)'$/s.exec(message)?.[1];
  const problem = message.includes('unexpected end of file')
    ? 'the file ends too soon'
    : found
      ? `Gherkin cannot take "${found}" here`
      : message.replace(/^\(\d+:\d+\): /, '');
  const remedy =
    lookalikeRemedy(found ?? '') ??
    'A step starts with Given, When, Then or And, under "Feature:" and "Scenario:". A doc string opens and closes with """.';
  return `${problem}\n  ${remedy}`;
}
