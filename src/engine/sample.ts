import { mapKey } from '../core/json/map-key.ts';
import type { Message } from '../core/message.ts';

/** The most that one write to a pipe is sure to deliver in one piece. */
export const PIPE_ATOMIC_BYTES = 4096;

/** Up to `count` items, evenly spaced, from the first on. */
export function spread<T>(items: readonly T[], count: number): T[] {
  if (items.length <= count) return [...items];
  return Array.from({ length: count }, (_, index) => items[Math.floor((index * items.length) / count)] as T);
}

/** Leaves out very long messages, which would only slow an experiment, unless there are no others. */
export function withoutLongMessages<T extends Message>(messages: readonly T[]): T[] {
  const modest = messages.filter(({ bytes }) => bytes.length < 60_000);
  return modest.length > 0 ? modest : [...messages];
}

export function distinct<T extends Message>(messages: readonly T[]): T[] {
  return [...new Map(messages.map((message) => [mapKey(message.bytes), message])).values()];
}
