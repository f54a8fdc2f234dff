import type { Nanos } from '../../contract/aggregates/aggregation.ts';
import type { Json } from '../../core/json/value.ts';
import { type JsonMessage, messageFromBytes, messageFromValue } from '../../core/message.ts';
import { arrivalOf, type TimedEvent, type Windowed } from '../../judge/windows/arrival.ts';
import { filledIn, formOf } from '../corpus/fresh-ids.ts';
import type { Random } from '../values/random.ts';
import { oddKeys, plainKeys, plainValues } from './event-keys.ts';
import { type EventModels, eventModelsOf, withFirstAllowed, withValuesAt } from './event-models.ts';
import { retimed } from './time-spellings.ts';

export interface EventOrder {
  time: Nanos;
  key: Json[];
  /** Replaces the random amount. Of several, the first that the schema allows is used. */
  amount?: number | number[];
  /** For a `top` combine, the index of the item that the event is about. */
  item?: number;
  zoneHours?: number;
}

const TRIES = 4;
const ORIGIN = 'a generated event';

/**
 * Makes valid events for given times and keys, from plain messages of the contract. Random amounts add up without
 * rounding.
 */
export class EventMaker {
  /** Ordinary keys. There is at least one, unless no event can be made. */
  readonly keys: Json[][];
  readonly oddKeys: Json[][];
  readonly models: JsonMessage[];
  private readonly eventModels: EventModels;
  private readonly items: Json[];

  constructor(
    private readonly contract: Windowed,
    seed: number,
    private readonly random: Random,
  ) {
    const { combine } = contract.aggregation;
    this.eventModels = eventModelsOf(contract, seed);
    this.models = this.eventModels.models;
    this.keys = plainKeys(contract, this.eventModels);
    this.oddKeys = this.keys.length > 0 ? oddKeys(contract, this.eventModels, this.keys) : [];
    this.items =
      combine?.op === 'top' && combine.item
        ? plainValues(contract, this.eventModels, [combine.item])
            .flat()
            .slice(0, 2 * combine.size + 2)
        : [];
  }

  /** `undefined` if the contract allows no such event. */
  event({ time, key, amount, item, zoneHours }: EventOrder): JsonMessage | undefined {
    for (let tries = 0; tries < TRIES && this.keys.length > 0; tries++) {
      const value = this.placed(this.random.pick(this.models), key, time, zoneHours);
      if (value === undefined) continue;
      const message = this.finished(this.withAmount(this.withItem(value, item), amount));
      if (arrivalOf(this.contract, message).is === 'event') return message;
    }
    return undefined;
  }

  /** A copy of the event with a new id. */
  twinOf({ value }: JsonMessage): JsonMessage {
    return this.finished(value);
  }

  /** A message outside `when`, with the key and the time of this event. */
  bystanderOf({ key, time }: TimedEvent): JsonMessage | undefined {
    const { bystanders } = this.eventModels;
    const value = bystanders.length > 0 ? this.placed(this.random.pick(bystanders), key, time) : undefined;
    const message = value === undefined ? undefined : this.finished(value);
    return message && arrivalOf(this.contract, message).is === 'idle' ? message : undefined;
  }

  private placed({ value }: JsonMessage, key: Json[], time: Nanos, zoneHours?: number): Json | undefined {
    return retimed(this.contract, withValuesAt(value, this.contract.aggregation.key, key), time, zoneHours);
  }

  /** With no `rank` the item is random, and earlier items are likelier. */
  private withItem(value: Json, rank?: number): Json {
    const { contract, items, random } = this;
    const { combine } = contract.aggregation;
    if (combine?.op !== 'top' || !combine.item || items.length === 0) return value;
    const at = rank ?? Math.min(random.below(items.length), random.below(items.length));
    return withFirstAllowed(contract, value, combine.item, [items[at % items.length] as Json]);
  }

  private withAmount(value: Json, wanted: number | number[] = []): Json {
    const { contract, random } = this;
    const { combine } = contract.aggregation;
    if (!combine || combine.op === 'count' || !combine.value || contract.generate !== 'schema') return value;
    const size = 1 + random.below(random.chance(0.5) ? 40 : 480) / 4;
    const drawn = random.chance(0.2) ? [-size, -Math.trunc(size)] : [];
    const choices = [...[wanted].flat(), ...drawn, size, Math.trunc(size), size % 1];
    return withFirstAllowed(contract, value, combine.value, choices);
  }

  private finished(value: Json): JsonMessage {
    const message = messageFromValue(value, ORIGIN);
    const form = formOf(this.contract, message.bytes);
    const fresh = form && (messageFromBytes(filledIn(form, this.random.serial()), ORIGIN) as JsonMessage);
    return { ...(fresh || message), generated: true };
  }
}
