import { memoByPair } from '../../core/json/memo.ts';
import { canonical } from '../../core/json/stringify.ts';
import type { Message } from '../../core/message.ts';
import type { Contract } from '../contract.ts';
import { idAt } from '../id.ts';
import { joinKeyText } from '../inputs/join.ts';
import { isValidInput } from '../validity.ts';

/** Equal for a message and its repeat: the id, or else the whole value. `undefined` if the stage does not drop repeats. */
export function repeatKey(contract: Contract, message: Message): string | undefined {
  return contract.dropsRepeats ? keyOf(contract, message) : undefined;
}

const keyOf = memoByPair((contract: Contract, { value, key }: Message): string | undefined => {
  if (value === undefined) return undefined;
  if (value === null && key !== undefined) return `tombstone ${key}`;
  // Of several messages that would meet one partner, only the first need find it.
  const once = [...contract.joins.values()].find(({ isOnce }) => isOnce);
  const met = once && joinKeyText(value, once.mainKey);
  if (met !== undefined) return `=${met}`;
  const id = idAt(value, contract.id);
  return id === undefined ? canonical(value) : `#${canonical(id)}`;
});

/** Tells of each message in turn whether the stage may drop it as a repeat of an earlier one. */
export function repeatSpotter(contract: Contract): (message: Message) => boolean {
  const seen = new Set<string>();
  return (message) => {
    const key = repeatKey(contract, message);
    return key !== undefined && seen.size === seen.add(key).size;
  };
}

/** Which of two repeats comes out depends on order and timing, so runs that are to be compared hold none. */
export function withoutRepeats<T extends Message>(contract: Contract, messages: T[]): T[];
export function withoutRepeats<T extends Message>(contract: Contract, messages: readonly T[]): readonly T[];
export function withoutRepeats(contract: Contract, messages: readonly Message[]): readonly Message[] {
  if (!contract.dropsRepeats) return messages;
  const isRepeat = repeatSpotter(contract);
  // If a valid and an invalid message share a key, keep the valid one, whichever comes first.
  const stays = messages.map((message) => !(isValidInput(contract, message) && isRepeat(message)));
  return messages.filter((message, at) => (isValidInput(contract, message) ? stays[at] : !isRepeat(message)));
}
