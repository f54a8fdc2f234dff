import type { Writable } from 'node:stream';
import type { ISupportCodeLibrary } from '@cucumber/cucumber/api';
import type { Envelope } from '@cucumber/messages';
import type { RunSummary } from './cucumber/run-summary.ts';
import { junitReport } from './junit.ts';
import type { RunOutcome } from './outcome.ts';
import type { ScenarioResult } from './results.ts';
import type { Advice } from './terminal.ts';

/** All that a `--format` is made from. */
export interface FinishedRun {
  envelopes: Envelope[];
  scenarios: ScenarioResult[];
  outcome: RunOutcome;
  summary: RunSummary;
  /** Absent if the run never began. */
  seed?: number;
  advice: Advice;
  /** The command that repeats a scenario. */
  repeat(scenario: ScenarioResult): string;
  /** The step definitions and hooks that the envelopes refer to, which formats such as `json` and `usage` look up. */
  support?: ISupportCodeLibrary;
}

export async function writeFormat(name: string, run: FinishedRun, stream: Writable): Promise<void> {
  if (name === 'junit') return void stream.write(junitReport(run.scenarios, run.outcome));
  if (name === 'html') return void stream.write((await import('./run-page/run-page.ts')).runPage(run));
  const messages = (await import('./cucumber/final-messages.ts')).finalMessages(run);
  if (name === 'message') for (const message of messages) stream.write(`${JSON.stringify(message)}\n`);
  else
    await (await import('./cucumber/cucumber-format.ts')).writeCucumberFormat(
      name,
      messages,
      stream,
      run.support,
    );
}
