import type { Fault } from '../../core/fault.ts';
import type { Message } from '../../core/message.ts';
import { noteOf, nothingGetsThrough, skipped } from '../../core/verdict.ts';
import { baselineOf } from '../../engine/baseline/baseline.ts';
import { defineLaw } from '../../engine/law.ts';
import { spread, withoutLongMessages } from '../../engine/sample.ts';
import { investigate } from '../../engine/shrinking/shrink.ts';
import { ANY_ORDER } from '../conditions.ts';
import { applyStage } from './apply-stage.ts';
import { Chains, type Order, type TwoOrders } from './chains.ts';
import { describePairs, type PairResult } from './commute-table.ts';

const MOST_FOR_EVERY_SUBSET = 10;
const SAMPLED_ORDERS = 12;
/** Messages times subsets: with many stages, each subset gets fewer of the generated messages. */
const WORK_BUDGET = 40_000;
const MOST_FAULTS = 3;

export const stageOrder = defineLaw({
  name: 'stage-order',
  about: `
    In a pipeline with \`order: any\`, every order of every subset of its stages gives the same outputs.

    Each subset is built from those one stage smaller, and must come out the same whichever stage came last. That
    takes n·2ⁿ⁻¹ applications of a stage and not n·n!. A few whole orders also run over real pipes, where every failure
    is confirmed. Past ten stages, every pair is checked and whole orders are sampled, and the report says so.

    When it is broken, the report says of every pair whether it commutes: whether the two stages, on their own, give the
    same outputs in both orders. A pair is left unjudged if nothing comes out of it, or if outputs come and go at random.
    In a pipeline whose order is fixed, steps state that a pair commutes or does not, as in \`examples/images\`.

    \`do not commute\` needs a difference that is the same in five fresh processes, so a stage that answers
    at random passes it at most once in 1,024 times.`,
  isWaivableAtPointer: true,
  isOfPipelines: true,
  applies: ANY_ORDER,
  title: 'The order of the stages makes no difference',
  sentence: 'every order of the stages gives the same result',
  async judge(session, { valid }) {
    const { stages, pipeline } = session.subject;
    if (!pipeline || stages.length < 2) return skipped('it takes a pipeline of two stages or more');
    if (pipeline.graph) return skipped('it takes a chain, and this is a graph');
    const usable = withoutLongMessages((await baselineOf(session, valid)).usable);
    if (usable.length === 0) return nothingGetsThrough();
    const isExhaustive = stages.length <= MOST_FOR_EVERY_SUBSET;
    const generated = usable.filter(({ generated }) => generated);
    const kept = new Set(
      spread(generated, WORK_BUDGET / (isExhaustive ? 2 ** stages.length : stages.length ** 2)),
    );
    const messages = usable.filter((message) => !message.generated || kept.has(message));

    const chains = new Chains(session, pipeline);
    const forward = [...stages.keys()];
    // Building up subsets assumes that stages depend only on values, so a few whole orders also run over real pipes.
    const whole = [
      forward.toReversed(),
      ...Array.from({ length: isExhaustive ? 1 : SAMPLED_ORDERS }, (_, index) => scatter(forward, index + 1)),
    ];
    const { conflicts, pairs } = await findConflicts(chains, messages, isExhaustive ? stages.length : 2);
    const faults: Fault[] = [];
    for (const orders of [...conflicts, ...whole.map((order): TwoOrders => [forward, order])]) {
      const isEnough = faults.length >= MOST_FAULTS || (faults.length > 0 && orders[0].length > 2);
      if (!isEnough) faults.push(...(await investigate(session, chains.comparing(orders), messages)));
    }
    const notes = [
      ...(faults.length > 0 ? [describePairs(session.subject, pairs, messages.length)] : []),
      ...(isExhaustive
        ? []
        : [
            `With more than ${MOST_FOR_EVERY_SUBSET} stages, every pair and ${whole.length} whole orders were checked, not every order.`,
          ]),
    ];
    return { cases: messages.length, faults, note: noteOf(notes, '\n') };
  },
});

/** Builds up each subset from those one smaller. Its result must be the same whichever stage came last. */
async function findConflicts(
  chains: Chains,
  messages: Message[],
  largest: number,
): Promise<{ conflicts: TwoOrders[]; pairs: PairResult[] }> {
  const pairs: PairResult[] = [];
  const { session } = chains;
  let level = [{ order: [] as Order, outputs: messages }];
  for (let size = 1; size <= largest; size++) {
    const next = new Map<string, (typeof level)[number]>();
    const conflicts: TwoOrders[] = [];
    for (const stage of session.subject.stages.keys()) {
      const sources = level.filter(({ order }) => !order.includes(stage));
      const results = await applyStage(
        chains.sessionFor([stage]),
        sources.map(({ outputs }) => outputs),
      );
      for (const [index, outputs] of results.entries()) {
        const order = [...(sources[index]?.order ?? []), stage];
        const subset = String(order.toSorted());
        const known = next.get(subset);
        if (!known) {
          next.set(subset, { order, outputs });
          continue;
        }
        const agreement = await chains.agreement([known.order, order], [known.outputs, outputs], messages);
        if (agreement === 'different') conflicts.push([known.order, order]);
        if (size === 2) pairs.push({ stages: order, agreement });
      }
    }
    // Larger subsets would only repeat the disagreement.
    if (conflicts.length > 0) return { conflicts, pairs };
    level = [...next.values()];
  }
  return { conflicts: [], pairs };
}

function scatter(order: Order, turn: number): Order {
  const rank = (index: number): number => Math.sin(index * 12.9898 + turn * 78.233);
  return order.toSorted((a, b) => rank(a) - rank(b));
}
