import type { Envelope } from '@cucumber/messages';
import { displayPath, SetupError } from '../../contract/files/setup-error.ts';
import { suggest } from '../../contract/files/suggest.ts';
import { findProjectRoot } from '../../contract/project.ts';
import { shellWords } from '../../contract/stage.ts';
import { findFiles, readTraffic } from '../../contract/traffic.ts';
import { isObject } from '../../core/json/value.ts';
import type { JsonMessage } from '../../core/message.ts';
import { mergeStreams } from '../../report/cucumber/merge-streams.ts';
import { readShard, type Shard, shardProblems } from '../../report/cucumber/shards.ts';
import { reportTargets } from '../format-option.ts';
import { openReports, type ReportOptions } from '../reports.ts';

/** Cucumber's other formats need the step files, which `merge` does not load. */
const FORMATS = ['junit', 'html', 'message'];

export function merge(patterns: string[], options: ReportOptions): Promise<number> {
  for (const { name } of reportTargets(options.format)) {
    if (!FORMATS.includes(name)) throw new SetupError(`merge cannot write "${name}"`, suggest(name, FORMATS));
  }
  const shards = patterns
    .flatMap((pattern) => findFiles(pattern, [process.cwd()]))
    .map((file) => readShard(file, readTraffic(file, false).map(asEnvelope))) as [Shard, ...Shard[]];
  const envelopes = mergeStreams(shards);

  const reports = openReports(options, {
    root: findProjectRoot('.') ?? process.cwd(),
    seed: shards[0].scope.seed ?? 0,
    repeat: ({ file, line, run }) =>
      shellWords(['stagecheck', 'test', `${file}:${line}`, ...(run?.words ?? [])]),
    // The stages here may not be those that ran, so `docs` takes each shard's own saved results instead.
    savesResults: false,
    scope: { ...shards[0].scope, shard: { index: 1, total: 1 } },
  });
  for (const envelope of envelopes) reports.add(envelope);
  reports.results.errors.push(
    ...shardProblems(shards),
    ...shards.flatMap(({ file, errors }) => errors.map((error) => `${displayPath(file)}: ${error}`)),
  );
  return reports.close();
}

function asEnvelope({ value, origin }: JsonMessage): Envelope {
  if (isObject(value)) return value as Envelope;
  throw new SetupError(
    `${origin}: this is no message of Cucumber's`,
    'Give the files that --format message:FILE wrote.',
  );
}
