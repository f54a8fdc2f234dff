import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { SetupError } from '../contract/files/setup-error.ts';
import { suggest } from '../contract/files/suggest.ts';

const BUILT_IN =
  'junit html message json pretty progress progress-bar summary rerun snippets usage usage-json'.split(' ');

/** One `--format NAME:FILE`. With no file, the report goes to stdout. */
export interface ReportTarget {
  name: string;
  file?: string;
}

export function reportTargets(formats: readonly string[] = []): ReportTarget[] {
  return formats.map((format) => {
    const [name = '', file] = format.split(/:(.*)/s);
    return { name, file: file || undefined };
  });
}

/** The `--format` options of a command line, even of one that is otherwise wrong. */
export function formatsAmong(args: string[]): string[] {
  const options = { format: { type: 'string', short: 'f', multiple: true } } as const;
  const { format = [] } = parseArgs({ args, options, strict: false }).values;
  return [format].flat().filter((each) => typeof each === 'string');
}

/** Reports are written after the run, so their options are validated first, to fail early. */
export function refuseBadTargets(targets: ReportTarget[], json = false): void {
  const taken = new Map(json ? [['stdout', '--json']] : []);
  for (const { name, file } of targets) {
    if (!isFormat(name)) throw new SetupError(`there is no format "${name}"`, suggest(name, BUILT_IN));
    const place = file ? resolve(file) : 'stdout';
    if (taken.has(place))
      throw new SetupError(
        `${taken.get(place)} and --format both want ${file ?? 'stdout'}`,
        'Give each format a file of its own, as in junit:report.xml.',
      );
    taken.set(place, `--format ${name}`);
  }
}

/** Cucumber also takes the path or the package of a user's own format. */
function isFormat(name: string): boolean {
  if (BUILT_IN.includes(name) || existsSync(name)) return true;
  try {
    return !name.startsWith('.') && Boolean(import.meta.resolve(name));
  } catch {
    return false;
  }
}
