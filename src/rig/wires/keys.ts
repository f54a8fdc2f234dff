import type { Contract } from '../../contract/contract.ts';
import { isMark } from '../../contract/ports/envelope.ts';
import { asWritten } from '../../contract/schema/native/native.ts';
import type { Envelope, Parcel } from '../../core/message.ts';
import { isNull } from '../../core/tombstone.ts';
import { sampleValue } from '../../generate/values/sample.ts';
import type { Port } from './ports.ts';

/** For a tombstone that follows no keyed message. It reads as text and as a number. */
const FIRST_KEY = '1';

/** Settles the key of each message that one input is sent, and which of them are tombstones. */
export class Keys {
  private latest = FIRST_KEY;

  constructor(
    private readonly port: Port,
    private readonly contract: Contract,
  ) {}

  /** `usual` is what the contract and the script give the message, and `chosen` a key that the script has set. */
  envelopeOf(message: Parcel, usual: Envelope | undefined, chosen?: string): Envelope | undefined {
    const isTombstone = this.port.traits.tombstones && isNull(message);
    // A `null` with no key deletes the message before it. It keeps that key, so that runs in another order compare.
    if (isTombstone) message.key ??= message.envelope?.key ?? chosen ?? this.latest;
    const given = message.key ?? usual?.key;
    if (given === undefined) return usual;
    this.latest = given;
    return {
      ...usual,
      key: given === chosen ? given : this.fitted(given),
      ...(isTombstone && { isTombstone }),
    };
  }

  /** A key that we made up, as a hash or a count, gives way to one that the wire's schema allows. */
  private fitted(key: string): string {
    const { keyCodec } = this.port;
    if (!keyCodec) return key;
    const respelt = keyCodec.respelt(key);
    if (respelt !== undefined) return respelt;
    const isCount = !this.contract.envelope.key && /^\d+$/.test(key);
    if (!isCount && !isMark(key)) return key;
    return keyCodec.textOf(sampleValue(asWritten(keyCodec.schema), Number.parseInt(key.slice(0, 8), 16)));
  }
}
