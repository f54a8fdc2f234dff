import { contractAsWired } from '../../contract/ports/as-wired.ts';
import type { Message } from '../../core/message.ts';
import { blocked, combine, nothingGetsThrough } from '../../core/verdict.ts';
import { baselineOf } from '../../engine/baseline/baseline.ts';
import { defineLaw } from '../../engine/law.ts';
import { spread, withoutLongMessages } from '../../engine/sample.ts';
import { FaultSet } from '../../engine/shrinking/fault-set.ts';
import type { Experiment } from '../../engine/shrinking/shrink.ts';
import { checkRules, isMistakeInRule, type RulesChecked, verdictOfRules } from '../../judge/checks/rules.ts';
import { HAS_RULES } from '../conditions.ts';

/** How many messages are run alone where a batch does not show whose output is whose. */
const MOST_ALONE = 24;

export const rules = defineLaw({
  name: 'rules',
  about: `
    Each of the contract's \`rules\` is true of each message inside \`when\` and what came of it. The numbers and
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
    async function judge(messages: Message[]): Promise<RulesChecked> {
      const history = await session.run(messages);
      const checked = checkRules(history, subject);
      await faultSet.addAll(messages, {
        history,
        findings: checked.findings.filter(({ suspects }) => suspects.length <= 1),
      });
      return checked;
    }

    const batch = await judge(usable);
    const unpaired = [...new Set(batch.unpaired)];
    const candidates = withoutLongMessages(subject.pipeline && unpaired.length > 0 ? usable : unpaired);
    const aimed = candidates.filter(({ origin }) => origin?.startsWith("a rule's"));
    const judged = new Map(batch.judged);
    for (const message of new Set([
      ...candidates.slice(0, MOST_ALONE / 4),
      ...spread(aimed, MOST_ALONE),
      ...spread(candidates, MOST_ALONE / 4),
    ]))
      for (const [rule] of (await judge([message])).judged)
        if (!batch.judged.has(rule)) judged.set(rule, (judged.get(rule) ?? 0) + 1);
    // Last, since one message alone explains a failure better, and may show that the mistake is in the rule.
    const ofCrowds = batch.findings.filter(
      ({ kind }) =>
        !faultSet.faults.some((fault) => isMistakeInRule(fault) && fault.summary.includes(`"${kind}"`)),
    );
    await faultSet.addAll(usable, { history: await session.run(usable), findings: ofCrowds });

    const all = subject.pipeline
      ? subject.stages.flatMap((stage) => contractAsWired(stage).rules)
      : contract.rules;
    const idle = all.find((rule) => !judged.has(rule));
    return combine([
      {
        ...verdictOfRules(faultSet.faults, Math.min(usable.length, ...judged.values())),
        note: contract.inapplicable?.['some rules'],
      },
      ...(idle
        ? [blocked(['no-loss', 'conforms'], `nothing came out that the rule "${idle.name}" could judge`)]
        : []),
    ]);
  },
});
