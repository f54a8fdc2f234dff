import { hasWorkFor } from '../../contract/contract.ts';
import type { JsonMessage, Message } from '../../core/message.ts';
import type { Setting } from '../../core/script/script.ts';
import { blocked } from '../../core/verdict.ts';
import { baselineOf } from '../../engine/baseline/baseline.ts';
import type { EarlyRun } from '../../engine/early/early-runs.ts';
import { forExtraPass } from '../../engine/fewer-messages.ts';
import { defineLaw } from '../../engine/law.ts';
import { distinct, spread, withoutLongMessages } from '../../engine/sample.ts';
import type { Session } from '../../engine/session.ts';
import type { Run, Trial } from '../../engine/trials.ts';
import { withSharedKeys } from '../../generate/corpus/shared-keys.ts';
import { judgeRun } from '../../judge/checks/judge-run.ts';
import {
  checkOrder,
  checkSequence,
  mayBeMispaired,
  showsOrder,
  showsSequence,
} from '../../judge/checks/order.ts';
import { pair } from '../../judge/pairing/pair.ts';
import { TRACEABLE } from '../conditions.ts';
import { orderFaults, remembers } from './order-dependence.ts';

const SAMPLE = { unevenServices: 24, unpaired: 6 };
/** Enough for several partitions to be busy at once. */
const KEYS = 4;
const NO_SHARED_KEY =
  'no two outputs had the same key, and partitions keep no other order\n  Publish each output with the key of its input, and give the contract the "key" that upstream uses.';

export const ordered = defineLaw({
  name: 'ordered',
  about: `
    Outputs keep the order of their inputs, also when long messages come first and when a service answers later
    calls before earlier ones.

    Where a topic has several partitions, the order is that within each key, and the messages are made to share a few keys.`,
  promise: 'required',
  isListed: () => true,
  applies: TRACEABLE,
  title: 'No output overtakes another',
  sentence: 'the outputs keep the order of the inputs',
  async earlyRuns(session, { valid }) {
    const { usable, productive } = await baselineOf(session, valid);
    const { orderedByKey, services } = session.contract;
    const runs: EarlyRun[] = [];
    if (!orderedByKey) runs.push({ scripts: [session.batch(longestFirst(session, usable))], process: 'any' });
    if (!orderedByKey && services.length > 0) {
      const script = session.batch(smallBatch(session, productive), unevenServices(session));
      runs.push({ scripts: [script], process: 'own', timing: 'delicate' });
    }
    return runs;
  },
  async *trials(session, _, { valid, messages, productive }) {
    const { contract } = session;
    if (distinct(productive).length < 2)
      return yield blocked(['no-loss', 'passthrough'], 'it takes two different messages that come out');
    const mayRepeat = contract.kind === 'expand' && !contract.stateful;
    if (mayRepeat && (await orderFaults(session, valid))[0]?.law === 'no-duplicates')
      return yield blocked(['no-duplicates']);

    const { clean, history } = await baselineOf(session, valid);
    const isUnclear = mayBeMispaired(history, contract);
    const traceable = isUnclear ? clean : messages;
    const keyed = (some: Message[], count = KEYS): Message[] =>
      contract.orderedByKey ? withSharedKeys(contract, some, count) : some;
    const uneven = unevenServices(session);
    // A race is hard to shrink, so on partitions, where each run is slow, the smallest batch goes first.
    const small = inOneRun(session, keyed(smallBatch(session, productive)), uneven);
    if (contract.orderedByKey) yield small;
    yield inOneRun(session, traceable);
    const longFirst = keyed(longestFirst(session, traceable));
    yield inOneRun(session, longFirst);
    if (contract.orderedByKey) yield inOneRun(session, keyed(withoutLongMessages(traceable)));
    else if (uneven.length > 0) yield small;

    const { outcomes, strays } = pair(history, contract);
    const isCrowded = outcomes.length * 2 <= distinct(messages).length;
    const isUnseen = contract.orderedByKey && !showsOrder(await session.run(longFirst), contract);
    if (!isCrowded && !isUnclear && !isUnseen && strays.length * 2 <= messages.length) return;
    if (!(await remembers(session, valid))) {
      await session.noise.probe(session.batch(messages));
      const ofOneKey = keyed(fewOf(productive), 1);
      yield againstEachAlone(session, ofOneKey, uneven);
      if (isUnseen && !showsSequence(await session.run(ofOneKey, uneven), contract))
        yield { unknown: NO_SHARED_KEY };
    } else if (outcomes.length < 2 || mayBeMispaired(await session.run(clean), contract))
      yield { unknown: 'its outputs cannot be tied to their inputs\n  Give the contract an "id".' };
    else if (isUnseen) yield { unknown: NO_SHARED_KEY };
  },
});

/** A pool of workers finishes short messages sooner. */
function longestFirst(session: Session, messages: Message[]): Message[] {
  return forExtraPass(session, messages).toSorted((a, b) => b.bytes.length - a.bytes.length);
}

function unevenServices({ contract }: Session): Setting {
  return contract.services.map(({ name }) => ({ do: 'delay', service: name, ms: 'uneven' }));
}

function fewOf(productive: JsonMessage[]): JsonMessage[] {
  return spread(distinct(withoutLongMessages(productive)), SAMPLE.unpaired);
}

/** Mostly messages that the stage has work for, and so may call a service for. */
function smallBatch({ contract }: Session, productive: JsonMessage[]): Message[] {
  const modest = distinct(withoutLongMessages(productive));
  const busy = modest.filter(({ value }) => hasWorkFor(contract, value));
  // A tombstone needs no call, so it is the likeliest to overtake.
  const tombstone = modest.filter(({ value }) => value === null);
  const calling = spread(busy, SAMPLE.unevenServices).toSpliced(2, 0, ...tombstone);
  return distinct([...calling, ...fewOf(productive)]);
}

function inOneRun(session: Session, inputs: Message[], setting: Setting = []): Trial {
  return {
    inputs,
    scripts: (some) => [session.batch(some, setting)],
    judge(runs) {
      const run = runs[0] as Run;
      // A repeat is out of order by its nature.
      const hasRepeat = (): boolean =>
        judgeRun(run, session.subject).some(({ law }) => law === 'no-duplicates') &&
        session.known.distortsCounts(run);
      const findings = checkOrder(run, session.contract);
      return findings.length > 0 && hasRepeat() ? [] : findings;
    },
  };
}

/** Where outputs do not show their inputs, each input is run alone to learn what it yields. */
function againstEachAlone(session: Session, inputs: Message[], setting: Setting): Trial {
  return {
    inputs,
    scripts: (some) => [...some.map((each) => session.batch([each])), session.batch(some, setting)],
    judge: (runs) =>
      checkSequence(
        runs.at(-1) as Run,
        runs.slice(0, -1),
        session.contract,
        session.noise.ignoredBy('ordered'),
      ),
  };
}
