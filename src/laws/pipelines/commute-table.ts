import type { Subject } from '../../contract/subject.ts';
import { counted } from '../../core/finding.ts';
import type { Commutation, Order } from './chains.ts';

/** How the two orders of two stages compare. */
export interface PairResult {
  stages: Order;
  agreement: Commutation;
}

const PHRASES: [Commutation, string][] = [
  ['same', 'commutes with'],
  ['different', 'does not commute with'],
  ['unknown', 'could not be judged with'],
];

/** A line for each stage, which unlike a grid stays narrow with many stages or long names. */
export function describePairs({ name, stages }: Subject, pairs: PairResult[], messages: number): string {
  const width = Math.max(...stages.map((stage) => stage.name.length));
  const rows = stages.map((stage, index) => {
    const clauses = PHRASES.flatMap(([agreement, phrase]) => {
      const alike = pairs.filter((pair) => pair.agreement === agreement && pair.stages.includes(index));
      const partners = stages.filter(
        (_, at) => at !== index && alike.some((pair) => pair.stages.includes(at)),
      );
      return partners.length > 0 ? [`${phrase} ${partners.map((partner) => partner.name).join(', ')}`] : [];
    });
    return `  ${stage.name.padEnd(width)}  ${clauses.join('; ')}`;
  });
  return [`The stages of "${name}" in pairs, on ${counted(messages, 'message')}:`, ...rows].join('\n');
}
