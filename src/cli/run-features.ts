import { join } from 'node:path';
import { type IConfiguration, loadConfiguration, runCucumber } from '@cucumber/cucumber/api';
import { PERSON } from '../contract/person.ts';
import { parseDuration } from '../contract/stage.ts';
import { asGlob } from '../files/as-glob.ts';
import { PACKAGE_ROOT } from '../files/package-root.ts';
import { SetupError } from '../files/setup-error.ts';
import { fitForXml } from '../report/junit.ts';
import type { ScenarioResult } from '../report/results.ts';
import { nowhere, SILENT_FORMAT } from '../report/silence.ts';
import { shareBuilds } from '../rig/build.ts';
import { unlessLeaving } from '../rig/leftovers.ts';
import type { RunSettings } from '../scenario/settings.ts';
import { projectPath } from '../specs/fingerprints.ts';
import { openReportFiles } from './report-files.ts';
import { openReports } from './reports.ts';
import { parseSwaps, type RunOptions } from './run-options.ts';
import { superviseWorkers } from './workers.ts';

export interface FeatureRun {
  root: string;
  seed: number;
  /** Passed to scenarios only where the features stand outside the project. */
  pinsRoot?: boolean;
  savesResults?: boolean;
  cucumber: Partial<IConfiguration>;
  stepFiles: string[];
  /** The words of a command that repeats one failed scenario, before the options that all runs share. */
  repeat(scenario: ScenarioResult, shared: string[]): string;
}

/** The one path of `test` and `check`: Cucumber runs the features, and its messages feed every report. */
export async function runFeatures(run: FeatureRun, options: RunOptions): Promise<number> {
  const { root, seed } = run;
  const { format = [], json = false } = options;
  const takesStdout = format.some((name) => !name.includes(':'));
  if (json && takesStdout)
    throw new SetupError(
      '--json and --format both want stdout',
      'Give the format a file, as in junit:report.xml.',
    );
  const shared = [
    ...(options.stage ?? []).flatMap((swap) => ['--stage', swap]),
    ...(options.timeout ? ['--timeout', options.timeout] : []),
    ...(options.messageFormat ? ['--message-format', options.messageFormat] : []),
    '--seed',
    String(seed),
  ];
  const settings: RunSettings = {
    run: {
      seed,
      words: shared,
      shard: run.cucumber.shard || undefined,
      stepFiles: run.stepFiles.length > 0 ? run.stepFiles.map((file) => projectPath(root, file)) : undefined,
    },
    seed,
    stages: parseSwaps(options.stage),
    root: run.pinsRoot ? root : undefined,
    timeoutMs: options.timeout === undefined ? undefined : parseDuration(options.timeout),
  };
  const ours = (name: string): string => join(PACKAGE_ROOT, 'dist', name);
  const loaders = ['user-steps.js', ...(json ? ['divert-stdout.js'] : [])].map((name) =>
    ours(`src/cli/${name}`),
  );
  const loader = run.stepFiles.length > 0 ? loaders : [];
  const files = openReportFiles(format);
  const provided = {
    ...run.cucumber,
    format: files.formats,
    import: [...loader, ours('steps/index.js'), ...run.stepFiles].map(asGlob),
    worldParameters: { stagecheck: JSON.parse(JSON.stringify(settings)) },
  };
  if (run.cucumber.parallel) {
    shareBuilds();
    superviseWorkers();
  }

  const reports = openReports({ json, isStdoutTaken: takesStdout });
  const environment = {
    stdout: takesStdout ? process.stdout : nowhere,
    stderr: takesStdout ? process.stderr : nowhere,
  };
  try {
    const { runConfiguration } = await loadConfiguration({ file: false, provided }, environment);
    runConfiguration.formats.publish = false;
    if (!takesStdout) runConfiguration.formats.stdout = SILENT_FORMAT;
    const { success } = await runCucumber(runConfiguration, environment, (envelope) => {
      reports.results.add(envelope);
      if (format.some((name) => name.startsWith('junit'))) fitForXml(envelope);
      if (envelope.testCaseStarted) reports.showProgress();
    });
    if (!success) reports.noteFailure();
  } catch (error) {
    throw new SetupError(describeThrown(error), 'Check the options, and that each step file loads.');
  }

  await unlessLeaving();
  files.publish(reports.results.scenarios);
  const { savesResults, cucumber } = run;
  return reports.close({
    root,
    seed,
    // What a person answered says nothing of the stage.
    savesResults: Object.values(settings.stages ?? {}).includes(PERSON) ? false : savesResults,
    repeat: (scenario) => run.repeat(scenario, shared),
    mayBeEmpty: /^(?!1\/)\d+\//.test(cucumber.shard ?? ''),
  });
}

function describeThrown(error: unknown): string {
  const { message, cause } = error as Error;
  return cause ? `${message}\n${describeThrown(cause)}` : (message ?? String(error));
}
