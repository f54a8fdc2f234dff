import { type Contrast, contrast } from '../checks/contrast.ts';
import type { Fault } from '../checks/fault.ts';
import { nothingGetsThrough } from '../checks/verdict.ts';
import { placesWaived } from '../contract/contract.ts';
import { defineLaw } from '../engine/law.ts';
import type { Message } from '../json/message.ts';
import { formatPointer } from '../json/pointer.ts';
import { messagesOf } from '../script/history.ts';
import { findingOf } from './comparison.ts';
import type { Lab } from './lab.ts';
import { type Disagreement, nextSecondAfter } from './noise.ts';
import { type Experiment, faultOf, shrink } from './shrink.ts';
import { survey } from './survey.ts';

export const deterministic = defineLaw({
  name: 'deterministic',
  about: `
    Two identical runs agree, \`volatile\` aside. The order of outputs does not count.

    The report gives the \`volatile\` line to add. No other law is blamed for what varies between identical runs.`,
  isWaivableAtPointer: true,
  title: 'Two identical runs agree',
  sentence: 'a second run gives the same result',
  async judge(lab, { valid }) {
    const { usable, endedAt } = await survey(lab, valid);
    if (usable.length === 0) return nothingGetsThrough();
    await nextSecondAfter(endedAt);
    await lab.noise.probe(lab.batch(usable));
    const [first] = lab.noise.disagreements;
    return { cases: usable.length, faults: first ? [await explain(lab, first)] : [] };
  },
});

async function explain(lab: Lab, { history, contrasts }: Disagreement): Promise<Fault> {
  const { contract } = lab;
  const pointers = [...contract.volatile, ...lab.noise.places]
    .map(formatPointer)
    .map((each) => (/^[\w/*.-]+$/.test(each) ? each : JSON.stringify(each)));
  const first = contrasts[0] as Contrast;
  const wording = {
    law: 'deterministic' as const,
    kind: 'noise',
    summary: 'Two identical runs came out differently.',
    cause: first.place
      ? `A timestamp or a random value. If it is meant, put this in the contract: volatile: [${pointers.join(', ')}]`
      : 'A race, a random choice, or state that outlives the process ("setup" in the stage file can clear it).',
    labels: ['first run', 'second run'] as [string, string],
  };
  const ignore = [...contract.volatile, ...placesWaived(contract, 'deterministic')];
  const twice =
    (pause: () => Promise<void>): Experiment =>
    async (messages) => {
      const one = await lab.afresh(lab.batch(messages));
      await pause();
      const two = await lab.afresh(lab.batch(messages));
      return {
        history: two,
        findings: contrast([one], [two], contract, ignore).map((each) => findingOf(each, wording)),
      };
    };
  const atOnce = twice(async () => {});

  const suspect = first.suspects[0] as Message | undefined;
  if (suspect && first.place) {
    const isQuick =
      (await atOnce([suspect])).findings.length > 0 && (await atOnce([suspect])).findings.length > 0;
    const observed = await (isQuick ? atOnce : twice(() => nextSecondAfter(Date.now())))([suspect]);
    const [finding] = observed.findings;
    const evidence = finding && { messages: [suspect], finding, history: observed.history };
    if (evidence)
      return isQuick ? (await shrink(lab, atOnce, evidence)).fault : faultOf(evidence, 'confirmed', 3);
  }
  return (
    await shrink(lab, atOnce, {
      messages: messagesOf(history, 'sent'),
      finding: findingOf(first, wording),
      history,
    })
  ).fault;
}
