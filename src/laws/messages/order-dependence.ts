import { type Fault, hasRecurred, inputOf } from '../../core/fault.ts';
import { counted, type Finding } from '../../core/finding.ts';
import type { JsonMessage, Message } from '../../core/message.ts';
import { messagesOf } from '../../core/script/history.ts';
import type { Script } from '../../core/script/script.ts';
import type { Verdict } from '../../core/verdict.ts';
import { blocked, nothingGetsThrough } from '../../core/verdict.ts';
import { baselineOf } from '../../engine/baseline/baseline.ts';
import { comparing } from '../../engine/comparison.ts';
import type { EarlyRun } from '../../engine/early/early-runs.ts';
import { fewerIfSlow, forExtraPass } from '../../engine/fewer-messages.ts';
import { distinct, spread, withoutLongMessages } from '../../engine/sample.ts';
import type { Session } from '../../engine/session.ts';
import { faultOf, investigate } from '../../engine/shrinking/shrink.ts';
import { earlyRunsInTurn, examplesToSendAlone, passedInTurn } from './in-turn.ts';

/** Another way to send the same messages: in one process or several. It works on a list of any length. */
interface Arrangement {
  label: string;
  arrange(messages: Message[]): Message[][];
  wording?: Pick<Finding, 'summary' | 'cause'>;
}

type OrderTrial = [messages: Message[], arrangement: Arrangement];

const FEW = 4;
const REPEATED = 12;
/** The first trials begin a process each. */
const LED_TRIALS = 2;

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

/** Sends each of the last `count` messages alone, and the rest together. */
function lastAlone(count: number): Arrangement {
  return {
    label: 'sent alone',
    arrange: (messages) =>
      messages.length <= FEW
        ? APART.arrange(messages)
        : [messages.slice(0, -count), ...messages.slice(-count).map((message) => [message])],
    wording: {
      summary: 'A message yields one thing alone, and another in a batch.',
      cause:
        'Types or columns are guessed from the whole batch, or something outlives its message. If that is by design, set "stateful: true".',
    },
  };
}

export async function judgeOrder(session: Session, valid: JsonMessage[]): Promise<Verdict> {
  const { usable, faults: baselineFaults } = await baselineOf(session, valid);
  // A fault that needs an earlier message breaks this law too, and is reported once.
  // A long input that there was no time to shrink does not show that.
  const shared = baselineFaults
    .filter((fault) => fault.extent === 'shrunk' || (hasRecurred(fault) && fault.input.length <= FEW))
    .find(({ input, explainedBy, kind }) => input.length > 1 && !explainedBy && kind !== 'not-json');
  if (shared && shared.law !== 'expectation') {
    return { cases: valid.length, faults: [{ ...shared, law: 'message-order', sameAs: shared.law }] };
  }
  if (usable.length === 0) return nothingGetsThrough();
  const faults = await orderFaults(session, valid);
  if (faults.length === 0 && session.noise.isPervasive)
    return blocked(['deterministic'], 'identical runs already disagree: see deterministic');
  const own = faults.map(
    (fault): Fault =>
      fault.law === 'no-duplicates' ? { ...fault, law: 'message-order', sameAs: fault.law } : fault,
  );
  return { cases: usable.length, faults: own };
}

/** Whether what the stage does with one message may depend on others, by design or by fault. */
export async function remembers(session: Session, valid: JsonMessage[]): Promise<boolean> {
  return session.contract.stateful || (await judgeOrder(session, valid)).faults.length > 0;
}

function orderTrials(session: Session, usable: Message[]): OrderTrial[] {
  const modest = withoutLongMessages(usable);
  return [
    [usable, REVERSED],
    [forExtraPass(session, usable), SCATTERED],
    [spread(modest, REPEATED).flatMap((message) => [message, message]), APART],
    ...(modest.length <= FEW ? orders(modest).map((order): OrderTrial => [order, APART]) : []),
  ];
}

/** Some state is set by the first message of a process. So each process of this law begins with another example. */
export async function earlyOrderRuns(session: Session, valid: JsonMessage[]): Promise<EarlyRun[]> {
  const { usable } = await baselineOf(session, valid);
  if (withoutLongMessages(usable).length <= FEW) return [];
  const [alone, together] = leaderScripts(session, usable);
  const runs = orderTrials(session, usable).flatMap(([messages, { arrange }], trial) =>
    [...arrange(messages), messages].map((batch, at): EarlyRun => {
      if (trial >= LED_TRIALS || at > 0) return { scripts: [session.batch(batch)], process: 'any' };
      const leader = alone.slice(trial, trial + 1);
      const mayFollowIfReused = trial > 0 && leader.length === 0;
      return { scripts: [...leader, session.batch(batch)], process: 'fresh', mayFollowIfReused };
    }),
  );
  const inTurn = usable.some(({ generated }) => !generated) ? await earlyRunsInTurn(session, valid) : [];
  return [...inTurn, ...runs, { scripts: together, process: 'any' }];
}

/** The first example begins the run in turn. These are for two more: each alone, and both together. */
function leaderScripts(session: Session, usable: JsonMessage[]): [alone: Script[], together: Script[]] {
  const others = examplesToSendAlone(session, usable).slice(1);
  const leaders = distinct([...others.slice(0, 1), ...others.slice(-1)]);
  return [
    leaders.map((leader) => session.batch([leader])),
    leaders.length > 0 ? [session.batch(leaders)] : [],
  ];
}

async function areExamplesSameAlone(session: Session, valid: JsonMessage[]): Promise<boolean> {
  const [alone, together] = leaderScripts(session, (await baselineOf(session, valid)).usable);
  if (!(await passedInTurn(session, valid))) return false;
  return alone.length === 0 || Boolean(await session.noise.agreedEarly('message-order', alone, together));
}

/** Unless each example has been answered on its own in one process, each gets a process of its own. */
async function* trialsOf(session: Session, valid: JsonMessage[]): AsyncGenerator<OrderTrial> {
  const { usable, history } = await baselineOf(session, valid);
  if (usable.length === 0) return;
  yield* orderTrials(session, usable);
  const [modest, alone] = [withoutLongMessages(usable), examplesToSendAlone(session, usable)];
  if (alone.length === 0 || modest.length <= FEW || (await areExamplesSameAlone(session, valid))) return;
  const [messages, arrangement] = [[...spread(modest, REPEATED), ...alone], lastAlone(alone.length)];
  const runs = [...arrangement.arrange(messages), messages].map(
    (batch): EarlyRun => ({ scripts: [session.batch(batch)], process: 'own' }),
  );
  await session.runEarly(runs, history);
  yield [messages, arrangement];
}

export async function orderFaults(session: Session, all: JsonMessage[]): Promise<Fault[]> {
  const valid = await fewerIfSlow(session, all);
  return session.remember('message-order', valid, async () => {
    const { productive } = await baselineOf(session, valid);
    for await (const [messages, { label, arrange, wording }] of trialsOf(session, valid)) {
      const experiment = comparing(session, {
        law: 'message-order',
        kind: 'order',
        summary: 'What a message yields depends on the messages before it.',
        cause:
          'Something outlives its message: a reused variable or buffer, or a cache with too short a key. If that is by design, set "stateful: true".',
        ...wording,
        labels: [label, 'as listed'],
        scripts: (some) => [arrange(some).map((batch) => session.batch(batch)), [session.batch(some)]],
      });
      const [fault] = await investigate(session, experiment, messages);
      if (!fault) continue;
      // Shrinking may have stopped early, or at another symptom, so two plain messages are counted as well.
      const repeat =
        (await asRepeat(session, fault, inputOf(fault))) ??
        (await asRepeat(session, { ...fault, extent: 'confirmed' }, distinct(productive).slice(0, 2)));
      return [repeat ?? fault];
    }
    return [];
  });
}

function orders<T>(items: T[]): T[][] {
  if (items.length < 2) return [items];
  return items.flatMap((item, index) => orders(items.toSpliced(index, 1)).map((rest) => [item, ...rest]));
}

/** For an expand, yielding more among others than alone is `no-duplicates`. */
async function asRepeat(session: Session, fault: Fault, messages: Message[]): Promise<Fault | undefined> {
  const { contract } = session;
  if (contract.kind !== 'expand' || messages.length > FEW) return undefined;
  const count = async (batches: Message[][]): Promise<number> =>
    (await session.recallAll(batches.map((batch) => session.batch(batch)))).flatMap((run) =>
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
    return faultOf(
      { messages: order, finding, history: await session.run(order) },
      fault.extent,
      fault.tried,
    );
  }
  return undefined;
}
