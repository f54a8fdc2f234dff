import { tryParseJson } from '../../core/json/parse.ts';
import { formatPointer, walk } from '../../core/json/pointer.ts';
import { isObject } from '../../core/json/value.ts';
import { type JsonMessage, messageFromBytes } from '../../core/message.ts';
import { badEnding, messagesOf } from '../../core/script/history.ts';
import type { Session } from '../../engine/session.ts';
import { badLines } from '../../generate/corpus/bad-lines.ts';
import { wireBytes } from '../../io/formats/wire-form.ts';
import type { Clauses } from './draft.ts';

const NOT_JSON = 'this line is not JSON';
const REASON_NAME = /err|reason|cause|why|detail|msg|message/i;

/** Infers `errors` from what becomes of one line that is not in the stage's format. */
export async function inferErrors(session: Session, good: JsonMessage): Promise<Clauses['errors']> {
  const { contract, runner } = session;
  const bad = contract.codecs?.input
    ? badLines(contract, runner.seed).find(({ value }) => value === undefined)
    : messageFromBytes(Buffer.from(NOT_JSON));
  if (!bad) return undefined;
  const line = wireBytes(bad).toString();
  const history = await session.run([bad, good]);
  // A stage that stops at the line often quotes it in its last words, which are no error store.
  const hasStopped = badEnding(history) !== undefined && messagesOf(history, 'received').length === 0;
  const log = hasStopped ? [] : history.log;
  for (const record of log.map(tryParseJson).filter(isObject)) {
    const texts = [...walk(record)].flatMap(([path, value]) =>
      typeof value === 'string' ? [{ pointer: formatPointer(path), value }] : [],
    );
    const original = texts.find(({ value }) => value.trim() === line);
    const others = texts.filter((text) => text !== original);
    const reason =
      others.find(({ pointer }) => REASON_NAME.test(pointer)) ??
      (others.length === 1 ? others[0] : undefined);
    if (original) return { original: original.pointer, reason: reason?.pointer };
  }
  if (log.includes(line)) return { original: '' };
  const usual = await session.run([good]);
  if (badEnding(history))
    return badEnding(history)?.type === 'exited' && !badEnding(usual) ? { invalid: 'exit' } : undefined;
  const received = messagesOf(history, 'received');
  if (received.some((output) => wireBytes(output).toString() === line)) return { invalid: 'pass' };
  return received.length === messagesOf(usual, 'received').length ? { invalid: 'drop' } : undefined;
}
