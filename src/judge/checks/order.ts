import { isOneForOne } from '../../contract/allowed-outputs.ts';
import type { Contract } from '../../contract/contract.ts';
import type { Finding } from '../../core/finding.ts';
import type { Places } from '../../core/json/places.ts';
import type { Message } from '../../core/message.ts';
import { type History, messagesOf } from '../../core/script/history.ts';
import { describeTombstone } from '../../core/tombstone.ts';
import { identityOf } from '../pairing/identity.ts';
import { isAnswered, pair } from '../pairing/pair.ts';
import { sentKeys } from '../pairing/sent-keys.ts';
import { unmatchedOutputs } from './comparison/contrast.ts';

/**
 * Whether an output may be tied to the wrong input. With no id to go by, a stage that changes messages can make the
 * output of one look just like another message.
 */
export function mayBeMispaired(history: History, contract: Contract): boolean {
  const { outcomes, strays } = pair(history, contract);
  if (identityOf(contract).isIdFixed || outcomes.every(isAnswered)) return false;
  return (
    strays.some(({ value }) => value !== undefined) ||
    (isOneForOne(contract) && outcomes.some(({ inputs, outputs }) => outputs.length > inputs.length))
  );
}

/**
 * Names the lane of a message: those in one lane must keep their order. Without partitions there is just one. With
 * them, a message that lacks a key may have gone to any partition, and is in no lane.
 */
export function laneOf(
  { orderedByKey }: Contract,
  inputKey: string | undefined,
  outputKey: string | undefined,
): string | undefined {
  if (!orderedByKey) return '';
  const keys = [...(orderedByKey.input ? [inputKey] : []), ...(orderedByKey.output ? [outputKey] : [])];
  return keys.length === 0 || keys.includes(undefined) ? undefined : JSON.stringify(keys);
}

/** An output, and the positions of the inputs that it may have come from. */
interface Placed {
  output: Message;
  inputs: Message[];
  positions: number[];
}

/** The outputs whose inputs are known, lane by lane, as they came. */
function lanesOf(history: History, contract: Contract): Placed[][] {
  if (mayBeMispaired(history, contract)) return [];
  const keys = sentKeys(history);
  const positionsOf = new Map<Message, number[]>();
  for (const [index, input] of messagesOf(history, 'sent').entries())
    positionsOf.set(input, [...(positionsOf.get(input) ?? []), index]);
  const sources = new Map<Message, Omit<Placed, 'output'> & { key?: string }>();
  for (const { inputs, outputs } of pair(history, contract).outcomes) {
    const positions = [...new Set(inputs)]
      .flatMap((each) => positionsOf.get(each) ?? [])
      .sort((a, b) => a - b);
    const source = { inputs, positions, key: onlyKey(inputs.map((input) => keys.get(input))) };
    for (const output of outputs) sources.set(output, source);
  }
  const lanes = new Map<string, Placed[]>();
  for (const output of messagesOf(history, 'received')) {
    const source = sources.get(output);
    const lane = source && laneOf(contract, source.key, output.envelope?.key);
    if (source && lane !== undefined && !lanes.get(lane)?.push({ ...source, output }))
      lanes.set(lane, [{ ...source, output }]);
  }
  return [...lanes.values()];
}

function onlyKey(keys: (string | undefined)[]): string | undefined {
  return keys.every((key) => key === keys[0]) ? keys[0] : undefined;
}

/** Outputs must keep the order of inputs. Among identical inputs, any pairing that keeps the order is accepted. */
export function checkOrder(history: History, contract: Contract): Finding[] {
  for (const lane of lanesOf(history, contract)) {
    let reached = 0;
    for (const [at, { output, inputs, positions }] of lane.entries()) {
      const [position, previous] = [positions.find((index) => index >= reached), lane[at - 1]];
      if (position === undefined && previous)
        return [outOfOrder(previous.output, output, [inputs[0], previous.inputs[0]] as Message[], contract)];
      reached = position ?? reached;
    }
  }
  return [];
}

/** Whether some lane holds the outputs of two different inputs, so that `checkOrder` could have found a fault. */
export function showsOrder(history: History, contract: Contract): boolean {
  return lanesOf(history, contract).some((lane) => lane.some(({ inputs }) => inputs !== lane[0]?.inputs));
}

/** For each lane of a run whose inputs have one key, the outputs in it of each of these runs. */
function byLane(together: History, runs: History[], contract: Contract): Message[][][] {
  const key = onlyKey([...sentKeys(together).values()]);
  const lane = ({ envelope }: Message): string | undefined => laneOf(contract, key, envelope?.key);
  return [...new Set(messagesOf(together, 'received').map(lane))]
    .filter((name) => name !== undefined)
    .map((name) => runs.map((run) => messagesOf(run, 'received').filter((output) => lane(output) === name)));
}

/** The same check where outputs cannot be paired: one run against each of its messages run alone. */
export function checkSequence(
  together: History,
  alone: History[],
  contract: Contract,
  ignore: Places,
): Finding[] {
  for (const [received = [], ...groups] of byLane(together, [together, ...alone], contract)) {
    // Missing or unexpected outputs are left for another law to report.
    if (unmatchedOutputs(groups.flat(), received, contract, ignore).flat().length > 0) continue;
    let at = 0;
    for (const group of groups) {
      const [[due], [early]] = unmatchedOutputs(
        group,
        received.slice(at, at + group.length),
        contract,
        ignore,
      );
      if (due && early) return [outOfOrder(early, due, [], contract)];
      at += group.length;
    }
  }
  return [];
}

/** Whether `checkSequence` had two outputs in one lane. */
export function showsSequence(together: History, contract: Contract): boolean {
  return byLane(together, [together], contract).some(([outputs = []]) => outputs.length > 1);
}

export function outOfOrder(
  early: Message,
  late: Message,
  suspects: Message[],
  { orderedByKey }: Contract,
): Finding {
  const textOf = ({ bytes, envelope }: Message): string =>
    envelope?.isTombstone ? describeTombstone(envelope.key) : bytes.toString();
  return {
    law: 'ordered',
    kind: 'overtaken',
    summary: `An output overtook that of an earlier message${orderedByKey ? ' with the same key' : ''}.`,
    facts: [
      ['came first', textOf(early)],
      ['was due first', textOf(late)],
    ],
    cause: `Messages are worked on at the same time, and each is written as soon as it is done.${orderedByKey ? ' Give each partition or key to one worker.' : ''}`,
    suspects,
  };
}
