import type { Contract } from '../../contract/contract.ts';
import { withIdOf } from '../../contract/id.ts';
import { paramsOf } from '../../contract/promises/promises.ts';
import { isValidInput } from '../../contract/validity.ts';
import { isObject } from '../../core/json/value.ts';
import { type JsonMessage, type Message, messageFromValue } from '../../core/message.ts';
import { badEnding, lookUpsOf, messagesOf } from '../../core/script/history.ts';
import type { Action, Script } from '../../core/script/script.ts';
import type { Verdict } from '../../core/verdict.ts';
import { noteOf, unknown } from '../../core/verdict.ts';
import { briefMs } from '../../engine/brief-waits.ts';
import { defineLaw } from '../../engine/law.ts';
import type { Session } from '../../engine/session.ts';
import { type Experiment, investigate } from '../../engine/shrinking/shrink.ts';
import { checkAskedOnce } from '../../judge/checks/calls/look-ups.ts';
import { NAMES_SERVICES } from '../conditions.ts';
import { SERVICES } from '../params.ts';
import { type Asker, busyMessages, findAskers } from './askers.ts';
import { afterFailure } from './cached-failure.ts';
import type { ServiceProbe } from './callers.ts';
import { eachService, servicesUnder, whyRepliesLimit, withConcurrency } from './each-service.ts';
import { faultsOfSharing } from './sharing-faults.ts';

const ASKERS = 3;
const DELAY_MS = 50;

export const caches = defineLaw({
  name: 'caches',
  about: `
    A look-up reaches its service once, when another message needs it later and when two need it at the same time.
    Each message gets the result that it gets alone. After a look-up has failed for good, the next message that needs
    it asks again.

    A look-up is a request, or one key of a request to a \`bulk\` route. \`service\` names one service or a list.
    \`coalesces: false\` allows a repeat while the first call is still in flight. Results are not compared for a
    \`stateful\` stage, and failures are not tried where \`errors.exhausted\` is \`exit\`.

    Limits: expiry and eviction are not tried. Requests that carry a random id never repeat, so the law is
    then unknown.`,
  promise: 'required',
  params: {
    properties: {
      coalesces: {
        description: 'false allows a repeat while the first call is in flight.',
        type: 'boolean',
        default: true,
        'x-tighter': 'higher',
      },
      service: SERVICES,
    },
  },
  applies: NAMES_SERVICES,
  title: 'What was asked once is not asked again',
  sentence: 'a repeated look-up reaches its service once',
  async judge(session, { valid }) {
    const pool = await busyMessages(session, valid, ASKERS);
    return eachService(session, valid, servicesUnder(session, 'caches'), (probe) =>
      judgeService(session, probe, valid, pool),
    );
  },
});

async function judgeService(
  session: Session,
  probe: ServiceProbe,
  valid: JsonMessage[],
  pool: JsonMessage[],
): Promise<Verdict> {
  const { askers } = await findAskers(session, probe, pool, ASKERS);
  const [first] = askers;
  const spare = pool.findLast((each) => askers.every(({ message }) => message !== each));
  const twin = first && (await twinOf(session, probe, first, spare));
  if (!first || !twin) return unknown(`no two messages ask "${probe.service}" the same`);
  const messages = [...askers.map(({ message }) => message), twin.message];
  const { coalesces } = paramsOf(session.contract, 'caches') as { coalesces: boolean };
  const gateMs = session.contract.promises.includes('streaming')
    ? session.runner.timeoutMs
    : briefMs(session);
  const inTurn = (some: Message[]): Promise<Script> => oneAtATime(session, some, gateMs);
  const wide = withConcurrency(session, 2);
  const twins = [first.message, twin.message];
  const atOnce = (some: Message[]): Script =>
    session.batch(some, [{ do: 'delay', service: probe.service, ms: DELAY_MS }]);
  const repeats =
    (scriptOf: (some: Message[]) => Script | Promise<Script>, isAtOnce: boolean): Experiment =>
    async (some) => {
      const needed = new Set<string>();
      for (const message of some)
        for (const each of await lookUpsAlone(session, probe, message)) needed.add(each);
      const history = await (isAtOnce ? wide : session).recall(await scriptOf(some));
      const asked = { history, requests: probe.callsIn(history), needed: needed.size };
      return { history, findings: checkAskedOnce(asked, { coalesces, isAtOnce }) };
    };
  const wording = {
    law: 'caches',
    summary: `With answers of "${probe.service}" in its cache, a message did not get what it gets alone.`,
    cause:
      'The key of the cache leaves out part of the request, or a cached value is changed by those who use it.',
  } as const;
  for (const find of [
    () => investigate(session, repeats(inTurn, false), messages),
    () => faultsOfSharing(session, valid, messages, wording, inTurn),
    async () => (coalesces ? investigate(session, repeats(atOnce, true), twins) : []),
  ]) {
    // Where calls may overlap, a repeat that does not recur was a race with the answer.
    const faults = (await find()).filter(({ extent }) => coalesces || extent !== 'once');
    if (faults.length > 0) return { cases: messages.length, faults };
  }
  const { faults, note } = await afterFailure(session, probe, first.message, twin);
  const isTooWide = coalesces && wide !== session && badEnding(await wide.recall(atOnce(twins)));
  const why = isTooWide
    ? 'it did not get through two messages at once'
    : coalesces && whyRepliesLimit(2, wide);
  const notes = [note, why && `Whether two messages share a call in flight was not judged: ${why}.`];
  return { cases: messages.length, faults, note: noteOf(notes) };
}

async function lookUpsAlone(session: Session, probe: ServiceProbe, message: Message): Promise<string[]> {
  return probe.callsIn(await session.run([message])).flatMap(lookUpsOf);
}

/**
 * Another message that makes some of the same look-ups, or else a copy of the message. `own` lists the shared
 * look-ups.
 */
async function twinOf(
  session: Session,
  probe: ServiceProbe,
  { message, own }: Asker,
  spare?: JsonMessage,
): Promise<Asker | undefined> {
  const mayRepeat = !session.contract.dropsRepeats;
  for (const twin of [
    ...variants(session.contract, message, spare),
    ...(mayRepeat ? [{ ...message }] : []),
  ]) {
    const shared = (await lookUpsAlone(session, probe, twin)).filter((each) => own.includes(each));
    if (shared.length > 0) return { message: twin, own: shared };
  }
  return undefined;
}

function variants(contract: Contract, { value }: JsonMessage, spare?: JsonMessage): JsonMessage[] {
  const renamed = withIdOf(value, spare?.value, contract.id);
  const values = [
    ...(renamed === undefined ? [] : [renamed]),
    ...(isObject(value) && !contract.id ? [{ ...value, stagecheck_again: true }] : []),
  ];
  return values.map((each) => messageFromValue(each)).filter((each) => isValidInput(contract, each));
}

async function oneAtATime(session: Session, messages: Message[], atMostMs: number): Promise<Script> {
  if (session.hasBatchJob) return session.batch(messages);
  const script: Action[] = [...session.setting];
  let count = 0;
  for (const [index, message] of messages.entries()) {
    if (index > 0) script.push({ do: 'await', until: { of: 'received', count }, atMostMs });
    script.push({ do: 'send', messages: [message] });
    count += messagesOf(await session.run([message]), 'received').length;
  }
  return [...script, { do: 'close' }];
}
