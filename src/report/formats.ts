import type { Writable } from 'node:stream';
import type { ISupportCodeLibrary } from '@cucumber/cucumber/api';
import type { Envelope } from '@cucumber/messages';
import { finalMessages } from './final-messages.ts';
import { junitReport } from './junit.ts';
import type { RunOutcome } from './outcome.ts';
import type { ScenarioResult } from './results.ts';
import type { RunSummary } from './run-summary.ts';

/** All that a `--format` is made from. */
export interface FinishedRun {
  envelopes: Envelope[];
  scenarios: ScenarioResult[];
  outcome: RunOutcome;
  summary: RunSummary;
  /** The step definitions and hooks that the envelopes refer to, which formats such as `json` and `usage` look up. */
  support?: ISupportCodeLibrary;
}

export async function writeFormat(name: string, run: FinishedRun, stream: Writable): Promise<void> {
  const messages = (): Envelope[] => finalMessages(run.envelopes, run.outcome, run.summary);
  if (name === 'junit') stream.write(junitReport(run.scenarios, run.outcome));
  else if (name === 'message') for (const message of messages()) stream.write(`${JSON.stringify(message)}\n`);
  else
    await (await import('./cucumber-format.ts')).writeCucumberFormat(name, messages(), stream, run.support);
}
