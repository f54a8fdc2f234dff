import { join } from 'node:path';
import { loadConfiguration, runCucumber } from '@cucumber/cucumber/api';
import type { GherkinDocument } from '@cucumber/messages';
import { globSync } from 'tinyglobby';
import { asGlob } from '../../contract/files/as-glob.ts';
import { PACKAGE_ROOT } from '../../contract/files/package-root.ts';
import { readText } from '../../contract/files/read.ts';
import { SetupError } from '../../contract/files/setup-error.ts';
import { nowhere, SILENT_FORMAT } from '../../report/cucumber/silence.ts';
import { Results, type StepResult } from '../../report/results.ts';

import { projectPath } from './results/fingerprints.ts';
import { within } from './results/source-files.ts';

export interface WrittenScenario {
  name: string;
  description: string;
  file: string;
  line: number;
  steps: StepResult[];
}

export interface WrittenFeature {
  name: string;
  description: string;
  /** Relative to the project. */
  file: string;
  scenarios: WrittenScenario[];
}

/** Reads the features through a dry run, so that backgrounds and outlines expand just as they do in a real one. */
export async function readFeatures(root: string): Promise<WrittenFeature[]> {
  const files = globSync(['features/**/*.{feature,feature.md}', '!**/node_modules'], {
    cwd: root,
    absolute: true,
  })
    .filter((file) => !within(file, join(PACKAGE_ROOT, 'features', 'laws')))
    .sort();
  if (files.length === 0) return [];
  for (const file of files) readText(file);
  const provided = {
    paths: files.map((file) => asGlob(projectPath(root, file))),
    // With nothing to import, Cucumber would run the scripts that it finds beside the features.
    import: ['no-step-files'],
    dryRun: true,
  };
  const { runConfiguration } = await loadConfiguration({ file: false, provided }, { cwd: root });
  runConfiguration.formats.publish = false;
  runConfiguration.formats.stdout = SILENT_FORMAT;
  const results = new Results();
  const documents: GherkinDocument[] = [];
  await runCucumber(runConfiguration, { cwd: root, stdout: nowhere, stderr: nowhere }, (envelope) => {
    results.add(envelope);
    if (envelope.gherkinDocument) documents.push(envelope.gherkinDocument);
  });
  const [error] = results.parseErrors;
  if (error) {
    const problem = `not valid Gherkin: ${error.message.replace(/^\(\d+:\d+\): /, '')}`;
    const remedy = 'A step starts with Given, When, Then or And, under "Feature:" and "Scenario:".';
    throw new SetupError(problem, remedy, { file: join(root, error.file), line: error.line });
  }
  return documents
    .flatMap((document) => featureOf(root, document, results))
    .sort((left, right) => (left.file < right.file ? -1 : 1));
}

function featureOf(root: string, { uri = '', feature }: GherkinDocument, results: Results): WrittenFeature[] {
  if (!feature) return [];
  const file = projectPath(root, join(root, uri));
  const written = feature.children
    .flatMap((child) => child.rule?.children ?? [child])
    .flatMap(({ scenario }) => scenario ?? []);
  const scenarios = results.scenarios
    .filter((scenario) => scenario.file === uri)
    .map(({ name, line, steps }) => {
      const description = written.findLast(({ location }) => location.line <= line)?.description ?? '';
      return { name, description, file, line, steps };
    });
  return [{ name: feature.name || file, description: feature.description, file, scenarios }];
}
