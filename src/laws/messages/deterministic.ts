import { placesWaived } from '../../contract/contract.ts';
import type { Fault } from '../../core/fault.ts';
import { memo } from '../../core/json/memo.ts';
import { formatPointer } from '../../core/json/pointer.ts';
import { copyOf, type Message } from '../../core/message.ts';
import { messagesOf } from '../../core/script/history.ts';
import { nothingGetsThrough } from '../../core/verdict.ts';
import { baselineOf } from '../../engine/baseline/baseline.ts';
import { type Disagreement, nextSecondAfter, secondAfter } from '../../engine/baseline/noise.ts';
import { findingOf } from '../../engine/comparison.ts';
import { defineLaw } from '../../engine/law.ts';
import type { Session } from '../../engine/session.ts';
import { type Experiment, exampleAmong, faultOf, shrink } from '../../engine/shrinking/shrink.ts';
import { type Contrast, contrast } from '../../judge/checks/comparison/contrast.ts';

/** Runs are cached by the identity of their messages, so copies make a second run. */
const copiesOf = memo((messages: Message[]) => messages.map(copyOf));

export const deterministic = defineLaw({
  name: 'deterministic',
  about: `
    Two identical runs agree, \`volatile\` aside. The order of outputs does not count.

    The report gives the \`volatile\` line to add. No other law is blamed for what varies between identical runs.`,
  isWaivableAtPointer: true,
  title: 'Two identical runs agree',
  sentence: 'a second run gives the same result',
  async earlyRuns(session, { valid }) {
    const { usable, endedAt } = await baselineOf(session, valid);
    return [
      {
        scripts: [session.batch(copiesOf(usable))],
        process: 'own',
        mayFollowIfReused: true,
        notBefore: secondAfter(endedAt),
      },
    ];
  },
  async judge(session, { valid }) {
    const { usable, endedAt } = await baselineOf(session, valid);
    if (usable.length === 0) return nothingGetsThrough();
    const [script, again] = [session.batch(usable), session.batch(copiesOf(usable))];
    if (!(await session.noise.agreedEarly('deterministic', [script], [again]))) {
      await nextSecondAfter(endedAt);
      await session.noise.probe(script);
    }
    const [first] = session.noise.disagreements;
    session.noise.isReported = first !== undefined;
    return { cases: usable.length, faults: first ? [await explain(session, first)] : [] };
  },
});

async function explain(session: Session, { history, contrasts }: Disagreement): Promise<Fault> {
  const { contract } = session;
  const pointers = [...contract.volatile, ...session.noise.places]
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
      const one = await session.afresh(session.batch(messages));
      await pause();
      const two = await session.afresh(session.batch(messages));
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
      return isQuick
        ? (await shrink(session, atOnce, evidence)).fault
        : { ...faultOf(evidence, 'confirmed', 3), example: exampleAmong(session, [suspect]) };
  }
  return (
    await shrink(session, atOnce, {
      messages: messagesOf(history, 'sent'),
      finding: findingOf(first, wording),
      history,
    })
  ).fault;
}
