import { memoByPair } from '../core/json/memo.ts';
import { formatPointer } from '../core/json/pointer.ts';
import { isJsonMessage, type JsonMessage, type Message } from '../core/message.ts';
import { decoded, wireBytes } from '../io/formats/wire-form.ts';
import type { Contract } from './contract.ts';
import { whyUncarried } from './ports/encodings.ts';
import { accepts, violation } from './schema/validator.ts';

/** Whether the contract's promises apply to this message. Cached, since laws ask repeatedly. */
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
