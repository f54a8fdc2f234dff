import { unmet } from '../checks/expectation.ts';
import type { Fault } from '../checks/fault.ts';
import { counted, type Finding } from '../checks/finding.ts';
import type { Verdict } from '../checks/verdict.ts';
import { unknown } from '../checks/verdict.ts';
import type { Message } from '../json/message.ts';
import { formatPointer } from '../json/pointer.ts';
import { badEnding, messagesOf } from '../script/history.ts';
import type { Chains, TwoOrders } from './chains.ts';
import { type Evidence, faultOf, investigate } from './shrink.ts';
import { shrinkList } from './shrink-list.ts';

/** Judges a claim about two stages, which are run on their own in both orders. */
export type PairClaim = (
  chains: Chains,
  orders: TwoOrders,
  messages: Message[],
) => Promise<Verdict & { witness?: Fault }>;

/** A stage that picks among values at random shows one difference in all these runs at most once in 4⁵ times. */
const STEADY_RUNS = 5;

export const commute: PairClaim = async (chains, orders, messages) => {
  const faults = await investigate(chains.lab, chains.comparing(orders), messages);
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
  const [one, two] = orders[0].map((index) => chains.lab.subject.stages[index]?.name);
  const shown = { ...witness.finding, summary: `"${one}" and "${two}" do not commute.`, cause: undefined };
  return {
    cases: messages.length,
    faults: [],
    witness: { ...faultOf({ ...witness, finding: shown }, 'unshrunk'), log: [] },
  };
};

/** The fewest of the messages on which the orders differ again. Their values stay: a passing step should be quick. */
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
  for (const lab of orders.map((order) => chains.labFor(order))) {
    const known = (): string => JSON.stringify([lab.noise.places, lab.noise.isPervasive]);
    const before = known();
    for (let run = 1; run < STEADY_RUNS; run++) {
      await lab.noise.probe(lab.batch(copies));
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
  const lab = chains.labFor(orders[0]);
  const history = await lab.run(messages);
  if (badEnding(history)) return unknown('the two stages crash or hang in both orders');
  if (messagesOf(history, 'received').length === 0) return unknown('nothing comes out of either order');
  const noise = [...new Set(orders.flatMap((order) => chains.labFor(order).noise.places.map(formatPointer)))];
  const note = `Identical runs of two stages of "${chains.lab.subject.name}" differ at ${noise.join(', ')}, which comparisons therefore left out.`;
  return { cases: messages.length, faults, note: noise.length > 0 ? note : undefined };
}
