// A tombstone is a message with a key and no value, which deletes that key. Everywhere but on the wire it is `null`.
import { WHOLE } from './json/delimiter.ts';
import { type JsonMessage, type Message, messageFromValue, type Parcel } from './message.ts';

/** The name of the hazard, for waivers and triggers. */
export const TOMBSTONE = 'tombstone';

const NULL = /^\s*null\s*$/;
const LONGEST_NULL = 16;
const SPELT_NULL = Buffer.from('(a value that reads null, and no tombstone)');

export function tombstoneFor(key: string): JsonMessage {
  return { ...messageFromValue(null), key };
}

/** Needs no parsing. */
export function isNull({ bytes }: Parcel): boolean {
  return bytes.length <= LONGEST_NULL && NULL.test(bytes.toString());
}

/** The key of a message that was, or is to be, a tombstone on the wire. */
export function tombstoneKey(message: Parcel): string | undefined {
  return isNull(message) ? (message.key ?? message.envelope?.key) : undefined;
}

export function describeTombstone(key: string | undefined): string {
  return key === undefined ? 'a tombstone with no key' : `a tombstone for the key ${JSON.stringify(key)}`;
}

/**
 * Where a transport has tombstones, a body that spells out `null` deletes nothing, and must not pass for one. So like any
 * bytes that are no message, it is given a placeholder that is not JSON.
 */
export function asSpeltNull({ bytes, wire, envelope }: Parcel): Parcel {
  const codec = { id: 'spelt null', title: 'JSON', delimiter: WHOLE };
  const problem = 'it is no tombstone';
  return { bytes: SPELT_NULL, envelope, wire: { codec, bytes: Buffer.from(wire?.bytes ?? bytes), problem } };
}

export function isSpeltNull({ bytes }: Message): boolean {
  return bytes.equals(SPELT_NULL);
}
