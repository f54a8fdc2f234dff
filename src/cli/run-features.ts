import { join } from 'node:path';
import {
  type IConfiguration,
  type IRunConfiguration,
  type ISupportCodeLibrary,
  loadConfiguration,
  loadSupport,
  runCucumber,
} from '@cucumber/cucumber/api';
import type { Envelope } from '@cucumber/messages';
import { asGlob } from '../contract/files/as-glob.ts';
import { PACKAGE_ROOT } from '../contract/files/package-root.ts';
import { SetupError } from '../contract/files/setup-error.ts';
import { parseDuration } from '../contract/stage.ts';
import { schedule } from '../gherkin/early/schedule.ts';
import type { RunSettings } from '../gherkin/settings.ts';
import type { RunScope } from '../report/cucumber/run-summary.ts';
import { nowhere, SILENT_FORMAT } from '../report/cucumber/silence.ts';
import { hideInText } from '../report/hide-secrets.ts';
import type { ScenarioResult } from '../report/results.ts';
import { unlessLeaving } from '../rig/platform/exit-hooks.ts';
import { shareBuilds } from '../rig/process/build.ts';
import { projectPath } from '../tools/specs/results/fingerprints.ts';
import { isStdoutTaken, openReports, type ReportedRun } from './reports.ts';
import { asksPerson, parseSwaps, type RunOptions, sharedWords } from './run-options.ts';
import { superviseWorkers } from './workers.ts';

const SILENCE = { stdout: nowhere, stderr: nowhere };

export interface FeatureRun {
  root: string;
  seed: number;
  cucumber: Partial<IConfiguration>;
  stepFiles: string[];
  /** Validates the features once Cucumber has parsed them. If there are errors, no scenario runs. */
  plan?(envelopes: Envelope[], support: ISupportCodeLibrary): { scope?: RunScope; errors: string[] };
  /** The command line that repeats one failed scenario. `shared` is the options that all runs have. */
  repeat(scenario: ScenarioResult, shared: string[]): string;
}

/** Cucumber runs the features, and its messages feed every report. */
export async function runFeatures(run: FeatureRun, options: RunOptions): Promise<number> {
  const { root, seed } = run;
  const shared = sharedWords(options, seed);
  const settings: RunSettings = {
    run: {
      seed,
      words: shared,
      stepFiles: run.stepFiles.length > 0 ? run.stepFiles.map((file) => projectPath(root, file)) : undefined,
    },
    seed,
    stages: parseSwaps(options.stage),
    timeoutMs: options.timeout === undefined ? undefined : parseDuration(options.timeout),
  };
  const { configuration, support } = await loadSteps(run, settings, isStdoutTaken(options));
  if (run.cucumber.parallel) {
    shareBuilds();
    superviseWorkers();
  }

  const reported: ReportedRun = {
    root,
    seed,
    savesResults: !asksPerson(options),
    repeat: (scenario) => run.repeat(scenario, shared),
    support,
  };
  const reports = openReports(options, reported);
  const read: Envelope[] = [];
  let plan: ReturnType<NonNullable<FeatureRun['plan']>> | undefined;
  try {
    await runCucumber({ ...configuration, support }, SILENCE, (envelope) => {
      reports.add(envelope);
      schedule.add(envelope, support);
      if (!run.plan || plan) return;
      read.push(envelope);
      if (envelope.testRunStarted) plan = run.plan(read, support);
      reported.scope = plan?.scope;
      // Cucumber has no other way to be stopped.
      if (plan?.errors.length) throw new Error('the features were refused');
    });
  } catch (error) {
    const errors = plan?.errors.length ? plan.errors : [describeThrown(error)];
    reports.results.errors.push(...errors.map((each) => hideInText(each)));
  }

  await unlessLeaving();
  return reports.close();
}

async function loadSteps(
  { cucumber, stepFiles }: FeatureRun,
  settings: RunSettings,
  divertsStdout: boolean,
): Promise<{ configuration: IRunConfiguration; support: ISupportCodeLibrary }> {
  const loaders = ['src/cli/user-steps.js', ...(divertsStdout ? ['src/cli/divert-stdout.js'] : [])];
  const ours = [...(stepFiles.length > 0 ? loaders : []), 'steps/index.js'];
  const provided = {
    ...cucumber,
    import: [...ours.map((name) => join(PACKAGE_ROOT, 'dist', name)), ...stepFiles].map(asGlob),
    worldParameters: { stagecheck: JSON.parse(JSON.stringify(settings)) },
  };
  try {
    const { runConfiguration: configuration } = await loadConfiguration({ file: false, provided }, SILENCE);
    configuration.formats.publish = false;
    configuration.formats.stdout = SILENT_FORMAT;
    return { configuration, support: await loadSupport(configuration, SILENCE) };
  } catch (error) {
    throw new SetupError(describeThrown(error), 'Check that each step file loads.');
  }
}

function describeThrown(error: unknown): string {
  const { message, cause } = error as Error;
  return cause ? `${message}\n${describeThrown(cause)}` : (message ?? String(error));
}
