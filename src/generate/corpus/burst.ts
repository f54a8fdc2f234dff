import { allowedOutputs } from '../../contract/allowed-outputs.ts';
import { type Contract, hasWorkFor } from '../../contract/contract.ts';
import { isIdPart } from '../../contract/id.ts';
import { fitsInput } from '../../contract/validity.ts';
import { covers } from '../../core/json/places.ts';
import { type Path, walk, withValueAt } from '../../core/json/pointer.ts';
import { isObject } from '../../core/json/value.ts';
import { type JsonMessage, lazyMessage, type Message, messageFromValue } from '../../core/message.ts';
import { filledIn, formOf } from './fresh-ids.ts';
import { LONG_LINE_BYTES } from './hazards.ts';

const PADDING = 'stagecheck_padding';

/** Copies of `model`, each with its own id where the schema allows that. */
export function burstOf(contract: Contract, model: Message, count: number): Message[] {
  const form = formOf(contract, model.bytes);
  return Array.from({ length: count }, (_, serial) =>
    lazyMessage(form ? filledIn(form, serial) : model.bytes),
  );
}

/** Pads the message to about `bytes`, with a new field or longer text. Unchanged if the contract allows neither. */
export function padded(contract: Contract, model: JsonMessage, bytes: number): JsonMessage {
  const { value } = model;
  const { maxBytes = Infinity, longestLine = Infinity, id, reads, services } = contract;
  const longest = contract.waivers.some(({ name }) => name === 'long-line') ? LONG_LINE_BYTES : Infinity;
  // Some room is left for the name of the field, and for a longer id.
  const room = Math.min(bytes, maxBytes, longestLine, longest) - model.bytes.length - 2 * PADDING.length;
  if (room <= 0) return model;
  // A server would refuse a request that long.
  const mayBeSent = (path: Path): boolean => services.length > 0 && (!reads || covers(reads, path));
  const isOpen = isObject(value) && !contract.waivers.some(({ name }) => name === 'unknown-fields');
  const slots = [...(isOpen ? [[[PADDING], ''] as const] : []), ...walk(value)];
  for (const [path, text] of slots) {
    if (typeof text !== 'string' || isIdPart(path, id)) continue;
    if (path[0] !== PADDING && mayBeSent(path)) continue;
    const message = messageFromValue(withValueAt(value, path, text + 'x'.repeat(room)), 'a padded message');
    const isAlike =
      hasWorkFor(contract, message.value) === hasWorkFor(contract, value) &&
      String(allowedOutputs(contract, message)) === String(allowedOutputs(contract, model));
    if (isAlike && fitsInput(contract, message)) return message;
  }
  return model;
}

/** Sorts the best messages to copy first: inside `when`, then free of hazards, then short. */
export function asModels(contract: Contract, messages: readonly JsonMessage[]): JsonMessage[] {
  const rank = ({ value, hazard }: JsonMessage): number =>
    2 * Number(!hasWorkFor(contract, value)) + Number(hazard !== undefined);
  return messages.toSorted((a, b) => rank(a) - rank(b) || a.bytes.length - b.bytes.length);
}
