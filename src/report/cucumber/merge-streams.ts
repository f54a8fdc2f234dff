import { isDeepStrictEqual } from 'node:util';
import type { Envelope } from '@cucumber/messages';
import { SetupError } from '../../contract/files/setup-error.ts';
import type { ShardFile } from './shards.ts';

/** Every shard reads all the features and steps, and so reports the same things under ids of its own. */
const SHARED = ['source', 'gherkinDocument', 'pickle', 'parameterType', 'stepDefinition', 'hook'] as const;
const ID = /"[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}"/g;

/** One stream, as if one run had done the work of all. */
export function mergeStreams(shards: [ShardFile, ...ShardFile[]]): Envelope[] {
  const [first] = shards;
  const bodies = shards.flatMap((shard) => {
    const ids = idMap(shard, first);
    const own = shard.envelopes.filter(
      (envelope) => !isShared(envelope) && !envelope.meta && !envelope.testRunStarted,
    );
    return own.map(
      (envelope) => JSON.parse(JSON.stringify(envelope).replace(ID, (id) => ids.get(id) ?? id)) as Envelope,
    );
  });
  const timestamp = shards.map(({ endedAt }) => endedAt).reduce((a, b) => (b.seconds > a.seconds ? b : a));
  return [
    ...first.envelopes.filter((envelope) => isShared(envelope) || envelope.meta || envelope.testRunStarted),
    ...bodies,
    { testRunFinished: { timestamp, success: shards.every(({ success }) => success) } },
  ];
}

function isShared(envelope: Envelope): boolean {
  return SHARED.some((kind) => envelope[kind]);
}

function idMap(shard: ShardFile, reference: ShardFile): Map<string, string> {
  if (!isDeepStrictEqual(sourcesOf(shard), sourcesOf(reference))) {
    throw new SetupError(
      `this run had other features or steps than ${reference.file}`,
      'Merge the shards of one run.',
      { file: shard.file },
    );
  }
  const theirs = sharedIds(reference);
  return new Map(sharedIds(shard).map((id, index) => [`"${id}"`, `"${theirs[index]}"`]));
}

function sourcesOf({ envelopes }: ShardFile): unknown[] {
  return envelopes.flatMap(({ source, stepDefinition }): unknown => source ?? stepDefinition?.pattern ?? []);
}

function sharedIds({ envelopes }: ShardFile): string[] {
  const ids: string[] = [];
  const visit = (part: unknown): void => {
    if (typeof part !== 'object' || part === null) return;
    if ('id' in part && typeof part.id === 'string') ids.push(part.id);
    for (const child of Object.values(part)) visit(child);
  };
  visit([envelopes.filter(isShared), envelopes.filter(({ testRunStarted }) => testRunStarted)]);
  return ids;
}
