// To a sink, a tombstone asks for the rows of its key to be deleted.
import type { Message } from '../../core/message.ts';
import type { Contract } from '../contract.ts';
import { idAt } from '../id.ts';
import { keyFor, labelText } from '../ports/envelope.ts';

/** The key whose tombstone deletes this message's rows. Where the contract names no key, a plain id stands in. */
export function rowKeyOf({ envelope, id }: Contract, message: Message): string | undefined {
  const given = message.key ?? message.envelope?.key;
  if (given !== undefined || message.value === null || message.value === undefined) return given;
  const own = !envelope.key && id?.length === 1 ? idAt(message.value, id) : undefined;
  return own === undefined ? keyFor(envelope, message) : labelText(own);
}

/** Tells of each message in turn which earlier ones it deletes. A tombstone with no key is for the message before it. */
export function deletionSpotter(contract: Contract): (message: Message) => Message[] {
  if (!contract.query || !contract.tombstones?.input) return () => [];
  const living = new Map<string | undefined, Message[]>();
  let latest: string | undefined;
  return (message) => {
    latest = rowKeyOf(contract, message) ?? latest;
    const earlier = living.get(latest) ?? [];
    if (message.value === null) {
      living.delete(latest);
      return earlier;
    }
    earlier.push(message);
    living.set(latest, earlier);
    return [];
  };
}

/**
 * Leaves out the tombstones that could delete a row in some order of these messages. Only `deletes` sends those, so
 * that the other laws can count and compare rows.
 */
export function withoutDeletions<T extends Message>(contract: Contract, messages: T[]): T[] {
  if (!contract.query || !contract.tombstones?.input) return messages;
  const keys = new Set(messages.flatMap((each) => (each.value === null ? [] : rowKeyOf(contract, each))));
  return messages.filter(({ value, key }) => value !== null || (key !== undefined && !keys.has(key)));
}
