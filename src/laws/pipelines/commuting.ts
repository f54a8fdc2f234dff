import type { Fault } from '../../core/fault.ts';
import { counted, type Finding } from '../../core/finding.ts';
import { formatPointer } from '../../core/json/pointer.ts';
import type { Message } from '../../core/message.ts';
import { badEnding, messagesOf } from '../../core/script/history.ts';
import type { Verdict } from '../../core/verdict.ts';
import { unknown } from '../../core/verdict.ts';
import { type Evidence, faultOf, investigate } from '../../engine/shrinking/shrink.ts';
import { shrinkList } from '../../engine/shrinking/shrink-list.ts';
import { unmet } from '../../judge/checks/expectations/expectation.ts';
import type { Chains, TwoOrders } from './chains.ts';

/** Judges a claim about two stages, which are run on their own in both orders. */
export type PairClaim = (
  chains: Chains,
  orders: TwoOrders,
  messages: Message[],
) => Promise<Verdict & { witness?: Fault }>;

/** A stage that picks among values at random shows one difference in all these runs at most once in 4⁵ times. */
const STEADY_RUNS = 5;

export const commute: PairClaim = async (chains, orders, messages) => {
  const faults = await investigate(chains.session, chains.comparing(orders), messages);
  return faults.length > 0
    ? { cases: messages.length, faults }
    : whereNoneDiffer(chains, orders, messages, []);
};

export const doNotCommute: PairClaim = async (chains, orders, messages) => {
  const { findings, history } = await chains.comparing(orders)(messages);
  const [finding] = findings;
  if (!finding) {
    const alike = unmet(`Both orders give the same outputs, on ${counted(messages.length, 'message')}.`);
    return whereNoneDiffer(chains, orders, messages, [
      faultOf({ messages, finding: alike, history }, 'unshrunk'),
    ]);
  }
  const witness = await witnessOf(chains, orders, messages, finding);
  if (!witness) return unknown('the two orders differed once, and not again');
  // What turned out to vary is left out from now on, and a real difference may remain.
  if (!(await isSteady(chains, orders, witness.messages))) return doNotCommute(chains, orders, messages);
  const [one, two] = orders[0].map((index) => chains.session.subject.stages[index]?.name);
  const shown = { ...witness.finding, summary: `"${one}" and "${two}" do not commute.`, cause: undefined };
  return {
    cases: messages.length,
    faults: [],
    witness: { ...faultOf({ ...witness, finding: shown }, 'unshrunk'), log: [] },
  };
};

/**
 * The fewest messages on which the orders differ again. Their values are not shrunk, so that a passing step
 * stays quick.
 */
async function witnessOf(
  chains: Chains,
  orders: TwoOrders,
  messages: Message[],
  { suspects }: Finding,
): Promise<Evidence | undefined> {
  const experiment = chains.comparing(orders);
  let witness: Evidence | undefined;
  const differ = async (some: Message[]): Promise<boolean> => {
    // Copies, so that they run in fresh processes.
    const { findings, history } = await experiment(some.map((message) => ({ ...message })));
    if (findings[0]) witness = { messages: some, finding: findings[0], history };
    return findings.length > 0;
  };
  const suspect = messages.find((message) => suspects.includes(message));
  if (suspect && (await differ([suspect]))) return witness;
  if (await differ(messages)) await shrinkList(messages, differ);
  return witness;
}

/** Whether each order gives the same in several fresh processes, apart from what is known to vary. */
async function isSteady(chains: Chains, orders: TwoOrders, messages: Message[]): Promise<boolean> {
  const copies = messages.map((message) => ({ ...message }));
  for (const session of orders.map((order) => chains.sessionFor(order))) {
    const known = (): string => JSON.stringify([session.noise.places, session.noise.isPervasive]);
    const before = known();
    for (let run = 1; run < STEADY_RUNS; run++) {
      await session.noise.probe(session.batch(copies));
      if (known() !== before) return false;
    }
  }
  return true;
}

/** That no difference was found means something only if there were outputs to compare. */
async function whereNoneDiffer(
  chains: Chains,
  orders: TwoOrders,
  messages: Message[],
  faults: Fault[],
): Promise<Verdict> {
  if (chains.isRandom(orders)) return unknown('outputs come and go between identical runs');
  const session = chains.sessionFor(orders[0]);
  const history = await session.run(messages);
  if (badEnding(history)) return unknown('the two stages crash or hang in both orders');
  if (messagesOf(history, 'received').length === 0) return unknown('nothing comes out of either order');
  const noise = [
    ...new Set(orders.flatMap((order) => chains.sessionFor(order).noise.places.map(formatPointer))),
  ];
  const note = `Identical runs of two stages of "${chains.session.subject.name}" differ at ${noise.join(', ')}, which comparisons therefore left out.`;
  return { cases: messages.length, faults, note: noise.length > 0 ? note : undefined };
}
