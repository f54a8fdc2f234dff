import { requireChain } from '../../contract/subject.ts';
import { findFiles } from '../../contract/traffic.ts';
import type { Law } from '../../engine/law.ts';
import { DEFAULT_SEED } from '../../gherkin/settings.ts';
import { lawNamed } from '../../laws/catalogue.ts';
import { quoted } from '../../report/gherkin/gherkin-text.ts';
import { ONE_PASS_LAWS, ONE_PASS_WINDOW_LAWS, onReplayOf, trafficFile } from '../../tools/replay/verdicts.ts';
import { runLaws } from '../run-laws.ts';
import type { RunOptions } from '../run-options.ts';
import { afterDashes, findTarget } from '../targets.ts';

export function replay(
  word: string,
  traffic: string,
  command: string[],
  options: RunOptions,
): Promise<number> {
  const { root, target } = findTarget(word, command, options);
  requireChain(target.subject, 'replay');
  const file = trafficFile(traffic, () => findFiles(traffic, [process.cwd()]));
  const names = [...ONE_PASS_LAWS, ...(target.subject.contract.aggregation ? ONE_PASS_WINDOW_LAWS : [])];
  // The parts of a law differ only in what they send, and a replay sends one thing.
  const isListed = (law: Law): boolean => law.name !== 'rules' || law.isListed(target.subject);
  const laws = names
    .map((name) => lawNamed(name))
    .filter(isListed)
    .map((law) => ({ ...law, parts: law.parts.slice(0, 1) }));
  return runLaws(
    {
      root,
      seed: options.seed ?? DEFAULT_SEED,
      targets: [{ ...target, laws }],
      examine: onReplayOf(file),
      sends: () => [`upstream replays the traffic in ${quoted(traffic)}`],
      isReplay: true,
      repeat: (_, __, shared) => ['stagecheck', 'replay', word, traffic, ...shared, ...afterDashes(command)],
    },
    options,
  );
}
