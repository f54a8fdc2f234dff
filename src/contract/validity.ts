import { decoded, wireBytes } from '../formats/wire-form.ts';
import { memoByPair } from '../json/memo.ts';
import { isJsonMessage, type JsonMessage, type Message } from '../json/message.ts';
import { formatPointer } from '../json/pointer.ts';
import { accepts, violation } from '../schema/validator.ts';
import { whyUncarried } from './carriage.ts';
import type { Contract } from './contract.ts';

/** Whether the stage owes this message its promises. Laws ask again and again, so the answer is kept. */
export const isValidInput: (contract: Contract, message: Message) => boolean = memoByPair(fitsInput);

export function fitsInput(contract: Contract, { value, bytes }: Message): boolean {
  const { input, maxBytes = Infinity } = contract;
  return (
    value !== undefined && bytes.length <= maxBytes && accepts(input, value) && !whyUncarried(contract, value)
  );
}

export function validInputs(contract: Contract, messages: readonly Message[]): JsonMessage[] {
  return messages.filter((message): message is JsonMessage => isValidInput(contract, message));
}

export function whyInvalid(contract: Contract, message: Message): string {
  if (!isJsonMessage(message)) {
    const codec = contract.codecs?.input;
    return `it is not ${codec?.title ?? 'JSON'}: ${decoded(codec, wireBytes(message)).wire?.problem ?? message.problem}`;
  }
  const broken = violation(contract.input, message.value);
  if (!broken)
    return whyUncarried(contract, message.value) ?? `it is longer than maxBytes (${contract.maxBytes})`;
  return `${formatPointer(broken.path) || 'the message'} ${broken.message}`;
}
