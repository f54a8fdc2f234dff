import { SetupError } from '../../contract/files/setup-error.ts';
import type { Numbering } from '../../contract/promises/numbering.ts';
import { repeatKey } from '../../contract/promises/repeats.ts';
import { matchesRoute } from '../../contract/services/service.ts';
import type { Stage } from '../../contract/stage.ts';
import { isValidInput } from '../../contract/validity.ts';
import { tryParseJson } from '../../core/json/parse.ts';
import { formatPointer, type Path, valueAt, withValueAt } from '../../core/json/pointer.ts';
import { stringifyJson } from '../../core/json/stringify.ts';
import { isNumber, type Json } from '../../core/json/value.ts';
import {
  type Envelope,
  type Message,
  messageFromBytes,
  messageFromValue,
  type Parcel,
} from '../../core/message.ts';
import type { StreamRole } from '../wires/sources.ts';
import { rangeAsked } from './replay-route.ts';
import type { Request, ServiceAnswer } from './table.ts';

/**
 * Gives a stage's input sequence numbers, and replays it by number. Laws send any messages in any order, so each
 * message is renumbered on the way in and gets its original number back on the way out.
 */
export class Publisher {
  private readonly published: { bytes: Buffer; own: Json }[] = [];
  private readonly lost: Parcel[] = [];
  private readonly unasked = new Set<number>();
  private readonly numbersByRepeat = new Map<string, number>();

  constructor(
    private readonly numbering: Numbering,
    private readonly stage: Stage,
    private readonly envelopeFor: (message: Message) => Envelope | undefined,
  ) {}

  /** The first lost message that has not been replayed. */
  get missing(): number | undefined {
    return this.unasked.values().next().value;
  }

  get service(): string {
    return this.numbering.service;
  }

  private get latest(): number {
    return this.numbering.first + this.published.length - 1;
  }

  publish(parcels: readonly Parcel[]): Parcel[] {
    return parcels.map((parcel) => this.numbered(parcel));
  }

  lose(parcels: readonly Parcel[]): void {
    for (const parcel of parcels) {
      const before = this.latest;
      this.lost.push(this.numbered(parcel, 'anew'));
      if (this.latest === before)
        throw new SetupError(
          `a message with no number at ${formatPointer(this.numbering.sequence)} leaves no gap`,
          'Give it one.',
        );
      this.unasked.add(this.latest);
    }
  }

  /** The lost messages, which are to arrive after all. */
  recover(): Parcel[] {
    this.unasked.clear();
    return this.lost.splice(0);
  }

  /** An output or an error record, with its message's original number put back. */
  restored({ isOutput, isErrors }: StreamRole, parcel: Parcel): Parcel {
    const value = isOutput || isErrors ? messageFromBytes(parcel.bytes).value : undefined;
    if (value === undefined) return parcel;
    const record = isErrors ? this.restoredRecord(value) : undefined;
    const restored = record ?? (isOutput ? this.withOwnNumber(value, this.numbering.sequenceOut) : undefined);
    return restored === undefined ? parcel : { ...messageFromValue(restored), envelope: parcel.envelope };
  }

  /** A subscriber may poll for ever, and may ask for one replay for ever, so neither is a sign of work. */
  kindOf(request: Request): 'poll' | 'replay' | undefined {
    const numbers = request.service === this.numbering.service ? this.numbersAsked(request) : undefined;
    return numbers && (numbers.length === 0 ? 'poll' : 'replay');
  }

  answer(request: Request): ServiceAnswer | undefined {
    const { first, service, messagesAt, latestAt } = this.numbering;
    const numbers = request.service === service ? this.numbersAsked(request) : undefined;
    if (!numbers) return undefined;
    if (this.asksLatest(request)) return { status: 200, body: withValueAt(undefined, latestAt, this.latest) };
    const messages = numbers.map((number) => {
      this.unasked.delete(number);
      return messageFromBytes(this.published[number - first]?.bytes as Buffer).value ?? null;
    });
    return { status: 200, body: withValueAt(undefined, messagesAt, messages) };
  }

  /** A message without a number stays without one, and a redelivery keeps its earlier number. */
  private numbered(parcel: Parcel, anew?: 'anew'): Parcel {
    const { sequence } = this.numbering;
    const message = messageFromBytes(parcel.bytes);
    const own = valueAt(message.value, sequence);
    if (own === undefined || !isNumber(own)) return parcel;
    const key = this.redeliveryKey(message, own);
    const number = (key && !anew ? this.numbersByRepeat.get(key) : undefined) ?? this.latest + 1;
    const { bytes, wire } =
      own === number ? parcel : messageFromValue(withValueAt(message.value, sequence, number));
    if (number > this.latest) this.published.push({ bytes, own });
    if (key) this.numbersByRepeat.set(key, number);
    return { bytes, wire, envelope: parcel.envelope ?? this.envelopeFor(message) };
  }

  /** Only a stage that deduplicates may drop a message for having come before. */
  private redeliveryKey(message: Message, own: Json): string | undefined {
    const { contract } = this.stage;
    if (!contract.promises.includes('deduplicates') || !isValidInput(contract, message)) return undefined;
    return `${stringifyJson(own)} ${repeatKey(contract, message)}`;
  }

  private asksLatest({ method, target }: Request): boolean {
    return matchesRoute(`GET ${this.numbering.latest}`, method, target);
  }

  private numbersAsked(request: Request): number[] | undefined {
    if (this.asksLatest(request)) return [];
    const range = request.method === 'GET' ? rangeAsked(this.numbering.replay, request.target) : undefined;
    if (!range) return undefined;
    const [from, to] = [Math.max(range[0], this.numbering.first), Math.min(range[1], this.latest)];
    return Array.from({ length: Math.max(0, to - from + 1) }, (_, index) => from + index);
  }

  private restoredRecord(record: Json): Json | undefined {
    const at = this.stage.contract.errors?.original;
    const held = at && valueAt(record, at);
    if (!at || held === undefined) return undefined;
    const isText = typeof held === 'string';
    const original = this.withOwnNumber(isText ? tryParseJson(held) : held, this.numbering.sequence);
    return original && withValueAt(record, at, isText ? stringifyJson(original) : original);
  }

  /** Undefined if there is nothing to change. */
  private withOwnNumber(value: Json | undefined, at: Path): Json | undefined {
    const number = valueAt(value, at);
    const entry = typeof number === 'number' ? this.published[number - this.numbering.first] : undefined;
    return entry && entry.own !== number ? withValueAt(value, at, entry.own) : undefined;
  }
}
