import { isDeepStrictEqual } from 'node:util';
import type { Envelope, Timestamp } from '@cucumber/messages';
import { displayPath, SetupError } from '../../contract/files/setup-error.ts';
import { counted } from '../../core/finding.ts';
import { Results } from '../results.ts';
import { lawId } from './law-shards.ts';
import { type RunScope, type RunSummary, summaryIn } from './run-summary.ts';

const REMEDY = 'Give merge what each shard of one run wrote with --format message:FILE, once.';
const MOST_LISTED = 5;

/** What one shard wrote with `--format message:FILE`. */
export interface ShardFile extends RunSummary {
  scope: RunScope;
  file: string;
  /** The messages that come before the run's summary. */
  envelopes: Envelope[];
  /** The `file:line` of each scenario that it ran, or the name of each law. */
  performed: string[];
  endedAt: Timestamp;
}

export function readShard(file: string, messages: Envelope[]): ShardFile {
  const refuse = (problem: string, remedy = REMEDY): never => {
    throw new SetupError(problem, remedy, { file });
  };
  const endedAt =
    messages.at(-1)?.testRunFinished?.timestamp ??
    refuse('this run did not finish, or its file was cut off', 'Run that shard again.');
  const results = new Results();
  const envelopes: Envelope[] = [];
  let summary: RunSummary | undefined;
  for (const [index, message] of messages.entries()) {
    try {
      summary = summaryIn(message);
      if (summary) break;
      results.add(message);
      envelopes.push(message);
    } catch (error) {
      refuse(`message ${index + 1} is damaged, or follows one that is missing (${(error as Error).message})`);
    }
  }
  if (!summary) return refuse('this does not say which shard it is');
  const { errors, laws } = summary;
  const scope =
    summary.scope ??
    refuse(errors.length > 0 ? `this run did not start: ${errors.join('\n')}` : 'this run had no --shard');
  const performed =
    laws?.map(([law]) => lawId(law)) ?? results.scenarios.map(({ file, line }) => `${file}:${line}`);
  return { ...summary, file, envelopes, scope, performed, endedAt };
}

/** Why these shards are not one whole run. A missing scenario could hide a failure. */
export function shardProblems(shards: [ShardFile, ...ShardFile[]]): string[] {
  const problem = otherScope(shards) ?? wrongShards(shards) ?? wrongScenarios(shards);
  return problem ? [`${problem}\n  ${REMEDY}`] : [];
}

function otherScope([first, ...others]: [ShardFile, ...ShardFile[]]): string | undefined {
  const differing = (part: keyof RunScope, how: string): string | undefined => {
    const other = others.find(({ scope }) => !isDeepStrictEqual(scope[part], first.scope[part]));
    return other && `${displayPath(other.file)}: this run ${how} than ${displayPath(first.file)}`;
  };
  return (
    differing('command', 'was of another command') ??
    differing(
      'selection',
      first.scope.command
        ? 'had other stages or laws'
        : 'selected other scenarios, by its paths, --tags or --name,',
    ) ??
    differing('inputs', 'had other commands or traffic') ??
    (first.scope.command && differing('seed', 'had another --seed')) ??
    differing('swaps', 'had other --stage options')
  );
}

function wrongShards(shards: ShardFile[]): string | undefined {
  const found = shards.map(({ scope }) => scope.shard).sort((left, right) => left.index - right.index);
  if (found.every(({ index, total }, at) => index === at + 1 && total === found.length)) return undefined;
  const expected = counted(Math.max(...found.map(({ total }) => total)), 'shard');
  const names = found.map(({ index, total }) => `${index}/${total}`);
  return `These are not the ${expected} of one run: found ${names.join(', ')}.`;
}

function wrongScenarios(shards: [ShardFile, ...ShardFile[]]): string | undefined {
  const runs = new Map(shards[0].scope.selection.map((place) => [place, 0]));
  for (const place of shards.flatMap(({ performed }) => performed))
    runs.set(place, (runs.get(place) ?? 0) + 1);
  const { command } = shards[0].scope;
  // Several shards may report on one law, and their results are joined.
  const wrong = [...runs].filter(([, count]) => (command ? count === 0 : count !== 1));
  if (wrong.length === 0) return undefined;
  const listed = wrong.slice(0, MOST_LISTED).map(([place, count]) => `${place} ran ${count} times`);
  return `${counted(wrong.length, command ? 'law' : 'scenario')} did not run exactly once: ${listed.join(', ')}.`;
}
