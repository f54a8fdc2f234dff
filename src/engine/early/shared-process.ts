// Several scripts in one process, to save starts. Each script gets back its own part of the history.

import { isOneForOne } from '../../contract/allowed-outputs.ts';
import type { Contract } from '../../contract/contract.ts';
import { isValidInput } from '../../contract/validity.ts';
import { mapKey } from '../../core/json/map-key.ts';
import type { Message } from '../../core/message.ts';
import { type Event, type History, isPassed, messagesOf } from '../../core/script/history.ts';
import type { Script } from '../../core/script/script.ts';
import { delimiterFor } from '../../io/formats/codec.ts';
import { outputKey } from '../../judge/checks/comparison/contrast.ts';
import { checkOrder } from '../../judge/checks/order.ts';
import { type Outcome, pair } from '../../judge/pairing/pair.ts';

/** Whether the script only feeds the stage, and so can follow another in the same process. */
export function isShareable(script: Script): boolean {
  return script.every((action) => ['send', 'write', 'await', 'pause', 'close'].includes(action.do));
}

/** How the outputs of a shared run are tied to their inputs. Going by position needs no parsing. */
export type Attribution = 'by position' | 'by pairing';

/** Judges from a run of the stage. `undefined` if some answers could not be given to one script. */
export function attributionFor(history: History, contract: Contract): Attribution | undefined {
  if (history.events.some(({ type }) => type === 'emitted' || type === 'relayed')) return undefined;
  // Partitions mix the outputs, so position says nothing, not even among inputs that share an outcome.
  if (contract.orderedByKey) {
    const { outcomes, strays } = pair(history, contract);
    return strays.length === 0 && outcomes.every(isOfOneMessage) ? 'by pairing' : undefined;
  }
  const isOneEach = contract.kind === 'map' && hasOneOutputEach(history);
  if (isOneEach && checkOrder(history, contract).length === 0) return 'by position';
  return pair(history, contract).strays.length === 0 ? 'by pairing' : undefined;
}

function isOfOneMessage({ inputs: [first, ...others] }: Outcome): boolean {
  return others.every(({ bytes, key }) => bytes.equals(first.bytes) && key === first.key);
}

function hasOneOutputEach(history: History): boolean {
  const isAnyStored = history.events.some(({ type }) => type === 'stored');
  return !isAnyStored && messagesOf(history, 'sent').length === messagesOf(history, 'received').length;
}

function outcomesByPosition(history: History): Outcome[] {
  const outputs = messagesOf(history, 'received');
  const byBytes = new Map<string, Outcome>();
  for (const [at, input] of messagesOf(history, 'sent').entries()) {
    const key = mapKey(input.bytes);
    if (!byBytes.get(key)?.inputs.push(input)) byBytes.set(key, { inputs: [input], outputs: [], stored: [] });
    byBytes.get(key)?.outputs.push(outputs[at] as Message);
  }
  return [...byBytes.values()];
}

export function joinScripts(scripts: readonly Script[]): Script {
  return scripts.flatMap((script, at) =>
    at === scripts.length - 1 ? script : script.filter((action) => action.do !== 'close'),
  );
}

/**
 * The part of a shared run that belongs to each script, or `undefined` where that is not certain. In particular,
 * equal messages must have had equal answers: otherwise the order of the scripts has made a difference.
 */
export function splitHistory(
  history: History,
  scripts: readonly Script[],
  contract: Contract,
  attribution: Attribution,
): (History | undefined)[] {
  const sent = messagesOf(history, 'sent');
  const owners = scriptOfEachMessage(scripts, contract);
  if (owners.length !== sent.length) return [];
  const isPositional =
    attribution === 'by position' &&
    hasOneOutputEach(history) &&
    sent.every(({ value }) => value !== undefined);
  const outcomes = isPositional ? outcomesByPosition(history) : pair(history, contract).outcomes;
  const outcomeOf = new Map(outcomes.flatMap((each) => each.inputs.map((input) => [input, each] as const)));
  const senders = new Map<Outcome | undefined, number[]>();
  for (const [at, message] of sent.entries()) {
    const outcome = outcomeOf.get(message);
    if (!senders.get(outcome)?.push(owners[at] as number)) senders.set(outcome, [owners[at] as number]);
  }

  const scriptOf = new Map<object, number>();
  const uncertain = new Set<number>();
  for (const outcome of outcomes) {
    const from = senders.get(outcome) ?? [];
    if (from.some((script) => script !== from[0]) && !isEven(outcome, contract))
      for (const script of from) uncertain.add(script);
    for (const answers of [outcome.outputs, outcome.stored])
      for (const [at, answer] of answers.entries())
        scriptOf.set(answer, from[Math.floor((at * from.length) / answers.length)] as number);
  }

  const parts = scripts.map((): Event[] => []);
  // Only a bad line may have an answer that pairs with no input. That answer goes with the one before it.
  const hasBadLine = (): boolean => sent.some((message) => !isValidInput(contract, message));
  const latest = { received: 0, stored: 0 };
  let sentSoFar = 0;
  for (const event of history.events) {
    if (isPassed(event) && event.aside) continue;
    if (event.type === 'sent') parts[owners[sentSoFar++] as number]?.push(event);
    else if (event.type === 'received' || event.type === 'stored') {
      const kind = event.type;
      const script = scriptOf.get(event.type === 'stored' ? event : event.message);
      if (script === undefined && !hasBadLine()) return [];
      latest[kind] = script ?? latest[kind];
      parts[latest[kind]]?.push(event);
    } else if (isPassed(event)) return [];
    else if (event.type === 'exited' || event.type === 'signalled')
      for (const part of parts) part.push(event);
  }
  return parts.map((events, at) => (uncertain.has(at) ? undefined : { ...history, events }));
}

/** Whether the inputs of an outcome had the same number of answers each, and equal inputs equal outputs. */
function isEven({ inputs, outputs, stored }: Outcome, contract: Contract): boolean {
  const each = outputs.length / inputs.length;
  if (!Number.isInteger(each) || stored.length % inputs.length !== 0) return false;
  if (each > 1 && isOneForOne(contract)) return false;
  const isSame = (left: Message, right: Message): boolean =>
    left.bytes.equals(right.bytes) ||
    outputKey(left, contract, contract.volatile) === outputKey(right, contract, contract.volatile);
  const firstAt = new Map<string, number>();
  return inputs.every((input, at) => {
    const key = mapKey(input.bytes);
    const first = firstAt.get(key) ?? at;
    firstAt.set(key, first);
    return outputs
      .slice(at * each, (at + 1) * each)
      .every((output, index) => isSame(output, outputs[first * each + index] as Message));
  });
}

/** For each message that the scripts send in turn, the position of its script. */
function scriptOfEachMessage(scripts: readonly Script[], contract: Contract): number[] {
  return scripts.flatMap((script, position) => {
    const splitter = delimiterFor(contract.codecs?.input).splitter();
    const messages = script.flatMap((action): readonly unknown[] =>
      action.do === 'send' ? action.messages : action.do === 'write' ? splitter.push(action.bytes) : [],
    );
    return [...messages, ...splitter.flush()].map(() => position);
  });
}
