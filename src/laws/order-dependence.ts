import { type Fault, hasRecurred } from '../checks/fault.ts';
import { counted, type Finding } from '../checks/finding.ts';
import type { Verdict } from '../checks/verdict.ts';
import { blocked, nothingGetsThrough } from '../checks/verdict.ts';
import { type JsonMessage, type Message, messageFromBytes } from '../json/message.ts';
import { messagesOf } from '../script/history.ts';
import { comparing } from './comparison.ts';
import type { Lab } from './lab.ts';
import { spread, withoutGiants } from './sample.ts';
import { faultOf, investigate } from './shrink.ts';
import { survey } from './survey.ts';

/** Another way to send the same messages: in one process or several. It works on a list of any length. */
interface Arrangement {
  label: string;
  arrange(messages: Message[]): Message[][];
}

const FEW = 4;
const REPEATED = 12;

const REVERSED: Arrangement = { label: 'in reverse', arrange: (messages) => [messages.toReversed()] };
const APART: Arrangement = {
  label: 'sent apart',
  arrange: (messages) =>
    messages.length <= FEW
      ? messages.map((message) => [message])
      : [0, 1].map((half) => messages.filter((_, at) => at % 2 === half)),
};
/** Gives each message neighbours from far away in the list, and half as many messages before it. */
const SCATTERED: Arrangement = {
  label: APART.label,
  arrange(messages) {
    const rank = (index: number): number => ((index + 1) * 0.6180339887) % 1;
    return APART.arrange(
      [...messages.keys()].sort((a, b) => rank(a) - rank(b)).map((index) => messages[index] as Message),
    );
  },
};

export async function judgeOrder(lab: Lab, valid: JsonMessage[]): Promise<Verdict> {
  const { usable, faults: surveyed } = await survey(lab, valid);
  // A fault that takes an earlier message to bring about breaks this law too, and is told once.
  const shared = surveyed.find(
    (fault) =>
      fault.input.length > 1 && hasRecurred(fault) && !fault.explainedBy && fault.kind !== 'not-json',
  );
  if (shared && shared.law !== 'expectation') {
    return { cases: valid.length, faults: [{ ...shared, law: 'message-order', sameAs: shared.law }] };
  }
  if (usable.length === 0) return nothingGetsThrough();
  const faults = await orderFaults(lab, valid);
  if (faults.length === 0 && lab.noise.isPervasive)
    return blocked(['deterministic'], 'identical runs already disagree: see deterministic');
  const own = faults.map(
    (fault): Fault =>
      fault.law === 'no-duplicates' ? { ...fault, law: 'message-order', sameAs: fault.law } : fault,
  );
  return { cases: usable.length, faults: own };
}

/** Whether what the stage does with one message may depend on others, by design or by fault. */
export async function remembers(lab: Lab, valid: JsonMessage[]): Promise<boolean> {
  return lab.contract.stateful || (await judgeOrder(lab, valid)).faults.length > 0;
}

export function orderFaults(lab: Lab, valid: JsonMessage[]): Promise<Fault[]> {
  return lab.remember('message-order', valid, async () => {
    const { usable } = await survey(lab, valid);
    const modest = withoutGiants(usable);
    const trials: [Message[], Arrangement][] = [
      [usable, REVERSED],
      [usable, SCATTERED],
      [spread(modest, REPEATED).flatMap((message) => [message, message]), APART],
      ...(modest.length <= FEW
        ? orders(modest).map((order): [Message[], Arrangement] => [order, APART])
        : []),
    ];
    for (const [messages, { label, arrange }] of usable.length > 0 ? trials : []) {
      const experiment = comparing(lab, {
        law: 'message-order',
        kind: 'order',
        summary: 'What a message yields depends on the messages before it.',
        cause:
          'Something outlives its message: a reused variable or buffer, or a cache with too short a key. If that is by design, set "stateful: true".',
        labels: [label, 'as listed'],
        scripts: (some) => [arrange(some).map((batch) => lab.batch(batch)), [lab.batch(some)]],
      });
      const [fault] = await investigate(lab, experiment, messages);
      if (fault) return [await asRepeat(lab, fault)];
    }
    return [];
  });
}

function orders<T>(items: T[]): T[][] {
  if (items.length < 2) return [items];
  return items.flatMap((item, index) => orders(items.toSpliced(index, 1)).map((rest) => [item, ...rest]));
}

/** For an expand, yielding more among others than alone is `no-duplicates`. */
async function asRepeat(lab: Lab, fault: Fault): Promise<Fault> {
  const { contract } = lab;
  if (contract.kind !== 'expand' || fault.input.length > FEW) return fault;
  const messages = fault.input.map((line) => messageFromBytes(Buffer.from(line, 'latin1')));
  const count = async (batches: Message[][]): Promise<number> =>
    (await lab.recallAll(batches.map((batch) => lab.batch(batch)))).flatMap((run) =>
      messagesOf(run, 'received'),
    ).length;
  const alone = await count(messages.map((message) => [message]));
  for (const order of [messages, messages.toReversed()]) {
    const together = await count([order]);
    if (together <= alone) continue;
    const facts: Finding['facts'] = [
      ['together', counted(together, 'output')],
      ['each alone', `${alone} in all`],
    ];
    const summary = 'A message yields more among others than it does alone.';
    const finding: Finding = {
      law: 'no-duplicates',
      kind: 'carried-over',
      summary,
      facts,
      cause: fault.cause,
      suspects: [],
    };
    return faultOf({ messages: order, finding, history: await lab.run(order) }, fault.extent, fault.tried);
  }
  return fault;
}
