import { createHash } from 'node:crypto';
import { memo } from './memo.ts';

/** V8 hashes a longer string by its length alone, so a map of many such keys compares each with all the others. */
const LONGEST_HASHED = 16_383;

/** A key for a map that is equal for equal texts, or for equal bytes, and quick to look up at any length. */
export function mapKey(content: string | Buffer): string {
  const isText = typeof content === 'string';
  if (content.length <= LONGEST_HASHED) return isText ? content : content.toString('latin1');
  // UTF-8 would make all lone surrogates alike.
  return digestOf(isText ? Buffer.from(content, 'utf16le') : content);
}

/** Each law sends the same messages. */
const digestOf = memo((bytes: Buffer) => `\uffff${createHash('sha256').update(bytes).digest('base64')}`);
