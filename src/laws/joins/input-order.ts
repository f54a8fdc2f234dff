import { joinKeyText } from '../../contract/inputs/join.ts';
import type { Fault } from '../../core/fault.ts';
import { inputOf } from '../../core/fault.ts';
import { isSameFailure } from '../../core/finding.ts';
import { isJsonMessage, type JsonMessage, type Message } from '../../core/message.ts';
import { blocked, type Verdict } from '../../core/verdict.ts';
import { comparing } from '../../engine/comparison.ts';
import { defineLaw } from '../../engine/law.ts';
import { spread } from '../../engine/sample.ts';
import type { Session } from '../../engine/session.ts';
import { type Experiment, faultOf, investigate } from '../../engine/shrinking/shrink.ts';
import { shrinkMessage } from '../../engine/shrinking/shrink-message.ts';
import type { Partners } from '../../generate/partners.ts';
import { HAS_INPUTS, NOT_ONLY_LOOKUPS, SINGLE_STAGE } from '../conditions.ts';
import { hasInputs, inThisOrder, judgeEachJoin, partnersOn } from './joined.ts';

const MOST_MESSAGES = 100;
const PARTNER_SHRINKING_MS = 2000;

/** When the partners come: after how many of the main messages. */
const TIMINGS = [
  { label: 'last', after: (count: number) => count },
  { label: 'in between', after: (count: number) => Math.ceil(count / 2) },
];
type Timing = (typeof TIMINGS)[number];

export const inputOrder = defineLaw({
  name: 'input-order',
  about: `
    The result does not depend on which input came first. The same messages are sent with their partners from a named
    input before them, after them and in between. Each time, the stage has taken one input's messages before the next
    are sent. A join with \`lookup: true\` depends on the order by design, and is left out.`,
  isWaivableAtPointer: true,
  isListed: hasInputs,
  applies: [HAS_INPUTS, SINGLE_STAGE, NOT_ONLY_LOOKUPS],
  title: 'Either input may come first',
  sentence: 'the result is the same whichever input comes first',
  judge: (session, { valid }) =>
    judgeEachJoin(
      session,
      valid,
      ({ isLookup }) => !isLookup,
      (partners, messages) => judgeJoin(session, partners, messages),
    ),
});

async function judgeJoin(session: Session, partners: Partners, messages: JsonMessage[]): Promise<Verdict> {
  const sample = sampleOf(messages, partners);
  for (const timing of TIMINGS) {
    const [fault] = await investigate(session, experimentOn(session, partners.input, timing), sample);
    if (fault)
      return { cases: sample.length, faults: [await withSmallerPartner(session, partners, timing, fault)] };
  }
  if (session.noise.isPervasive)
    return blocked(['deterministic'], 'identical runs already disagree: see deterministic');
  return { cases: sample.length, faults: [] };
}

/** The first and the last share a key, since a stage may keep only one waiting message for each. */
function sampleOf(messages: JsonMessage[], { join }: Partners): JsonMessage[] {
  const keys = messages.map(({ value }) => joinKeyText(value, join.mainKey));
  const second = keys.findLastIndex((key, at) => keys.indexOf(key) < at);
  const [first = messages[0], last = first] =
    second < 0 ? [] : [messages[keys.indexOf(keys[second])], messages[second]];
  const others = spread(messages, MOST_MESSAGES).filter((each) => each !== first && each !== last);
  return [first, ...others, last] as JsonMessage[];
}

/** `chosen` takes the place of the usual partners. */
function experimentOn(
  session: Session,
  input: string,
  { label, after }: Timing,
  chosen?: Message[],
): Experiment {
  return comparing(session, {
    law: 'input-order',
    kind: input,
    summary: `The result depends on whether the "${input}" input came first.`,
    cause: `A message that comes before its partner is not kept until the partner comes, or not just once. If "${input}" is a table that is looked up, say "lookup: true" in its join.`,
    labels: [`${input} first`, `${input} ${label}`],
    scripts(messages) {
      const { own, others } = partnersOn(session, input, messages);
      const [partners, cut] = [chosen ?? own, after(messages.length)];
      return [
        [inThisOrder(session, others, partners, messages)],
        [inThisOrder(session, others, messages.slice(0, cut), partners, messages.slice(cut))],
      ];
    },
  });
}

/** Shrinking has made the main messages small. Where they share one partner, this does the same for it. */
async function withSmallerPartner(
  session: Session,
  { input, contract }: Partners,
  timing: Timing,
  fault: Fault,
): Promise<Fault> {
  const messages = inputOf(fault);
  const [partner, ...more] = partnersOn(session, input, messages).own;
  if (fault.extent !== 'shrunk' || !partner || !isJsonMessage(partner) || more.length > 0) return fault;
  if (session.contract.generate === 'examples') return fault;
  const deadline = performance.now() + PARTNER_SHRINKING_MS;
  let [best, tried, wasCutShort] = [fault, fault.tried, false];
  const fails = async (smaller: JsonMessage): Promise<boolean> => {
    tried++;
    const { findings, history } = await experimentOn(session, input, timing, [{ ...smaller, input }])(
      messages,
    );
    const finding = findings.find((each) => isSameFailure(each, fault));
    if (finding) best = faultOf({ messages, finding, history }, 'shrunk');
    return finding !== undefined;
  };
  await shrinkMessage(
    partner,
    contract,
    undefined,
    fails,
    () => (wasCutShort ||= performance.now() > deadline),
  );
  return { ...best, tried, example: fault.example, extent: wasCutShort ? 'confirmed' : 'shrunk' };
}
