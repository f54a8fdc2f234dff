import { isOneForOne } from '../../contract/allowed-outputs.ts';
import type { Contract } from '../../contract/contract.ts';
import type { Finding } from '../../core/finding.ts';
import type { Places } from '../../core/json/places.ts';
import type { Message } from '../../core/message.ts';
import { type History, messagesOf } from '../../core/script/history.ts';
import { identityOf } from '../pairing/identity.ts';
import { isAnswered, pair } from '../pairing/pair.ts';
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

/** Outputs must keep the order of inputs. Among identical inputs, any pairing that keeps the order is accepted. */
export function checkOrder(history: History, contract: Contract): Finding[] {
  if (mayBeMispaired(history, contract)) return [];
  const positions = new Map<Message, number[]>();
  for (const [index, input] of messagesOf(history, 'sent').entries())
    positions.set(input, [...(positions.get(input) ?? []), index]);
  const sources = new Map<Message, { inputs: Message[]; open: number[] }>();
  for (const { inputs, outputs } of pair(history, contract).outcomes) {
    const open = [...new Set(inputs)].flatMap((input) => positions.get(input) ?? []).sort((a, b) => a - b);
    for (const output of outputs) sources.set(output, { inputs, open });
  }
  let reached = 0;
  let previous: Message | undefined;
  for (const output of messagesOf(history, 'received')) {
    const source = sources.get(output);
    if (!source) continue;
    const position = source.open.find((index) => index >= reached);
    if (position === undefined && previous) {
      return [
        outOfOrder(
          previous,
          output,
          [source.inputs[0], sources.get(previous)?.inputs[0]].filter((each) => each !== undefined),
        ),
      ];
    }
    [reached, previous] = [position ?? reached, output];
  }
  return [];
}

/** The same check where outputs cannot be paired: one run against each of its messages run alone. */
export function checkSequence(
  together: History,
  alone: History[],
  contract: Contract,
  ignore: Places,
): Finding[] {
  const received = messagesOf(together, 'received');
  const groups = alone.map((run) => messagesOf(run, 'received'));
  // Missing or unexpected outputs are left for another law to report.
  if (unmatchedOutputs(groups.flat(), received, contract, ignore).flat().length > 0) return [];
  let at = 0;
  for (const group of groups) {
    const [[due], [early]] = unmatchedOutputs(group, received.slice(at, at + group.length), contract, ignore);
    if (due && early) return [outOfOrder(early, due, [])];
    at += group.length;
  }
  return [];
}

export function outOfOrder(early: Message, late: Message, suspects: Message[]): Finding {
  return {
    law: 'ordered',
    kind: 'overtaken',
    summary: 'An output overtook that of an earlier message.',
    facts: [
      ['came first', early.bytes.toString()],
      ['was due first', late.bytes.toString()],
    ],
    cause: 'Messages are worked on at the same time, and each is written as soon as it is done.',
    suspects,
  };
}
