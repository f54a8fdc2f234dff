import { checkAskedOnce } from '../../checks/look-ups.ts';
import type { Verdict } from '../../checks/verdict.ts';
import { noteOf, unknown } from '../../checks/verdict.ts';
import type { Contract } from '../../contract/contract.ts';
import { termsOf } from '../../contract/promises.ts';
import { isValidInput } from '../../contract/validity.ts';
import { defineLaw } from '../../engine/law.ts';
import { type JsonMessage, type Message, messageFromValue } from '../../json/message.ts';
import { valueAt, withValueAt } from '../../json/pointer.ts';
import { isObject } from '../../json/value.ts';
import { badEnding, lookUpsOf, messagesOf } from '../../script/history.ts';
import type { Action, Script } from '../../script/script.ts';
import { briefMs } from '../brief-waits.ts';
import type { Line } from '../callers.ts';
import { NAMES_SERVICES } from '../conditions.ts';
import type { Lab } from '../lab.ts';
import { SERVICES } from '../params.ts';
import { type Experiment, investigate } from '../shrink.ts';
import { faultsOfSharing } from './as-alone.ts';
import { type Asker, busyMessages, findAskers } from './askers.ts';
import { afterFailure } from './cached-failure.ts';
import { eachService, servicesUnder, whyNever, widened } from './each-service.ts';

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
    \`stateful\` stage, and failures are not tried where \`errors.exhausted\` is \`exit\`.`,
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
  async judge(lab, { valid }) {
    const pool = await busyMessages(lab, valid, ASKERS);
    return eachService(lab, valid, servicesUnder(lab, 'caches'), (line) =>
      judgeService(lab, line, valid, pool),
    );
  },
});

async function judgeService(
  lab: Lab,
  line: Line,
  valid: JsonMessage[],
  pool: JsonMessage[],
): Promise<Verdict> {
  const { askers } = await findAskers(lab, line, pool, ASKERS);
  const [first] = askers;
  const spare = pool.findLast((each) => askers.every(({ message }) => message !== each));
  const twin = first && (await twinOf(lab, line, first, spare));
  if (!first || !twin) return unknown(`no two messages ask "${line.service}" the same`);
  const messages = [...askers.map(({ message }) => message), twin.message];
  const { coalesces } = termsOf(lab.contract, 'caches') as { coalesces: boolean };
  const gateMs = lab.contract.promises.includes('streaming') ? lab.runner.timeoutMs : briefMs(lab);
  const inTurn = (some: Message[]): Promise<Script> => oneAtATime(lab, some, gateMs);
  const wide = widened(lab, 2);
  const twins = [first.message, twin.message];
  const atOnce = (some: Message[]): Script =>
    lab.batch(some, [{ do: 'delay', service: line.service, ms: DELAY_MS }]);
  const repeats =
    (scriptOf: (some: Message[]) => Script | Promise<Script>, isAtOnce: boolean): Experiment =>
    async (some) => {
      const needed = new Set<string>();
      for (const message of some) for (const each of await lookUpsAlone(lab, line, message)) needed.add(each);
      const history = await (isAtOnce ? wide : lab).recall(await scriptOf(some));
      const asked = { history, requests: line.callsIn(history), needed: needed.size };
      return { history, findings: checkAskedOnce(asked, { coalesces, isAtOnce }) };
    };
  const wording = {
    law: 'caches',
    summary: `With answers of "${line.service}" in its cache, a message did not get what it gets alone.`,
    cause:
      'The key of the cache leaves out part of the request, or a cached value is changed by those who use it.',
  } as const;
  for (const find of [
    () => investigate(lab, repeats(inTurn, false), messages),
    () => faultsOfSharing(lab, valid, messages, wording, inTurn),
    async () => (coalesces ? investigate(lab, repeats(atOnce, true), twins) : []),
  ]) {
    // Where calls may overlap, a repeat that does not recur was a race with the answer.
    const faults = (await find()).filter(({ extent }) => coalesces || extent !== 'once');
    if (faults.length > 0) return { cases: messages.length, faults };
  }
  const { faults, note } = await afterFailure(lab, line, first.message, twin);
  const isTooWide = coalesces && wide !== lab && badEnding(await wide.recall(atOnce(twins)));
  const why = isTooWide ? 'it did not get through two messages at once' : coalesces && whyNever(2, wide);
  const notes = [note, why && `Whether two messages share a call in flight was not judged: ${why}.`];
  return { cases: messages.length, faults, note: noteOf(notes) };
}

async function lookUpsAlone(lab: Lab, line: Line, message: Message): Promise<string[]> {
  return line.callsIn(await lab.run([message])).flatMap(lookUpsOf);
}

/** Another message that asks some of the same, or failing that the same message. Its `own` is what they share. */
async function twinOf(
  lab: Lab,
  line: Line,
  { message, own }: Asker,
  spare?: JsonMessage,
): Promise<Asker | undefined> {
  const mayRepeat = !lab.contract.dropsRepeats;
  for (const twin of [...variants(lab.contract, message, spare), ...(mayRepeat ? [{ ...message }] : [])]) {
    const shared = (await lookUpsAlone(lab, line, twin)).filter((each) => own.includes(each));
    if (shared.length > 0) return { message: twin, own: shared };
  }
  return undefined;
}

function variants(contract: Contract, { value }: JsonMessage, spare?: JsonMessage): JsonMessage[] {
  const id = contract.id && valueAt(spare?.value, contract.id);
  const values = [
    ...(contract.id && id !== undefined ? [withValueAt(value, contract.id, id)] : []),
    ...(isObject(value) && !contract.id ? [{ ...value, stagecheck_again: true }] : []),
  ];
  return values.map((each) => messageFromValue(each)).filter((each) => isValidInput(contract, each));
}

async function oneAtATime(lab: Lab, messages: Message[], atMostMs: number): Promise<Script> {
  if (lab.hasBatchJob) return lab.batch(messages);
  const script: Action[] = [...lab.setting];
  let count = 0;
  for (const [index, message] of messages.entries()) {
    if (index > 0) script.push({ do: 'await', until: { of: 'received', count }, atMostMs });
    script.push({ do: 'send', messages: [message] });
    count += messagesOf(await lab.run([message]), 'received').length;
  }
  return [...script, { do: 'close' }];
}
