import type { Contract } from '../../contract/contract.ts';
import { readFound } from '../../contract/found-examples.ts';
import { isValidInput } from '../../contract/validity.ts';
import { memo } from '../../core/json/memo.ts';
import { isJsonMessage, type JsonMessage, type Message } from '../../core/message.ts';
import { hazardsWithin, waivedWithin } from './hazards.ts';

/** What earlier searches kept, as far as the contract still allows it. */
export const foundMessages = memo((contract: Contract): JsonMessage[] =>
  readFound(contract)
    .filter((message) => maySend(contract, message))
    .map((message) => ({ ...message, generated: true, hazard: hazardsWithin(message.value)[0] })),
);

export function maySend(contract: Contract, message: Message): message is JsonMessage {
  return (
    isJsonMessage(message) &&
    isValidInput(contract, message) &&
    waivedWithin(contract, message.value).length === 0
  );
}
