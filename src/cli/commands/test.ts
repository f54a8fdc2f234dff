import { existsSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { version } from '@cucumber/cucumber';
import type { ISupportCodeLibrary } from '@cucumber/cucumber/api';
import { globSync } from 'tinyglobby';
import { asGlob } from '../../contract/files/as-glob.ts';
import { readText } from '../../contract/files/read.ts';
import { displayPath, SetupError } from '../../contract/files/setup-error.ts';
import { findProjectRoot } from '../../contract/project.ts';
import { shellWords } from '../../contract/stage.ts';
import { planRun } from '../../gherkin/features/plan.ts';
import { type FeatureTarget, ScenarioFilter } from '../../gherkin/features/scenario-filter.ts';
import { DEFAULT_SEED } from '../../gherkin/settings.ts';
import { isUsers, stepFilesIn } from '../../tools/specs/results/step-files.ts';
import { INSTALL_CUCUMBER, isBefore } from '../cucumber-version.ts';
import { runFeatures } from '../run-features.ts';
import type { RunOptions } from '../run-options.ts';

export interface TestOptions extends RunOptions {
  tags?: string[];
  name?: string[];
  import?: string[];
  parallel?: number;
  failFast?: boolean;
}

export function test(targets: string[], options: TestOptions): Promise<number> {
  const [first] = targets;
  const root =
    (first && findProjectRoot(dirname(resolve(first, '_')))) || findProjectRoot('.') || process.cwd();
  const features = (targets.length > 0 ? targets : [join(root, 'features')]).flatMap(featuresAt);
  const imports = (options.import ?? []).flatMap((pattern) => {
    const files = statSync(pattern, { throwIfNoEntry: false })?.isFile()
      ? [resolve(pattern)]
      : globSync(pattern, { absolute: true });
    if (files.length === 0) throw new SetupError(`--import ${pattern} matches no file`, 'Check the path.');
    return files;
  });
  const stepFiles = [...new Set([...stepFilesIn(root), ...imports])];
  const unloadable = stepFiles.find((file) => file.includes('?'));
  if (unloadable)
    throw new SetupError(
      `tsx cannot load a step file with "?" in its path: ${unloadable}`,
      'Rename the file or its folder.',
    );
  const { name = [], tags = [], parallel = 0, shard, failFast = false } = options;
  if (shard && isBefore(version, '12.2')) {
    throw new SetupError(`--shard needs Cucumber 12.2 or later, and this is ${version}`, INSTALL_CUCUMBER);
  }
  // Cucumber 13's workers are threads that get no signals and are terminated abruptly, so they could not stop their
  // stages.
  if (parallel > 0 && !isBefore(version, '13')) {
    throw new SetupError(
      `--parallel needs Cucumber 12 or earlier, and this is ${version}`,
      `Use --shard instead, or an earlier Cucumber. ${INSTALL_CUCUMBER}`,
    );
  }
  const filter = new ScenarioFilter(features, name, tags);
  return runFeatures(
    {
      root,
      seed: options.seed ?? DEFAULT_SEED,
      stepFiles,
      cucumber: {
        // Cucumber finds a file by its glob, and its lines by its plain name.
        paths: features.flatMap(({ file, lines }) => [
          asGlob(file),
          ...lines.map((line) => `${file}:${line}`),
        ]),
        name,
        tags: filter.tags,
        parallel,
        shard: shard ? `${shard.index}/${shard.total}` : '',
        failFast,
      },
      plan(envelopes, support) {
        const { selection, errors } = planRun(envelopes, filter, (text) => isDefined(text, support));
        const scope = {
          shard: shard ?? { index: 1, total: 1 },
          selection,
          seed: options.seed ?? DEFAULT_SEED,
          swaps: (options.stage ?? []).toSorted(),
        };
        return errors.length > 0 ? { errors } : { scope, errors };
      },
      repeat: ({ file, line }, shared) =>
        shellWords([
          'stagecheck',
          'test',
          `${file}:${line}`,
          ...(options.import ?? []).flatMap((each) => ['--import', each]),
          ...shared,
        ]),
    },
    options,
  );
}

/** Cucumber ignores a path that matches nothing, and would then report success. */
function featuresAt(target: string): FeatureTarget[] {
  const [, path = '', lines = ''] = /^(.*?)((?::\d+)*)$/s.exec(target) ?? [];
  const isFolder = existsSync(path) && statSync(path).isDirectory();
  const files = isFolder
    ? globSync(['**/*.{feature,feature.md}', '!**/node_modules'], { cwd: path, absolute: true }).filter(
        isUsers,
      )
    : existsSync(path)
      ? [resolve(path)]
      : globSync(path, { absolute: true, expandDirectories: false });
  if (files.length === 0) {
    throw new SetupError(
      `there is no feature at ${displayPath(path)}`,
      'Check the path. "stagecheck init" sets up a project to start from.',
    );
  }
  // Cucumber would read any other encoding as garbage.
  for (const file of files) {
    readText(file);
    if (!/\.feature(\.md)?$/.test(file))
      throw new SetupError('this is not named as a feature', 'Let its name end in .feature.', { file });
  }
  return files
    .sort()
    .map((file) => ({ file: displayPath(file), lines: lines.split(':').slice(1).map(Number) }));
}

function isDefined(text: string, support: ISupportCodeLibrary): boolean {
  // Cucumber's types do not show the definitions, though it hands them to every format.
  const { stepDefinitions } = support as unknown as {
    stepDefinitions: { matchesStepName(text: string): boolean }[];
  };
  return stepDefinitions.some((definition) => definition.matchesStepName(text));
}
