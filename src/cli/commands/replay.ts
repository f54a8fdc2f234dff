import { statSync } from 'node:fs';
import { requireChain } from '../../contract/subject.ts';
import { findFiles } from '../../contract/traffic.ts';
import { WHOLE } from '../../core/shard.ts';
import type { Law } from '../../engine/law.ts';
import { DEFAULT_SEED } from '../../gherkin/settings.ts';
import { lawNamed } from '../../laws/catalogue.ts';
import { quoted } from '../../report/gherkin/gherkin-text.ts';
import { STDIN, trafficName } from '../../tools/replay/traffic-blocks.ts';
import { filesOfShard } from '../../tools/replay/traffic-shards.ts';
import { ONE_PASS_LAWS, ONE_PASS_WINDOW_LAWS, onReplayOf } from '../../tools/replay/verdicts.ts';
import { runLaws } from '../run-laws.ts';
import type { RunOptions } from '../run-options.ts';
import { afterDashes, findTarget } from '../targets.ts';

export function replay(
  word: string,
  traffic: string[],
  command: string[],
  options: RunOptions,
): Promise<number> {
  const { root, target } = findTarget(word, command, options);
  requireChain(target.subject, 'replay');
  const files = [
    ...new Set(traffic.flatMap((name) => (name === STDIN ? name : findFiles(name, [process.cwd()])))),
  ];
  const names = [...ONE_PASS_LAWS, ...(target.subject.contract.aggregation ? ONE_PASS_WINDOW_LAWS : [])];
  // The parts of a law differ only in what they send, and a replay sends one thing.
  const isListed = (law: Law): boolean => law.name !== 'rules' || law.isListed(target.subject);
  const laws = names
    .map((name) => lawNamed(name))
    .filter(isListed)
    .map((law) => ({ ...law, parts: law.parts.slice(0, 1) }));
  const { shard = WHOLE } = options;
  const isInParts = files.length > 1 || shard.total > 1;
  const passes = filesOfShard(files, target.subject, shard).map(([file, part]) =>
    onReplayOf(file, isInParts ? part : undefined),
  );
  if (passes.length === 0)
    console.error(
      `This shard has nothing to replay. What "${target.subject.name}" does may depend on earlier messages, so each file stays whole.`,
    );
  return runLaws(
    {
      root,
      seed: options.seed ?? DEFAULT_SEED,
      targets: [{ ...target, laws }],
      whole: { targets: [{ ...target, laws }], traffic: files.map(describeFile) },
      passes,
      sends: () => traffic.map((name) => `upstream replays the traffic in ${quoted(name)}`),
      repeat: (_, __, shared) => [
        'stagecheck',
        'replay',
        word,
        ...traffic,
        ...shared,
        ...afterDashes(command),
      ],
    },
    options,
  );
}

function describeFile(file: string): string {
  return file === STDIN ? trafficName(file) : `${trafficName(file)} (${statSync(file).size} bytes)`;
}
