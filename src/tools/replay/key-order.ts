import { isOneForOne } from '../../contract/allowed-outputs.ts';
import type { Contract } from '../../contract/contract.ts';
import { keyFor } from '../../contract/ports/envelope.ts';
import { lazyMessage, type Message, messageFromBytes } from '../../core/message.ts';
import { isNull } from '../../core/tombstone.ts';
import { laneOf } from '../../judge/checks/order.ts';
import { identityOf, leavesNothing } from '../../judge/pairing/identity.ts';
import { type Held, Pairer } from '../../judge/pairing/pairer.ts';
import { Queue } from '../../judge/pairing/queue.ts';
import type { FindingsSoFar } from './findings-so-far.ts';

interface Input extends Held<Input> {
  line: number;
  key?: string;
}

/** One partition may be read far ahead of another. An input that is older than this is forgotten, and so is a lane. */
const MOST_HELD = { messages: 200_000, bytes: 64 * 2 ** 20 };

/** Judges `ordered` within each key, for a replay on partitions. */
export class KeyOrder {
  /** Two messages have come out in one lane, so that a fault could have shown. */
  hasCompared = false;
  private readonly pairer: Pairer<Input>;
  private readonly held = new Queue<Input>();
  private heldBytes = 0;
  /** The input that was answered last in each lane. */
  private readonly latest = new Map<string, Input>();
  private previousKey?: string;

  constructor(
    private readonly contract: Contract,
    private readonly soFar: FindingsSoFar,
    private readonly originOf: (line: number) => string,
  ) {
    const identity = identityOf(contract);
    this.pairer = new Pairer(identity, identity.isIdFixed || leavesNothing(contract));
  }

  sent(bytes: Buffer, line: number): void {
    const message = lazyMessage(bytes);
    const key = isNull(message) ? this.previousKey : keyFor(this.contract.envelope, message);
    this.previousKey = key ?? this.previousKey;
    const input = { bytes, line, key };
    this.pairer.sent(input);
    this.held.push(input);
    this.heldBytes += bytes.length;
    while (this.held.length > MOST_HELD.messages || this.heldBytes > MOST_HELD.bytes) {
      const oldest = this.held.shift() as Input;
      this.heldBytes -= oldest.bytes.length;
      if (oldest.group) this.pairer.forget(oldest);
    }
  }

  received(bytes: Buffer, key: string | undefined): void {
    const output = messageFromBytes(Buffer.from(bytes));
    const twins = this.pairer.sourcesOf(output);
    if (!twins?.areTwins || (twins.isMixed && twins.size > 1)) return;
    // Tombstones look alike, and only their keys tell them apart.
    const mayBeSource = (input: Input): boolean => !isNull(output) || input.key === key;
    const first = twins.find(mayBeSource);
    const lane = first && laneOf(this.contract, first.key, key);
    if (!first || lane === undefined) return;
    const latest = this.latest.get(lane);
    const source = twins.find((each) => mayBeSource(each) && each.line >= (latest?.line ?? 0));
    this.hasCompared ||= latest !== undefined && latest !== source;
    if (latest && !source) {
      output.origin = this.originOf(latest.line);
      this.soFar.addLate(output, [this.messageOf(first), this.messageOf(latest)]);
    }
    if (isOneForOne(this.contract)) this.pairer.forget(source ?? first);
    if (this.latest.size >= MOST_HELD.messages) this.latest.clear();
    if (source) this.latest.set(lane, source);
  }

  private messageOf({ bytes, line, key }: Input): Message {
    return { ...messageFromBytes(bytes, this.originOf(line)), ...(isNull({ bytes }) && { key }) };
  }
}
