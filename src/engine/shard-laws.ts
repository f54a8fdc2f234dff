import type { Subject } from '../contract/subject.ts';
import type { Shard } from '../core/shard.ts';
import { isToBeJudged } from './applicability.ts';
import type { Law } from './law.ts';

/** These are all judged from the baseline run. */
const BASELINE_LAWS = ['conforms', 'no-loss', 'no-duplicates', 'passthrough'];

/** The laws that one shard reports on. The first takes the baseline's laws, and those that cost no run. */
export function lawsOfShard(subject: Subject, laws: Law[], { index, total }: Shard): Law[] {
  const costly = laws.filter(
    (law) =>
      !BASELINE_LAWS.includes(law.name) &&
      !law.runsNothing &&
      law.parts.some((part) => isToBeJudged(subject, law, part)),
  );
  return laws.filter((law) => (costly.indexOf(law) + 1) % total === index - 1);
}
