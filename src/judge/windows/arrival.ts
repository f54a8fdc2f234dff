import type { Aggregation, Nanos } from '../../contract/aggregates/aggregation.ts';
import { type Contract, hasWorkFor, isControl } from '../../contract/contract.ts';
import { fitsInput } from '../../contract/validity.ts';
import { memoByPair } from '../../core/json/memo.ts';
import { formatPointer, valueAt } from '../../core/json/pointer.ts';
import type { Json } from '../../core/json/value.ts';
import type { JsonMessage, Message } from '../../core/message.ts';
import { readTime } from './event-time.ts';

export type Windowed = Contract & { aggregation: Aggregation };

export interface TimedEvent {
  is: 'event';
  message: JsonMessage;
  key: Json[];
  time: Nanos;
}

/** What a message means for the windows. A `doubt` is a message that a sound stage may either count or ignore. */
export type Arrival =
  TimedEvent | { is: 'watermark'; time: Nanos } | { is: 'idle' } | { is: 'doubt'; why: string };

export function isWindowed(contract: Contract): contract is Windowed {
  return contract.aggregation !== undefined;
}

export const arrivalOf: (contract: Windowed, message: Message) => Arrival = memoByPair(read);

export function eventsIn(contract: Windowed, messages: readonly Message[]): TimedEvent[] {
  return messages.map((message) => arrivalOf(contract, message)).filter((each) => each.is === 'event');
}

/** Whether this is a message outside `when`. */
export function isBystander(contract: Contract, value: Json | undefined): value is Json {
  return value !== undefined && !isControl(contract, value) && !hasWorkFor(contract, value);
}

function read(contract: Windowed, message: Message): Arrival {
  const { key, time, watermark } = contract.aggregation;
  const { value } = message;
  if (value === undefined) return { is: 'idle' };
  if (isControl(contract, value)) {
    const mark =
      watermark && 'at' in watermark ? readTime(valueAt(value, watermark.at), time?.unit) : undefined;
    return mark === undefined ? { is: 'idle' } : { is: 'watermark', time: mark };
  }
  if (!fitsInput(contract, message)) return { is: 'doubt', why: 'a message breaks the input schema' };
  if (!hasWorkFor(contract, value)) return { is: 'idle' };
  const instant = time ? readTime(valueAt(value, time.at), time.unit) : 0n;
  const lacking = instant === undefined ? time?.at : key.find((path) => valueAt(value, path) === undefined);
  if (lacking)
    return {
      is: 'doubt',
      why: `a message has no ${instant === undefined ? 'time' : 'key'} at ${formatPointer(lacking)}`,
    };
  return {
    is: 'event',
    message: message as JsonMessage,
    key: key.map((path) => valueAt(value, path) as Json),
    time: instant as Nanos,
  };
}
