import type { LawName } from '../contract/promises/names.ts';
import { withoutRepeats } from '../contract/promises/repeats.ts';
import type { Finding } from '../core/finding.ts';
import type { Message } from '../core/message.ts';
import type { History } from '../core/script/history.ts';
import type { Script } from '../core/script/script.ts';
import type { Contrast } from '../judge/checks/comparison/contrast.ts';
import type { Session } from './session.ts';
import type { Experiment } from './shrinking/shrink.ts';

/** Two ways of running the same messages that must come to the same result. */
export interface Comparison {
  law: LawName;
  kind: string;
  summary: string;
  cause?: string;
  /** Compare only the main output, since the named outputs are allowed to differ. */
  isMainOnly?: boolean;
  /** What to call each way in a report. */
  labels: [before: string, after: string];
  scripts(messages: Message[]): [before: Script[], after: Script[]] | Promise<[Script[], Script[]]>;
}

export function comparing(session: Session, comparison: Comparison): Experiment {
  return async (messages) => {
    const [before, after] = await comparison.scripts(withoutRepeats(session.contract, messages));
    const agreed = await session.noise.agreedEarly(comparison.law, before, after);
    if (agreed) return { history: agreed.at(-1) as History, findings: [] };
    const contrasts = await session.noise.compare(comparison.law, before, after);
    const history = await session.recall((after[0] ?? before[0]) as Script);
    return {
      history,
      findings: contrasts
        .filter(({ output }) => !(output && comparison.isMainOnly))
        .map((each) => findingOf(each, comparison)),
    };
  };
}

export function findingOf(
  { before, after, at, place, suspects, isLead }: Contrast,
  { law, kind, summary, cause, labels }: Omit<Comparison, 'scripts'>,
): Finding {
  return {
    law,
    kind,
    summary,
    cause,
    place,
    suspects,
    isLead,
    facts: [...at, [labels[0], before], [labels[1], after]],
  };
}
