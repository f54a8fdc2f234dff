import type { Envelope } from '@cucumber/messages';
import { displayPath, SetupError } from '../../contract/files/setup-error.ts';
import { suggest } from '../../contract/files/suggest.ts';
import { findProjectRoot } from '../../contract/project.ts';
import { shellWords } from '../../contract/stage.ts';
import { findFiles, readTraffic } from '../../contract/traffic.ts';
import { isObject } from '../../core/json/value.ts';
import type { JsonMessage } from '../../core/message.ts';
import { WHOLE } from '../../core/shard.ts';
import { mergeLaws } from '../../report/cucumber/law-shards.ts';
import { mergeStreams } from '../../report/cucumber/merge-streams.ts';
import { readShard, type ShardFile, shardProblems } from '../../report/cucumber/shards.ts';
import { saveResultsOfShards } from '../../tools/specs/results/saved-results.ts';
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
    .map((file) => readShard(file, readTraffic(file, false).map(asEnvelope))) as [ShardFile, ...ShardFile[]];
  const isOfLaws = shards.some(({ scope }) => scope.command);
  const envelopes = isOfLaws ? [] : mergeStreams(shards);
  const laws = isOfLaws ? mergeLaws(shards) : [];
  const root = findProjectRoot('.') ?? process.cwd();

  const reports = openReports(options, {
    root,
    seed: shards[0].scope.seed ?? 0,
    repeat: ({ law, file, line, run }) =>
      law?.repeat ?? shellWords(['stagecheck', 'test', `${file}:${line}`, ...(run?.words ?? [])]),
    // The stages here may not be those that ran, so only the shards know what their results are of.
    savesResults: false,
    isOver: true,
    foldsExtremes: shards[0].scope.foldsExtremes,
    scope: { ...shards[0].scope, shard: WHOLE },
    shards: shards.flatMap(({ origin }) => origin ?? []),
  });
  for (const envelope of envelopes) reports.add(envelope);
  for (const [done, [law, parts]] of laws.entries()) reports.addLaw(law, parts, done + 1, laws.length);
  saveResultsOfShards(
    root,
    shards.flatMap(({ saved = [] }) => saved),
  );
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
