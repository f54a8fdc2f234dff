import { tryParseJson } from '../../core/json/parse.ts';
import { formatPointer, walk } from '../../core/json/pointer.ts';
import { isObject } from '../../core/json/value.ts';
import { type JsonMessage, messageFromBytes } from '../../core/message.ts';
import { messagesOf } from '../../core/script/history.ts';
import type { Session } from '../../engine/session.ts';
import type { Clauses } from './draft.ts';

const BAD_LINE = 'this line is not JSON';
const REASON_NAME = /err|reason|cause|why|detail|msg|message/i;

/**
 * Infers `errors` by sending one bad line and looking for an error record that holds it. A crash is never drafted
 * as a policy.
 */
export async function inferErrors(session: Session, good: JsonMessage): Promise<Clauses['errors']> {
  const history = await session.run([messageFromBytes(Buffer.from(BAD_LINE)), good]);
  for (const record of history.log.map(tryParseJson).filter(isObject)) {
    const texts = [...walk(record)].flatMap(([path, value]) =>
      typeof value === 'string' ? [{ pointer: formatPointer(path), value }] : [],
    );
    const original = texts.find(({ value }) => value.trim() === BAD_LINE);
    const others = texts.filter((text) => text !== original);
    const reason =
      others.find(({ pointer }) => REASON_NAME.test(pointer)) ??
      (others.length === 1 ? others[0] : undefined);
    if (original) return { original: original.pointer, reason: reason?.pointer };
  }
  if (history.log.includes(BAD_LINE)) return { original: '' };
  const isPassed = messagesOf(history, 'received').some(({ bytes }) => bytes.toString() === BAD_LINE);
  return isPassed ? { invalid: 'pass' } : undefined;
}
