import { randomUUID } from 'node:crypto';
import type { Envelope, Timestamp } from '@cucumber/messages';
import { NO_VERDICT, type RunOutcome } from './outcome.ts';
import { type RunSummary, summaryEnvelope } from './run-summary.ts';

/**
 * A run's messages, completed so that whoever reads them comes to the same outcome as the exit status: the stream has a
 * start and an end even if the run had none, and the errors that kept it from a verdict are a failed scenario.
 * Everything from the summary on is added here, and `merge` leaves it out.
 */
export function finalMessages(envelopes: Envelope[], outcome: RunOutcome, summary: RunSummary): Envelope[] {
  const now = { seconds: Math.floor(Date.now() / 1000), nanos: (Date.now() % 1000) * 1e6 };
  const finished = envelopes.findLast(({ testRunFinished }) => testRunFinished)?.testRunFinished;
  const timestamp = finished?.timestamp ?? now;
  return [
    ...envelopes.filter(({ testRunFinished }) => !testRunFinished),
    ...(envelopes.some(({ testRunStarted }) => testRunStarted) ? [] : [{ testRunStarted: { timestamp } }]),
    summaryEnvelope(summary),
    ...(outcome.errors.length > 0 ? failedScenario(outcome.errors.join('\n\n'), timestamp) : []),
    { testRunFinished: { ...finished, timestamp, success: outcome.verdict === 'pass' } },
  ];
}

/** Most formats show only scenarios, so an error of the run as a whole has to be one. */
function failedScenario(message: string, timestamp: Timestamp): Envelope[] {
  const prefix = randomUUID();
  const id = (part: string): string => `${prefix}-${part}`;
  const [uri, name, text, language] = ['stagecheck', NO_VERDICT, 'the run reaches a verdict', 'en'];
  const node = (keyword: string, line: number): object => ({ keyword, location: { line, column: 1 } });
  const block = { description: '', tags: [] };
  const steps = [{ ...node('Then ', 3), id: id('step'), keywordType: 'Outcome', text }];
  const scenario = { ...node('Scenario', 2), ...block, id: id('scenario'), name, steps, examples: [] };
  const feature = { ...node('Feature', 1), ...block, name: uri, language, children: [{ scenario }] };
  const pickleStep = { id: id('pickle-step'), type: 'Outcome', text, astNodeIds: [id('step')] };
  const pickle = { id: id('pickle'), uri, name, language, tags: [], astNodeIds: [scenario.id] };
  const event = { testCaseStartedId: id('started'), timestamp };
  const stepEvent = { ...event, testStepId: id('test-step') };
  const testStep = { id: stepEvent.testStepId, pickleStepId: pickleStep.id, stepDefinitionIds: [] };
  const testStepResult = { status: 'FAILED', message, duration: { seconds: 0, nanos: 0 } };
  const data = `Feature: ${uri}\nScenario: ${name}\nThen ${text}\n`;
  return [
    { source: { uri, data, mediaType: 'text/x.cucumber.gherkin+plain' } },
    { gherkinDocument: { uri, feature, comments: [] } },
    { pickle: { ...pickle, steps: [pickleStep] } },
    { testCase: { id: id('case'), pickleId: pickle.id, testSteps: [testStep] } },
    { testCaseStarted: { id: event.testCaseStartedId, testCaseId: id('case'), attempt: 0, timestamp } },
    { testStepStarted: stepEvent },
    { testStepFinished: { ...stepEvent, testStepResult } },
    { testCaseFinished: { ...event, willBeRetried: false } },
  ] as Envelope[];
}
