import { allowedOutputs } from '../../contract/allowed-outputs.ts';
import { type Contract, waiverOf } from '../../contract/contract.ts';
import { keepsOneOrder } from '../../contract/ports/keyed-wires.ts';
import { lazyMessage, messageFromBytes } from '../../core/message.ts';
import { identityOf, leavesNothing } from '../../judge/pairing/identity.ts';
import { type Held, Pairer } from '../../judge/pairing/pairer.ts';
import { Queue } from '../../judge/pairing/queue.ts';

interface Entry<Tag> extends Held<Entry<Tag>> {
  tag: Tag;
  serial: number;
  isOwed: boolean;
  mayRepeat: boolean;
  isSettled: boolean;
}

export interface InFlightListener<Tag> {
  /** Without `tag`, the source of the output cannot be known. */
  answered(bytes: Buffer, tag: Tag | undefined): void;
  /** As far as can be seen, the stage has finished with this message. Called once for each. */
  settled(tag: Tag): void;
}

/** The limit on open messages. It applies separately to settled ones that are remembered in case an output still comes. */
const MOST_HELD = { messages: 50_000, bytes: 64 * 2 ** 20 };

/** Counts what one copy of a stage has yet to answer, and notes whether each output's source is certain. */
export class InFlight<Tag> {
  /** Sent and not settled. */
  open = 0;
  /** Messages that must have an output, and have none yet. */
  owed = 0;
  /** The first output that no message accounts for. */
  stray?: Buffer;
  /** Outputs cannot be tied to inputs: they carry nothing of the input, and are not one for one. */
  readonly isBlind: boolean;
  private openBytes = 0;
  private rememberedBytes = 0;
  private serial = 0;
  private latestAnswered = -1;
  private doubts = 0;
  private tiesByOrder = 0;
  private hasForgotten = false;
  private isOrdered: boolean;
  private readonly pairer: Pairer<Entry<Tag>>;
  /** A stage that copies bytes in order is followed with no parsing, so keys are made only once they are needed. */
  private readonly unkeyed = new Queue<Entry<Tag>>();
  /** Messages that need no output. They move to `remembered` once settled, in case an output comes after all. */
  private readonly optional = new Queue<Entry<Tag>>();
  private readonly remembered = new Queue<Entry<Tag>>();

  /** Without `isTimed`, a map's identical inputs need not be told apart. */
  constructor(
    private readonly contract: Contract,
    private readonly isTimed: boolean,
    private readonly listener: InFlightListener<Tag>,
  ) {
    const { kind } = contract;
    this.pairer = new Pairer(identityOf(contract));
    this.isOrdered = keepsOneOrder(contract);
    this.isBlind = kind === 'aggregate' || (kind !== 'map' && leavesNothing(contract));
  }

  /** Whether every output was paired with exactly the message that caused it. */
  get isCertain(): boolean {
    return !this.isBlind && this.doubts === 0 && (this.isOrdered || this.tiesByOrder === 0);
  }

  /** Whether `open` is accurate. For a map it is, even if identical inputs were confused. */
  get isCounting(): boolean {
    return this.contract.kind === 'map' || this.isCertain;
  }

  /** Whether holding back input until `open` falls would leave the stage idle. */
  get hasLostTrack(): boolean {
    return this.isBlind || (!this.isCounting && !this.isOrdered);
  }

  get isFull(): boolean {
    return this.open >= MOST_HELD.messages || this.openBytes >= MOST_HELD.bytes;
  }

  sent(bytes: Buffer, tag: Tag): void {
    if (this.isBlind) {
      this.listener.settled(tag);
      return;
    }
    const isMap = this.contract.kind === 'map';
    const [fewest, most] = isMap ? [1, 1] : allowedOutputs(this.contract, lazyMessage(bytes));
    const entry = {
      bytes,
      tag,
      serial: this.serial++,
      isOwed: fewest > 0,
      mayRepeat: most > 1,
      isSettled: false,
      group: undefined,
    };
    this.open++;
    this.openBytes += bytes.length;
    if (entry.isOwed) this.owed++;
    else this.optional.push(entry);
    if (isMap) this.unkeyed.push(entry);
    else if (most > 0) this.pairer.sent(entry);
    // A stage may drop many messages in a row, and that must not block sending.
    while (this.isFull && this.optional.first) this.passOver(this.optional.shift() as Entry<Tag>);
  }

  received(bytes: Buffer): void {
    const entry = this.isBlind ? undefined : (this.takeCopied(bytes) ?? this.takeByKey(bytes));
    if (!entry) {
      this.doubts++;
      if (!this.isBlind && !this.hasForgotten) this.stray ??= Buffer.from(bytes);
      this.listener.answered(bytes, undefined);
      return;
    }
    if (entry.serial < this.latestAnswered) this.isOrdered = false;
    this.latestAnswered = Math.max(this.latestAnswered, entry.serial);
    this.listener.answered(bytes, entry.tag);
    if (entry.isOwed) this.owed--;
    this.settle(entry);
    while (this.optional.first && this.optional.first.serial <= entry.serial)
      this.passOver(this.optional.shift() as Entry<Tag>);
    while (this.isOrdered && this.remembered.first && this.remembered.first.serial < entry.serial)
      this.forgetOldest();
  }

  /** The stage has exited, so the messages that needed no output are settled. */
  close(): void {
    while (this.optional.first) this.settle(this.optional.shift() as Entry<Tag>);
  }

  private takeCopied(bytes: Buffer): Entry<Tag> | undefined {
    const isSafe = this.pairer.isEmpty && (this.isOrdered || !this.isTimed);
    if (!isSafe || !this.unkeyed.first?.bytes.equals(bytes)) return undefined;
    this.tiesByOrder++;
    return this.unkeyed.shift();
  }

  private takeByKey(bytes: Buffer): Entry<Tag> | undefined {
    while (this.unkeyed.first) this.pairer.sent(this.unkeyed.shift() as Entry<Tag>);
    const sources = this.pairer.sourcesOf(messageFromBytes(bytes));
    if (!sources) return undefined;
    const entry = sources.first;
    if (sources.size > 1) {
      const { kind, stateful } = this.contract;
      const isRepeatable = !stateful && !waiverOf(this.contract, 'deterministic');
      const fareAlike = kind === 'map' || (!entry.mayRepeat && !sources.isMixed && isRepeatable);
      if (fareAlike && sources.areTwins) this.tiesByOrder++;
      else this.doubts++;
    }
    if (!entry.mayRepeat) this.pairer.forget(entry);
    return entry;
  }

  private settle(entry: Entry<Tag>): void {
    if (entry.isSettled) return;
    entry.isSettled = true;
    this.open--;
    this.openBytes -= entry.bytes.length;
    this.listener.settled(entry.tag);
  }

  private passOver(entry: Entry<Tag>): void {
    this.settle(entry);
    if (!entry.group) return;
    this.remembered.push(entry);
    this.rememberedBytes += entry.bytes.length;
    while (this.remembered.length > MOST_HELD.messages || this.rememberedBytes > MOST_HELD.bytes) {
      this.hasForgotten = true;
      this.forgetOldest();
    }
  }

  private forgetOldest(): void {
    const entry = this.remembered.shift() as Entry<Tag>;
    this.rememberedBytes -= entry.bytes.length;
    this.pairer.forget(entry);
  }
}
