import { type Aggregation, FOREVER, NANOS_IN, type Nanos } from '../../contract/aggregates/aggregation.ts';
import { valueAt, withValueAt } from '../../core/json/pointer.ts';
import type { Json } from '../../core/json/value.ts';
import { type JsonMessage, type Message, messageFromValue } from '../../core/message.ts';
import { arrivalOf, eventsIn, type Windowed } from '../../judge/windows/arrival.ts';
import { floorTo, later } from '../../judge/windows/event-time.ts';
import { ledgerOf } from '../../judge/windows/ledger.ts';
import { type Random, randomOf } from '../values/random.ts';
import { EventMaker, type EventOrder } from './event-maker.ts';
import { isSpeltLike, spellingsOf } from './time-spellings.ts';

/** An hour before a leap day. */
const USUAL_TIME = BigInt(Date.UTC(2024, 1, 28, 23)) * NANOS_IN.ms;
const ROUND_LENGTHS = [10n * NANOS_IN.ms, 100n * NANOS_IN.ms, ...Object.values(NANOS_IN)].sort((a, b) =>
  Number(a - b),
);
/** The global window has no size, but its events need times all the same. */
const GLOBAL_SPAN = 60n * NANOS_IN.s;

/** Writes a stream of events and watermarks, in the terms of one contract's windows. */
export class StreamWriter {
  messages: JsonMessage[] = [];
  /** How many events were asked for, and how many of those the contract did not allow. */
  readonly orders = { all: 0, refused: 0 };
  readonly random: Random;
  readonly maker: EventMaker;
  /** The smallest step between event times. */
  readonly grain: Nanos;
  /** The size of a window or a gap, and how far apart windows start. */
  readonly span: Nanos;
  readonly hop: Nanos;
  /** How far the watermark trails the events. */
  readonly delay: Nanos;
  /** The start of a window, at a time that the input schema allows. */
  readonly origin: Nanos;
  private readonly offset: Nanos;
  /**
   * The closing message for each time. Cached, since an experiment must send the same messages each time it is
   * repeated.
   */
  private readonly closers = new Map<Nanos, JsonMessage | undefined>();

  constructor(
    readonly contract: Windowed,
    seed: number,
  ) {
    const { window, watermark } = contract.aggregation;
    this.random = randomOf(seed);
    this.maker = new EventMaker(contract, seed, this.random);
    this.delay = watermark && 'delay' in watermark ? watermark.delay : 0n;
    const gap = window.shape === 'session' ? window.gap : GLOBAL_SPAN;
    [this.span, this.hop, this.offset] =
      window.shape === 'fixed' ? [window.size, window.every, window.offset] : [gap, gap, 0n];

    const recorded = eventsIn(contract, this.maker.models).map(({ time }) => this.startOf(time));
    const origins = [this.startOf(USUAL_TIME), ...recorded.map((start) => start + this.hop), ...recorded];
    this.origin = origins.find((each) => this.make(each, 0)) ?? recorded[0] ?? (origins[0] as Nanos);
    const finest = this.finestStep(contract.aggregation);
    // A schema may take only whole seconds in a field of milliseconds, or only dates.
    this.grain =
      ROUND_LENGTHS.find((step) => step >= finest && step <= this.span && this.make(this.origin + step, 0)) ??
      finest;
  }

  startOf(time: Nanos): Nanos {
    return floorTo(time - this.offset, this.hop) + this.offset;
  }

  /** A whole number of grains, from 0 up to but not including `span`. */
  within(span: Nanos): Nanos {
    return floorTo((span * BigInt(this.random.below(2 ** 20))) >> 20n, this.grain);
  }

  /** A number picks one of the ordinary keys. */
  make(time: Nanos, key: number | Json[], more: Partial<EventOrder> = {}): JsonMessage | undefined {
    const { keys } = this.maker;
    return this.maker.event({
      ...more,
      time,
      key: typeof key === 'number' ? (keys[key % keys.length] ?? []) : key,
    });
  }

  event(time: Nanos, key: number | Json[], more?: Partial<EventOrder>): void {
    this.orders.all++;
    if (!this.eventIfAllowed(time, key, more)) this.orders.refused++;
  }

  /** For events that many schemas refuse, so that a refusal is not counted. */
  eventIfAllowed(time: Nanos, key: number | Json[], more?: Partial<EventOrder>): boolean {
    const message = this.make(time, key, more);
    if (message) this.messages.push(message);
    return message !== undefined;
  }

  /** Moves the watermark to this time: by a control message, or by an event of the last key. */
  advance(watermark: Nanos): void {
    const message = this.mover(watermark);
    if (message) this.messages.push(message);
  }

  /** These messages, and one that takes the watermark past all their windows. */
  closed(messages: readonly Message[]): Message[] {
    const { windows, watermark } = ledgerOf(this.contract, messages);
    if (windows.size === 0) return [...messages];
    const { lateness } = this.contract.aggregation;
    const last = [...windows.values()].reduce((most, { end }) => later(most, end), watermark);
    // With unlimited lateness a window never closes, so the watermark only passes its end.
    const past = floorTo(last + (lateness === FOREVER ? 0n : lateness), this.grain) + this.span;
    if (!this.closers.has(past)) this.closers.set(past, this.mover(past));
    const closer = this.closers.get(past);
    return closer ? [...messages, closer] : [...messages];
  }

  /** Gives what has been written, and starts afresh. */
  take(): JsonMessage[] {
    return this.messages.splice(0);
  }

  private mover(watermark: Nanos): JsonMessage | undefined {
    const source = this.contract.aggregation.watermark;
    if (!source || !('delay' in source)) return watermarkMessage(this.contract, watermark);
    return this.make(floorTo(watermark + source.delay, this.grain), this.maker.keys.length - 1);
  }

  /** Date-times go by whole seconds, unless the contract has finer lengths. */
  private finestStep({ time, lateness }: Aggregation): Nanos {
    if (time?.unit !== 'date-time') return NANOS_IN[time?.unit ?? 'ms'];
    const lengths = [this.span, this.hop, this.delay, this.offset, lateness];
    const isInSeconds = this.span > NANOS_IN.s && lengths.every((each) => each % NANOS_IN.s === 0n);
    return isInSeconds ? NANOS_IN.s : NANOS_IN.ms;
  }
}

/**
 * A watermark message, its time written as in the contract's own example. `undefined` if watermarks are not messages.
 */
export function watermarkMessage(contract: Windowed, time: Nanos): JsonMessage | undefined {
  const { watermark: source, time: field } = contract.aggregation;
  if (!source || !field || 'delay' in source) return undefined;
  const spellings = spellingsOf(time, field.unit);
  const written = spellings.find((each) => isSpeltLike(each, valueAt(source.message, source.at)));
  const value = withValueAt(source.message, source.at, written ?? (spellings[0] as Json));
  const message = messageFromValue(value, 'a watermark');
  return arrivalOf(contract, message).is === 'watermark' ? message : undefined;
}
