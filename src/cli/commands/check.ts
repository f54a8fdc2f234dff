import { randomInt } from 'node:crypto';
import { SetupError } from '../../contract/files/setup-error.ts';
import { parseDuration } from '../../contract/stage.ts';
import type { Subject } from '../../contract/subject.ts';
import type { Law } from '../../engine/law.ts';
import { allLaws, lawNamed, lawsFor, withinReach } from '../../laws/catalogue.ts';
import { runLaws } from '../run-laws.ts';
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
  const named = options.law?.map((name) => lawNamed(name));
  const { root, targets } = findTargets(word, command, options);
  const lawsOf = ({ stages, pipeline }: Subject): Law[] => {
    const laws = named
      ? allLaws().filter((law) => named.includes(law))
      : lawsFor({ contract: pipeline ? undefined : stages[0]?.contract, stages });
    return word === undefined ? withinReach(laws, stages) : laws;
  };
  return runLaws(
    {
      root,
      seed: options.seed ?? randomInt(1_000_000),
      searchMs: options.for === undefined ? undefined : parseDuration(options.for),
      targets: targets.map((target) => ({ ...target, laws: lawsOf(target.subject) })),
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
