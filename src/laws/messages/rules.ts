import { contractAsWired } from '../../contract/ports/as-wired.ts';
import type { Rule } from '../../contract/rules/rule.ts';
import { counted } from '../../core/finding.ts';
import type { Message } from '../../core/message.ts';
import { blocked, combine, nothingGetsThrough } from '../../core/verdict.ts';
import { baselineOf } from '../../engine/baseline/baseline.ts';
import { defineLaw } from '../../engine/law.ts';
import { spread, withoutLongMessages } from '../../engine/sample.ts';
import { FaultSet } from '../../engine/shrinking/fault-set.ts';
import type { Experiment } from '../../engine/shrinking/shrink.ts';
import { checkRules, verdictOfRules } from '../../judge/checks/rules.ts';
import { HAS_RULES } from '../conditions.ts';

/** How many messages are run alone where a batch does not show whose output is whose. */
const MOST_ALONE = 40;

export const rules = defineLaw({
  name: 'rules',
  about: `
    Each of the contract's [\`rules\`](rules.md) is true of each message inside \`when\` and what came of it. The numbers and
    strings that a rule spells out are sent, with their neighbours.`,
  isListed: ({ stages, contract }) =>
    [contract, ...stages.map((stage) => stage.contract)].some((each) => each?.rules.length),
  applies: HAS_RULES,
  title: 'What the stage computes is right',
  sentence: 'every rule of the contract holds',
  async judge(session, { valid }) {
    const { subject, contract } = session;
    const { usable } = await baselineOf(session, valid);
    if (usable.length === 0) return nothingGetsThrough();
    const experiment: Experiment = async (messages) => {
      const history = await session.run(messages);
      return { history, findings: checkRules(history, subject).findings };
    };
    const faultSet = new FaultSet(session, experiment);
    const judged = new Map<Rule, number>();
    async function judge(messages: Message[]): Promise<Message[]> {
      const history = await session.run(messages);
      const checked = checkRules(history, subject);
      for (const [rule, count] of checked.judged) judged.set(rule, (judged.get(rule) ?? 0) + count);
      await faultSet.addAll(messages, { history, findings: checked.findings });
      return checked.unpaired;
    }

    const unpaired = await judge(usable);
    const candidates = withoutLongMessages(subject.pipeline && unpaired.length > 0 ? usable : unpaired);
    const aimed = candidates.filter(({ origin }) => origin?.startsWith("a rule's"));
    const alone = new Set([
      ...candidates.slice(0, MOST_ALONE / 4),
      ...spread(aimed, MOST_ALONE),
      ...spread(candidates, MOST_ALONE / 2),
    ]);
    for (const message of alone) await judge([message]);

    const all = subject.pipeline
      ? subject.stages.flatMap((stage) => contractAsWired(stage).rules)
      : contract.rules;
    const idle = all.find((rule) => !judged.has(rule));
    const left = unpaired.length - alone.size;
    const note = [
      left > 0 &&
        `The outputs of ${counted(left, 'message')} could not be tied to them, so no rule judged those. Give the contract an "id".`,
      contract.inapplicable?.['some rules'],
    ];
    return combine([
      {
        ...verdictOfRules(faultSet.faults, Math.max(0, ...judged.values())),
        note: note.filter(Boolean).join(' ') || undefined,
      },
      ...(idle
        ? [blocked(['no-loss', 'conforms'], `nothing came out that the rule "${idle.name}" could judge`)]
        : []),
    ]);
  },
});
