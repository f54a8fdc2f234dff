import { isUtf8 } from 'node:buffer';
import { same } from '../../core/json/differences.ts';
import { tryParseJson } from '../../core/json/parse.ts';
import type { Json } from '../../core/json/value.ts';
import type { Message } from '../../core/message.ts';
import type { Stored } from '../../core/script/history.ts';
import { tombstoneKey } from '../../core/tombstone.ts';

/** The original message in an error record, whether the record holds it as text or parsed. */
export function originalValue({ original }: Stored): Json {
  if (typeof original !== 'string') return original;
  const parsed = tryParseJson(original);
  return parsed === undefined ? original.replace(/\r?\n?$/, '') : parsed;
}

/** Whether a record holds this message. Bytes that are not UTF-8 have no exact form in JSON, so nothing holds them. */
export function holdsOriginal(stored: Stored, message: Message): boolean {
  // A tombstone has no bytes, so empty text holds it as well as null does.
  if (stored.original === '' && tombstoneKey(message) !== undefined) return true;
  if (message.value !== undefined) {
    return same(message.value, stored.original) || same(message.value, originalValue(stored));
  }
  return isUtf8(message.bytes) && originalValue(stored) === message.bytes.toString();
}

/** Takes out the first record that holds this message. Gives whether there was one. */
export function takeRecord(records: Set<Stored>, message: Message): boolean {
  for (const record of records) if (holdsOriginal(record, message)) return records.delete(record);
  return false;
}
