import { accessSync, constants, mkdirSync, rmSync, statSync, truncateSync } from 'node:fs';
import { dirname } from 'node:path';
import { PassThrough } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { SetupError } from '../contract/files/setup-error.ts';
import { partOf, writeWhole } from '../contract/files/write-whole.ts';
import { type FinishedRun, writeFormat } from '../report/formats.ts';
import { watchForExit } from '../rig/platform/exit-hooks.ts';
import type { ReportTarget } from './format-option.ts';
import { writeStdout } from './print-json.ts';

/** Removes an earlier run's reports, so that they are not mistaken for this run's if it is interrupted. */
export function prepareReportFiles(targets: ReportTarget[]): void {
  for (const target of targets) {
    try {
      if (target.file) prepare(target.file);
    } catch (error) {
      throw cannotWrite(target, error);
    }
  }
}

function prepare(file: string): void {
  mkdirSync(dirname(file), { recursive: true });
  const stats = statSync(file, { throwIfNoEntry: false });
  if (stats?.isDirectory()) throw new Error('it is a folder');
  if (partOf(file) !== file) {
    accessSync(dirname(file), constants.W_OK);
    rmSync(file, { force: true });
  } else if (stats?.isFile()) {
    // The path is a symbolic link: keep the link, and empty its target.
    truncateSync(file);
  }
}

/** Writes each report, stdout's last since it cannot be rewritten. Stops at the first failure, and returns it. */
export async function writeReports(
  targets: ReportTarget[],
  run: FinishedRun,
): Promise<{ target: ReportTarget; error: SetupError } | undefined> {
  watchForExit();
  for (const target of targets.toSorted((left, right) => Number(!left.file) - Number(!right.file))) {
    try {
      await writeReport(target, run);
    } catch (error) {
      return { target, error: cannotWrite(target, error) };
    }
  }
  return undefined;
}

async function writeReport({ name, file }: ReportTarget, run: FinishedRun): Promise<void> {
  if (!file) {
    // The steps are over, so stdout need no longer be diverted.
    process.stdout.write = writeStdout;
    return writeFormat(name, run, process.stdout);
  }
  const stream = new PassThrough();
  const content = buffer(stream);
  await writeFormat(name, run, stream);
  stream.end();
  writeWhole(file, await content);
}

function cannotWrite({ name, file = 'stdout' }: ReportTarget, error: unknown): SetupError {
  return new SetupError(
    `cannot write the ${name} report to ${file}: ${(error as Error).message}`,
    'Check the name and the file that --format gives.',
  );
}
