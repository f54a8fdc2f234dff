// A law speaks of the main input. Before its script runs, the partners of its messages are sent to the named inputs.

import type { Contract } from '../../contract/contract.ts';
import { inputContractsOf, isOnFiles } from '../../contract/inputs/input-contracts.ts';
import { joinKeyText } from '../../contract/inputs/join.ts';
import type { Subject } from '../../contract/subject.ts';
import { isValidInput } from '../../contract/validity.ts';
import { splitAll } from '../../core/json/delimiter.ts';
import { memoByKey } from '../../core/json/memo.ts';
import { type Message, messageFrom } from '../../core/message.ts';
import {
  type Action,
  isSceneAction,
  type Script,
  type Setting,
  sendInTurns,
} from '../../core/script/script.ts';
import { Partners } from '../../generate/partners.ts';
import { delimiterFor } from '../../io/formats/codec.ts';
import { decoded } from '../../io/formats/wire-form.ts';

/** For each named input whose join is known. */
export const partnersOf = memoByKey((subject: Subject, seed: number): Partners[] => {
  const { joins, generate } = subject.contract;
  return [...joins].map(
    ([name, join]) =>
      new Partners(
        name,
        join,
        inputContractsOf(subject).get(name) as Contract,
        seed,
        generate === 'examples',
      ),
  );
}, 8);

/** The setting of every run of a law. `given` is what a scenario has sent to the named inputs. */
export function askingForPartners(
  { contract }: Subject,
  setting: Setting,
  given?: readonly Message[],
): Setting {
  const isAsked = contract.inputs.size === 0 || setting.some((action) => action.do === 'partners');
  return isAsked ? setting : [...setting, { do: 'partners', given }];
}

/** What these main messages meet: generated partners, or else the valid ones of `given` that may matter to them. */
export function partnersFor(
  subject: Subject,
  seed: number,
  messages: readonly Message[],
  given?: readonly Message[],
): Message[] {
  if (!given) return partnersOf(subject, seed).flatMap((partners) => partners.for(messages));
  const { inputs, joins } = subject.contract;
  return [...inputs.keys()].flatMap((name) => {
    const join = joins.get(name);
    const keys = new Set(messages.map(({ value }) => join && joinKeyText(value, join.mainKey)));
    return given.filter((message) => {
      const key = join && joinKeyText(message.value, join.partnerKey);
      return (
        message.input === name && !isBadPartner(subject, message) && (key === undefined || keys.has(key))
      );
    });
  });
}

/** Whether a message for a named input breaks that input's schema. A tombstone that a scenario sends is meant to delete. */
export function isBadPartner(subject: Subject, message: Message): boolean {
  const contract = inputContractsOf(subject).get(message.input as string) as Contract;
  return !(message.value === null && contract.tombstones?.input) && !isValidInput(contract, message);
}

/** Puts the partners in the place of the action that asks for them. */
export function withPartners(script: Script, subject: Subject, seed: number): Script {
  const asked = script.find((action) => action.do === 'partners');
  if (!asked) return script;
  const rest: Script = script.filter((action) => action.do !== 'partners');
  const partners = partnersFor(subject, seed, mainMessagesOf(rest, subject.contract), asked.given);
  const start = rest.findIndex((action) => !isSceneAction(action));
  // Files first, so that they are whole before the stage starts.
  const rank = ({ input }: Message): number => Number(!isOnFiles(subject, input));
  const sends = sendInTurns(partners.toSorted((a, b) => rank(a) - rank(b)));
  return start < 0 ? rest : rest.toSpliced(start, 0, ...sends);
}

function mainMessagesOf(script: Script, { codecs }: Contract): Message[] {
  const whole = (action: Action): readonly Message[] =>
    'messages' in action ? action.messages : action.do === 'await' ? (action.meanwhile ?? []) : [];
  const raw = Buffer.concat(script.flatMap((action) => (action.do === 'write' ? [action.bytes] : [])));
  const written = splitAll(delimiterFor(codecs?.input), raw).map((line) =>
    messageFrom(decoded(codecs?.input, line)),
  );
  return [...script.flatMap(whole), ...written];
}
