import { randomInt } from 'node:crypto';
import { SetupError } from '../../contract/files/setup-error.ts';
import { parseDuration } from '../../contract/stage.ts';
import type { Subject } from '../../contract/subject.ts';
import { itemsOfShard, type Shard } from '../../core/shard.ts';
import { readAccepted } from '../../engine/accepting/accepted-file.ts';
import type { Law } from '../../engine/law.ts';
import { lawsOfShard } from '../../engine/shard-laws.ts';
import { DEFAULT_SEED } from '../../gherkin/settings.ts';
import { allLaws, lawNamed, lawsFor, withinReach } from '../../laws/catalogue.ts';
import { type LawTarget, runLaws } from '../run-laws.ts';
import type { RunOptions } from '../run-options.ts';
import { afterDashes, findTargets } from '../targets.ts';

export interface CheckCommandOptions extends RunOptions {
  law?: string[];
  for?: string;
  accept?: boolean;
}

export function check(
  word: string | undefined,
  command: string[],
  options: CheckCommandOptions,
): Promise<number> {
  if (options.accept && options.for !== undefined)
    throw new SetupError(
      '--accept does not go with --for',
      'Search first: what it finds is kept, and --accept then records it.',
    );
  const { shard } = options;
  if (shard && options.accept)
    throw new SetupError('--accept does not go with --shard', 'Record the findings in one run.');
  if (shard && options.for !== undefined)
    throw new SetupError(
      '--for does not go with --shard',
      'To search on several machines, give each a --seed of its own.',
    );
  const named = options.law?.map((name) => lawNamed(name));
  const { root, targets } = findTargets(word, command, options);
  const lawsOf = ({ stages, pipeline }: Subject): Law[] => {
    const laws = named
      ? allLaws().filter((law) => named.includes(law))
      : lawsFor({ contract: pipeline ? undefined : stages[0]?.contract, stages });
    return word === undefined ? withinReach(laws, stages) : laws;
  };
  const all = targets.map((target) => ({ ...target, laws: lawsOf(target.subject) }));
  return runLaws(
    {
      root,
      // Shards cannot agree on a random seed.
      seed: options.seed ?? (shard ? DEFAULT_SEED : randomInt(1_000_000)),
      searchMs: options.for === undefined ? undefined : parseDuration(options.for),
      targets: shard ? targetsOfShard(root, all, shard) : all,
      whole: { targets: all },
      check: { isRecording: options.accept ?? false, foldsExtremes: !named },
      repeat: ({ word }, law, shared) => [
        'stagecheck',
        'check',
        word,
        '--law',
        law,
        ...shared,
        ...afterDashes(command),
      ],
    },
    options,
  );
}

function targetsOfShard(root: string, all: LawTarget[], shard: Shard): LawTarget[] {
  const accepted = readAccepted(root);
  return itemsOfShard(all, shard).flatMap(([target, part]): LawTarget[] => {
    // The fault that one law accepts changes what the others are sent, so such a stage stays whole.
    if (accepted.get(target.subject.name)?.length) return part.index === 1 ? [target] : [];
    return [{ ...target, own: lawsOfShard(target.subject, target.laws, part) }];
  });
}
