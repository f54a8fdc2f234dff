import { join, resolve } from 'node:path';
import { hideRunsFromGit, runsFolder } from '../../contract/files/run-files.ts';
import { describeLocation, displayPath, SetupError } from '../../contract/files/setup-error.ts';
import { findProjectRoot, Project } from '../../contract/project.ts';
import { counted } from '../../core/finding.ts';
import { withTexts } from '../../core/json/texts.ts';
import { unguardedIn } from '../../core/strength.ts';
import { withoutCredentials } from '../../io/transports/credentials.ts';
import { listUnguarded } from '../../report/strength.ts';
import { printable } from '../../report/text.ts';
import { watchForExit } from '../../rig/platform/exit-hooks.ts';
import { buildModel } from '../../tools/specs/build-model.ts';
import { findDrift } from '../../tools/specs/drift.ts';
import type { Model, Standing } from '../../tools/specs/model.ts';
import { refuseForeignFiles, writeFolder } from '../../tools/specs/output-folder.ts';
import type { Page } from '../../tools/specs/pages/page.ts';
import { pagesOf } from '../../tools/specs/pages/pages.ts';
import { readinessOf, tally } from '../../tools/specs/readiness.ts';
import { markdownFiles } from '../../tools/specs/rendering/markdown.ts';
import { siteFiles } from '../../tools/specs/rendering/site.ts';
import { readStore } from '../../tools/specs/results/result-store.ts';

export interface DocsOptions {
  check?: boolean;
  site?: string;
}

const REFRESH = '"stagecheck test" and "stagecheck check"';

export async function docs(options: DocsOptions): Promise<number> {
  if (options.check && options.site !== undefined)
    throw new SetupError('--check writes nothing, so it has no use for --site', 'Give one or the other.');
  if (options.site === '') throw new SetupError('--site names no folder', 'Write --site FOLDER.');
  const root = findProjectRoot('.') ?? process.cwd();
  const { results, damaged, otherVersion } = readStore(root);
  for (const file of damaged) warn(file, 'it is damaged');
  for (const file of otherVersion) warn(file, 'another version of stagecheck wrote it');
  const model = await buildModel(new Project(root), results);
  if (model.contracts.length === 0)
    throw new SetupError(
      'there is no contract to describe here',
      'Write contracts/NAME.contract.yaml, or run this in a project.',
    );

  const pages = withTexts(pagesOf(model), withoutCredentials);
  const folder = join(root, 'reports', 'specs');
  if (options.check) return checkDrift(folder, pages, standingsIn(model));

  const markdown = markdownFiles(pages);
  const site = siteFiles(pages);
  const siteFolder = options.site === undefined ? join(runsFolder(root), 'site') : resolve(options.site);
  refuseForeignFiles(folder, markdown);
  refuseForeignFiles(siteFolder, site);
  watchForExit();
  writeFolder(folder, markdown);
  writeFolder(siteFolder, site);
  // Before any run, nothing has yet told git to ignore this folder.
  if (options.site === undefined) hideRunsFromGit(root);
  console.log(`Site:     ${printable(displayPath(join(siteFolder, 'index.html')))}`);
  console.log(`Markdown: ${printable(displayPath(join(folder, 'README.md')))} (${markdown.size} pages)`);
  const gaps = tally(standingsIn(model), 'stale', 'not run');
  if (gaps.length > 0) console.log(`Results:  ${gaps.join(', ')}. ${REFRESH} bring them up to date.`);
  explainUnguarded(model);
  return 0;
}

function explainUnguarded(model: Model): void {
  for (const spec of model.contracts)
    for (const lineUp of spec.lineUps) {
      const { fields, isWeak } = readinessOf(model, spec, lineUp);
      if (!isWeak) continue;
      const unguarded = unguardedIn(fields);
      const heading = `Unproven: ${lineUp.label}. Neither its contract nor a scenario guards ${unguarded.length} of ${counted(fields.length, 'field')} that it writes:`;
      console.log([printable(heading), ...listUnguarded(unguarded, 'the site')].join('\n'));
    }
}

function checkDrift(folder: string, pages: Page[], standings: Standing[]): number {
  const drift = findDrift(folder, markdownFiles(pages, true));
  const name = printable(displayPath(folder));
  const count = (wanted: string): number => standings.filter(({ state }) => state === wanted).length;
  console.log(drift.length > 0 ? `${name} is out of date:` : `${name} is up to date.`);
  for (const { problem, ...location } of drift)
    console.log(`  ${problem.padEnd(9)}  ${printable(describeLocation(location))}`);
  if (drift.length > 0)
    console.log(
      `Run ${count('stale') + count('not run') > 0 ? `${REFRESH}, then ` : ''}"stagecheck docs", and commit the files.`,
    );
  if (count('not run') > 0) {
    console.log(
      `Not compared: ${count('not run')} of ${standings.length} results, which have not been run here. To compare them, first run ${REFRESH}.`,
    );
  }
  return drift.length > 0 ? 1 : 0;
}

function standingsIn({ contracts, pipelines, features }: Model): Standing[] {
  const rows = [
    ...[...contracts, ...pipelines].flatMap(({ laws }) => laws),
    ...features.flatMap(({ scenarios }) => scenarios),
  ];
  return rows.flatMap(({ standings }) => [...standings.values()]);
}

function warn(file: string, why: string): void {
  console.error(`Left out the results in ${printable(displayPath(file))}: ${why}.`);
}
