import type { Envelope, Parcel } from '../../core/message.ts';
import { isNull } from '../../core/tombstone.ts';
import type { Traits } from '../../io/transports/transport.ts';

/** For a tombstone that follows no keyed message. It reads as text and as a number. */
const FIRST_KEY = '1';

/** Settles the key of each message that one input is sent, and which of them are tombstones. */
export class Keys {
  private latest = FIRST_KEY;

  constructor(private readonly traits: Traits) {}

  /** `usual` is what the contract and the script give the message, and `chosen` a key that the script has set. */
  envelopeOf(message: Parcel, usual: Envelope | undefined, chosen?: string): Envelope | undefined {
    const isTombstone = this.traits.tombstones && isNull(message);
    // A `null` with no key deletes the message before it. It keeps that key, so that runs in another order compare.
    if (isTombstone) message.key ??= message.envelope?.key ?? chosen ?? this.latest;
    const key = message.key ?? usual?.key;
    this.latest = key ?? this.latest;
    return message.key === undefined ? usual : { ...usual, key, ...(isTombstone && { isTombstone }) };
  }
}
