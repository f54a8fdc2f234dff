import type { Envelope } from '@cucumber/messages';
import type { FinishedRun } from '../formats.ts';
import { lawResults } from '../law-results.ts';
import { NO_VERDICT } from '../outcome.ts';
import { remarksIn } from '../record.ts';
import type { ScenarioResult } from '../results.ts';
import { printable } from '../text.ts';
import type { ScenarioEnding } from './made-messages.ts';
import { featureMessages, timestampAt } from './made-messages.ts';
import { summaryEnvelope } from './run-summary.ts';

/**
 * A run's messages, completed so that whoever reads them comes to the same outcome as the exit status: the stream has a
 * start and an end even if the run had none, and the errors that kept it from a verdict are a failed scenario.
 * Everything from the summary on is added here, and `merge` leaves it out.
 */
export function finalMessages({ envelopes, scenarios, outcome, summary }: FinishedRun): Envelope[] {
  const finished = envelopes.findLast(({ testRunFinished }) => testRunFinished)?.testRunFinished;
  const timestamp = finished?.timestamp ?? timestampAt(Date.now());
  return [
    ...withoutUnfinishedCases(envelopes).filter(({ testRunFinished }) => !testRunFinished),
    ...(envelopes.some(({ testRunStarted }) => testRunStarted)
      ? []
      : [{ testRunStarted: { timestamp: timestampAt(performance.timeOrigin) } }]),
    ...lawResults(scenarios).flatMap((law) => lawMessages(scenarios.filter((each) => each.law === law))),
    summaryEnvelope(summary),
    ...scenarios
      .filter(({ isUnfinished, law }) => isUnfinished && !law)
      .flatMap(({ name, file, line, message = '' }) =>
        failedScenario(message, name, `${file}-${line}.feature`),
      ),
    ...(outcome.errors.length > 0 ? failedScenario(outcome.errors.join('\n\n')) : []),
    { testRunFinished: { ...finished, timestamp, success: outcome.verdict === 'pass' } },
  ];
}

/** Most formats show only scenarios, so an error of the run as a whole has to be one. */
function failedScenario(message: string, name = NO_VERDICT, uri = 'stagecheck.feature'): Envelope[] {
  const text = `Feature: stagecheck\nScenario: ${printable(name)}\nThen the run reaches a verdict\n`;
  return featureMessages(uri, text, [{ status: 'FAILED', message }]);
}

/** A run that was interrupted has scenarios with no end, which formats cannot show. */
function withoutUnfinishedCases(envelopes: Envelope[]): Envelope[] {
  const finished = new Set(envelopes.map(({ testCaseFinished }) => testCaseFinished?.testCaseStartedId));
  return envelopes.filter(({ testCaseStarted, testStepStarted, testStepFinished, attachment }) => {
    const id = testCaseStarted?.id ?? (testStepStarted ?? testStepFinished ?? attachment)?.testCaseStartedId;
    return id === undefined || finished.has(id);
  });
}

function lawMessages(parts: ScenarioResult[]): Envelope[] {
  const [{ file, law, name, isUnfinished }] = parts as [ScenarioResult];
  // Each unfinished part of a law is a feature of its own, and formats look features up by their files.
  const uri = isUnfinished ? file.replace(/\.feature$/, () => ` (${name}).feature`) : file;
  const endings = parts.map(
    (part): ScenarioEnding => ({
      status: part.status === 'passed' ? 'PASSED' : part.status === 'skipped' ? 'SKIPPED' : 'FAILED',
      message: part.message,
      seconds: part.seconds,
      attachments: remarksIn(part).map((body) => ({ mediaType: 'text/x.cucumber.log+plain', body })),
    }),
  );
  return featureMessages(uri, law?.feature ?? '', endings);
}
