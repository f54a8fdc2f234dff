import type { Message } from '../../core/message.ts';
import { eventsOf, type History } from '../../core/script/history.ts';

/** The key that each input of a run was sent with. One that another stage wrote has the key that it came with. */
export function sentKeys(history: History): Map<Message, string | undefined> {
  return new Map(
    eventsOf(history, 'sent').map(({ message, envelope }) => [message, (envelope ?? message.envelope)?.key]),
  );
}
