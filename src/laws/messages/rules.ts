import { hasWorkFor } from '../../contract/contract.ts';
import { hasPerson } from '../../contract/person.ts';
import { contractAsWired } from '../../contract/ports/as-wired.ts';
import type { Rule } from '../../contract/rules/rule.ts';
import { counted } from '../../core/finding.ts';
import type { Message } from '../../core/message.ts';
import type { History } from '../../core/script/history.ts';
import { blocked, combine, noteOf, nothingGetsThrough } from '../../core/verdict.ts';
import { baselineOf } from '../../engine/baseline/baseline.ts';
import { type EarlyRun, mayOverlap } from '../../engine/early/early-runs.ts';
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
      const isWell = (runs: History[]): boolean =>
        runs.every((run) => checkRules(run, subject).findings.length === 0);
      const [early] = (await session.passedEarly([session.batch(messages)], isWell)) ?? [];
      const history = early ?? (await session.run(messages));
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
    const aimed = candidates.filter(({ isAimedAtRule }) => isAimedAtRule);
    const judgedAlone = new Map<Rule, number>();
    const singles = new Set([
      ...candidates.slice(0, MOST_ALONE / 4),
      ...spread(aimed, MOST_ALONE),
      ...spread(candidates, MOST_ALONE / 4),
    ]);
    const runs = [...singles].map((each): EarlyRun => ({ scripts: [session.batch([each])], process: 'own' }));
    if (runs.length > 1 && mayOverlap(subject) && !hasPerson(subject))
      await session.runEarly(runs, await session.run(usable));
    for (const message of singles)
      for (const [rule] of (await judge([message])).judged)
        judgedAlone.set(rule, (judgedAlone.get(rule) ?? 0) + 1);
    // A message that was run alone may have been counted in the batch too.
    const judged = new Map(batch.judged);
    for (const [rule, count] of judgedAlone) judged.set(rule, Math.max(count, judged.get(rule) ?? 0));
    // Last, since one message alone explains a failure better, and may show that the mistake is in the rule.
    const ofCrowds = batch.findings.filter(
      ({ rule }) => !faultSet.faults.some((fault) => isMistakeInRule(fault) && fault.rule === rule),
    );
    await faultSet.addAll(usable, { history: await session.run(usable), findings: ofCrowds });

    const all = subject.pipeline
      ? subject.stages.flatMap((stage) => contractAsWired(stage).rules)
      : contract.rules;
    const idle = all.find((rule) => !judged.has(rule));
    const busy = usable.filter(({ value = null }) => hasWorkFor(contract, value)).length;
    return combine([
      {
        ...verdictOfRules(faultSet.faults, Math.min(usable.length, ...judged.values())),
        note: noteOf([
          contract.inapplicable?.['some rules'],
          noteOnFewJudged(judged, busy, unpaired.length > 0),
        ]),
      },
      ...(idle
        ? [blocked(['no-loss', 'conforms'], `nothing came out that the rule "${idle.name}" could judge`)]
        : []),
    ]);
  },
});

/** Names the rule that judged the fewest messages, if it judged under half of those that the stage has work for. */
function noteOnFewJudged(judged: Map<Rule, number>, sent: number, hasUnpaired: boolean): string | undefined {
  const [fewest] = [...judged].sort(([, a], [, b]) => a - b);
  if (!fewest || fewest[1] >= sent / 2) return undefined;
  const why = hasUnpaired
    ? 'Nothing shows which outputs the others gave: give the contract an "id".'
    : 'The others gave no output for it to judge.';
  return `The rule "${fewest[0].name}" was judged on only ${fewest[1]} of ${counted(sent, 'message')}. ${why}`;
}
