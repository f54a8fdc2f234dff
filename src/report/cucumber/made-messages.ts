// Builds Cucumber's messages for results that did not come from a Cucumber run.
import { randomUUID } from 'node:crypto';
import { generateMessages } from '@cucumber/gherkin';
import type { Envelope, Pickle, SourceMediaType, TestStepResult } from '@cucumber/messages';

/** How a scenario ended. The steps before its last count as passed, unless it was skipped. */
export interface ScenarioEnding {
  status: 'PASSED' | 'FAILED' | 'SKIPPED';
  message?: string;
  seconds?: number;
  attachments?: { mediaType: string; body: string }[];
}

/** The messages of a feature whose scenarios ended so, in their order. */
export function featureMessages(uri: string, text: string, endings: ScenarioEnding[]): Envelope[] {
  const source = generateMessages(text, uri, 'text/x.cucumber.gherkin+plain' as SourceMediaType, {
    includeSource: true,
    includeGherkinDocument: true,
    includePickles: true,
    newId: randomUUID,
  }) as Envelope[];
  const pickles = source.flatMap(({ pickle }) => pickle ?? []);
  return [
    ...source,
    ...pickles.flatMap((pickle, at) => scenarioMessages(pickle, endings[at] as ScenarioEnding)),
  ];
}

export function timestampAt(ms: number): { seconds: number; nanos: number } {
  return { seconds: Math.floor(ms / 1000), nanos: Math.floor(ms % 1000) * 1e6 };
}

function scenarioMessages(
  pickle: Pickle,
  { status, message, seconds = 0, attachments = [] }: ScenarioEnding,
): Envelope[] {
  const [testCaseId, testCaseStartedId, timestamp] = [randomUUID(), randomUUID(), timestampAt(Date.now())];
  const testSteps = pickle.steps.map(({ id }) => ({
    id: randomUUID(),
    pickleStepId: id,
    stepDefinitionIds: [],
  }));
  const last = { status, message, duration: timestampAt(1000 * seconds) } as TestStepResult;
  const earlier = {
    status: status === 'SKIPPED' ? status : 'PASSED',
    duration: timestampAt(0),
  } as TestStepResult;
  const steps = testSteps.flatMap(({ id: testStepId }, at) => {
    const [event, isLast] = [{ testCaseStartedId, testStepId, timestamp }, at === testSteps.length - 1];
    return [
      { testStepStarted: event },
      ...(isLast ? attachments : []).map((each) => ({
        attachment: { ...event, contentEncoding: 'IDENTITY', ...each },
      })),
      { testStepFinished: { ...event, testStepResult: isLast ? last : earlier } },
    ];
  });
  return [
    { testCase: { id: testCaseId, pickleId: pickle.id, testSteps } },
    {
      testCaseStarted: {
        id: testCaseStartedId,
        testCaseId,
        attempt: 0,
        timestamp: timestampAt(Date.now() - 1000 * seconds),
      },
    },
    ...steps,
    { testCaseFinished: { testCaseStartedId, timestamp, willBeRetried: false } },
  ] as Envelope[];
}
