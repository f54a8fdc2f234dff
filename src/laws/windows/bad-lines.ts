import { FOREVER } from '../../contract/aggregates/aggregation.ts';
import { isValidInput } from '../../contract/validity.ts';
import { valueAt, withValueAt } from '../../core/json/pointer.ts';
import { type Message, messageFromValue } from '../../core/message.ts';
import { eventsOf, type History, messagesOf } from '../../core/script/history.ts';
import type { Session } from '../../engine/session.ts';
import { holdsOriginal } from '../../judge/pairing/original.ts';
import { eventsIn, type Windowed } from '../../judge/windows/arrival.ts';
import { readTime, writeTime } from '../../judge/windows/event-time.ts';
import { settled } from '../../judge/windows/settled.ts';
import { writerOf } from './trial.ts';

const KEYS = 3;

/**
 * Valid events of one instant, and the bad lines to put among them. A stage may count a message that breaks the
 * schema, so each bad line is moved to a time where it shares no window with the valid events, and does not make
 * them late.
 */
export function aroundBadLines(session: Session, invalid: Message[]): { good: Message[]; bad: Message[] } {
  const writer = writerOf(session);
  const { contract, origin, span, delay } = writer;
  const { time, lateness } = contract.aggregation;
  const apart = origin - 2n * span - delay - (lateness === FOREVER ? 0n : lateness);
  const bad = invalid.flatMap((line) => {
    const { value = null } = line;
    const instant = time && readTime(valueAt(value, time.at), time.unit);
    if (!time || instant === undefined || instant <= apart) return [line];
    const moved = messageFromValue(withValueAt(value, time.at, writeTime(apart, time.unit)), line.origin);
    return isValidInput(contract, moved) ? [] : [moved];
  });
  return { good: [...bad, undefined].flatMap((_, at) => writer.make(origin, at % KEYS) ?? []), bad };
}

/** Shrinking must not move a valid event into a window that a bad line is allowed to change. */
export function areInPlace(session: Session, messages: Message[]): boolean {
  const { contract, origin } = writerOf(session);
  return !contract.aggregation.time || eventsIn(contract, messages).every(({ time }) => time === origin);
}

/** The two runs with one output for each window of the valid events. */
export function byWindow(
  contract: Windowed,
  { baseline, mixed }: { baseline: History; mixed: History },
): { baseline: History; mixed: History } {
  const bad = new Set(messagesOf(mixed, 'sent').filter((line) => !isValidInput(contract, line)));
  const records = eventsOf(mixed, 'stored');
  const mayHaveCounted = [...bad].some(
    (line) => line.value !== undefined && !records.some((record) => holdsOriginal(record, line)),
  );
  const withOutputsOf = ({ events }: History): History => ({
    ...mixed,
    events: [
      ...mixed.events.filter(({ type }) => type !== 'received'),
      ...events.filter(({ type }) => type === 'received'),
    ],
  });
  const usual = settled(baseline, contract);
  // The global window has no other time to move a line to, so any result may be right.
  if (
    mayHaveCounted &&
    contract.aggregation.window.shape === 'global' &&
    messagesOf(mixed, 'received').length > 0
  )
    return { baseline: usual, mixed: withOutputsOf(usual) };
  const events = mixed.events.filter((event) => event.type !== 'sent' || !bad.has(event.message));
  return { baseline: usual, mixed: withOutputsOf(settled({ ...mixed, events }, contract)) };
}
